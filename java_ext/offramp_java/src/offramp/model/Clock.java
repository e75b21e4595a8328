package offramp.model;

/**
 * Event times lie on a binary grid of about 15 picoseconds. Sums and differences of such times are
 * exact, so a host that schedules by delay orders events as one that schedules by time.
 */
public final class Clock {
  /** The time of an event that is not planned. */
  public static final double NEVER = Double.POSITIVE_INFINITY;
  private static final double TICK_S = 0x1p-36;
  /** Times are exact up to this one, which is about 18 hours. */
  public static final double SPAN_S = 0x1p16;

  /** A task this close to a time limit has met it, whichever way the grid rounded. */
  public static final double SLACK_S = 1e-9;

  private Clock() {}

  public static double snap(double timeS) {
    return (timeS + SPAN_S) - SPAN_S;
  }

  /** Always later than now, so that no event causes another in the same instant. */
  public static double after(double nowS, double delayS) {
    return Math.max(snap(nowS + delayS), nowS + TICK_S);
  }
}
