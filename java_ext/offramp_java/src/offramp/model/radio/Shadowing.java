package offramp.model.radio;

import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import offramp.model.Settings;

/**
 * Log-normal shadowing with Gudmundson's correlation: two values of a link correlate by exp(-d /
 * decorrelation), where d is the distance that was driven between them. Links are independent.
 */
public final class Shadowing {
  public record Law(double deviationDb, double decorrelationM) {
    /** Null for a link with no shadowing. */
    static Law of(Settings from) {
      double deviationDb = from.numberOr("shadowing_db", 0);
      return deviationDb == 0 ? null : new Law(deviationDb, from.number("shadowing_m"));
    }
  }

  private static final class Link {
    private double drivenM = Double.NEGATIVE_INFINITY;
    private double valueDb;
  }

  private final Law law;
  private final Map<Long, Link> links = new HashMap<>();

  Shadowing(Law law) {
    this.law = law;
  }

  /** Marsaglia's polar method. The JDK's own normal numbers differ between its versions. */
  private static double normal(SplittableRandom random) {
    while (true) {
      double x = 2 * random.nextDouble() - 1;
      double y = 2 * random.nextDouble() - 1;
      double square = x * x + y * y;
      if (square > 0 && square < 1) {
        return x * Math.sqrt(-2 * StrictMath.log(square) / square);
      }
    }
  }

  /** Moves a link on to where its ends have driven this far in all, and returns its value. */
  double advanceDb(long id, double drivenM, long seed) {
    Link link = links.computeIfAbsent(id, unused -> new Link());
    double kept = StrictMath.exp((link.drivenM - drivenM) / law.decorrelationM);
    double freshDb = law.deviationDb * normal(new SplittableRandom(seed));
    link.valueDb = kept * link.valueDb + Math.sqrt(1 - kept * kept) * freshDb;
    link.drivenM = drivenM;
    return link.valueDb;
  }

  /** Of a link that has been advanced to the present. */
  double valueDb(long id) {
    return links.get(id).valueDb;
  }
}
