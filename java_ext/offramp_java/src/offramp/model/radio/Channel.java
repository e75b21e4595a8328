package offramp.model.radio;

import offramp.model.Settings;

/**
 * A kind of radio link. With no {@code pathLoss}, the rate does not depend on distance. Noise is
 * {@code noiseW} plus {@code noiseWPerHz} over an upload's bandwidth, and one of the two is 0.
 */
public record Channel(double bandwidthHz, boolean shared, Sharing sharing, int channels,
    double noiseW, double noiseWPerHz, PathLoss pathLoss, Shadowing.Law shadowing, boolean fades) {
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

  /** {@code channels} is 1 unless the sharing is by channels. */
  public static Channel of(Settings radio, String key) {
    Settings from = radio.section(key);
    Sharing sharing = Sharing.of(from);
    return new Channel(from.number("bandwidth_hz"), from.flag("shared"), sharing,
        sharing == Sharing.CHANNELS ? from.count("channels") : 1, radio.numberOr("noise_w", 0),
        radio.numberOr("noise_w_per_hz", 0),
        from.has("path_loss") ? PathLoss.of(from.section("path_loss")) : null,
        Shadowing.Law.of(from), from.text("fading").equals("rayleigh"));
  }

  /** Whether every link has a gain of 1. */
  boolean flat() {
    return pathLoss == null && shadowing == null && !fades;
  }

  /** The share of the sent power that arrives, before any fading. */
  double gain(double distanceM, double shadowingDb) {
    double lossDb = (pathLoss == null ? 0 : pathLoss.lossDb(distanceM)) + shadowingDb;
    return lossDb == 0 ? 1 : StrictMath.exp(-lossDb / 10 * LN_10);
  }

  /** Shannon's rate, for an upload that has that much of the bandwidth. */
  double rateBps(double ownHz, double signalW, double interferenceW) {
    return ownHz * StrictMath.log1p(signalW / (noiseW + noiseWPerHz * ownHz + interferenceW))
        / LN_2;
  }

  /** The most that one upload can have. */
  double soloHz() {
    return bandwidthHz / channels;
  }

  /** The rate of an upload that is alone on the air. */
  public double aloneBps(double signalW) {
    return rateBps(soloHz(), signalW, 0);
  }

  /** Three-tier Eq. 2, partial Eq. 10 and 12: the same, with no shadowing or fading. */
  public double soloRateBps(double powerW, double distanceM) {
    return aloneBps(powerW * gain(distanceM, 0));
  }

  /** Three-tier Eq. 2: FDMA divides the bandwidth evenly. */
  public double rateBps(double soloRateBps, int uploads) {
    return shared ? soloRateBps / uploads : soloRateBps;
  }
}
