package offramp.model.radio;

import offramp.model.Settings;

/** The test that a vehicle must pass to compute for another. */
public record Collaboration(double threshold, double batteryLow, double batteryHigh,
    boolean idleVehicles, boolean exclusive) {
  public static Collaboration of(Settings from) {
    return new Collaboration(from.number("threshold"), from.number("battery_low"),
        from.number("battery_high"), from.flag("idle_vehicles"), from.flag("exclusive"));
  }

  private static double ramp(double value, double low, double high) {
    return Math.max(0, Math.min(1, (value - low) / (high - low)));
  }

  /** Partial Eq. 4. */
  public double mobilityScore(double contactS, double deadlineS) {
    return ramp(contactS, deadlineS / 2, deadlineS);
  }

  /** Partial Eq. 5. A requester with no processor finds any helper fast enough. */
  public double computeScore(double helperGips, double ownGips) {
    return ramp(helperGips, 0, ownGips);
  }

  /** Partial Eq. 6. */
  public double batteryScore(double battery) {
    return ramp(battery, batteryLow, batteryHigh);
  }

  /** Partial Eq. 7. */
  public boolean passes(
      double contactS, double deadlineS, double helperGips, double ownGips, double battery) {
    double least = threshold - 1e-12; // A score that is exactly the threshold may round below it.
    return mobilityScore(contactS, deadlineS) >= least && computeScore(helperGips, ownGips) >= least
        && batteryScore(battery) >= least;
  }
}
