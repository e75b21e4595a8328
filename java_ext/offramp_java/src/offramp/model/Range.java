package offramp.model;

import java.util.SplittableRandom;

/** A uniform distribution over (low, high]. */
public record Range(double low, double high) {
  public double draw(SplittableRandom random) {
    return high - (high - low) * random.nextDouble();
  }

  public double mean() {
    return (low + high) / 2;
  }
}
