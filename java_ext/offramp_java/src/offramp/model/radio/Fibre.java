package offramp.model.radio;

import offramp.model.Settings;

/** A fibre link that gives every flow its full rate. */
public record Fibre(double rateBps, double latencyS, double powerW) {
  public static Fibre of(Settings from) {
    return new Fibre(from.number("rate_bps"), from.number("latency_s"), from.number("power_w"));
  }

  /** Three-tier Eq. 6, and each direction of Eq. 8. */
  public double delayS(double bits) {
    return bits / rateBps + latencyS;
  }
}
