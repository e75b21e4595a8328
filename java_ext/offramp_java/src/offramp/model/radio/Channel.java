package offramp.model.radio;

import offramp.model.Settings;

/** A kind of radio link. With no {@code pathLoss}, the rate does not depend on distance. */
public record Channel(double bandwidthHz, boolean shared, double noiseW, PathLoss pathLoss) {
  private static final double LN_2 = StrictMath.log(2);
  private static final double LN_10 = StrictMath.log(10);

  /** A log-distance law, of the distance at the decision or of its mean until the deadline. */
  public record
      PathLoss(double atReferenceDb, double perDecadeDb, double referenceM, boolean meanDistance) {
    public static PathLoss of(Settings from) {
      return new PathLoss(from.number("at_reference_db"), from.number("per_decade_db"),
          from.number("reference_m"), from.text("distance").equals("mean"));
    }

    /** Partial Eq. 10 and 12. */
    public double lossDb(double distanceM) {
      return atReferenceDb + perDecadeDb * StrictMath.log10(Math.max(1, distanceM) / referenceM);
    }
  }

  public static Channel of(Settings radio, String key) {
    Settings from = radio.section(key);
    return new Channel(from.number("bandwidth_hz"), from.flag("shared"), radio.number("noise_w"),
        from.has("path_loss") ? PathLoss.of(from.section("path_loss")) : null);
  }

  /** What times an episode's uploads on this kind of link. */
  Radio newRadio(Transfers transfers) {
    return new FixedRates(this, transfers);
  }

  /** Three-tier Eq. 2, partial Eq. 10 and 12: the rate of an upload that is alone on its radio. */
  public double soloRateBps(double powerW, double distanceM) {
    double gain = pathLoss == null ? 1 : StrictMath.exp(-pathLoss.lossDb(distanceM) / 10 * LN_10);
    return bandwidthHz * StrictMath.log1p(powerW * gain / noiseW) / LN_2;
  }

  /** Three-tier Eq. 2: FDMA divides the bandwidth evenly. */
  public double rateBps(double soloRateBps, int uploads) {
    return shared ? soloRateBps / uploads : soloRateBps;
  }
}
