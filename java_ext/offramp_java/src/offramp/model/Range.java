package offramp.model;

import java.util.SplittableRandom;

/** A uniform distribution over (low, high]. */
public record Range(double low, double high) {
  public static Range only(double value) {
    return new Range(value, value);
  }

  public double draw(SplittableRandom random) {
    return high - (high - low) * random.nextDouble();
  }

  public double mean() {
    return (low + high) / 2;
  }
}
