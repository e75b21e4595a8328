package offramp.model.mobility;

/** Distances and contact times. Offsets and speeds are the other end's minus the vehicle's. */
public final class Geometry {
  private Geometry() {}

  /** The signed offset the short way round. */
  public static double aheadOnLoopM(double fromXM, double toXM, double loopM) {
    double aheadM = toXM - fromXM;
    return aheadM - loopM * Math.rint(aheadM / loopM);
  }

  /** Three-tier Eq. 1. */
  public static double distanceM(double dxM, double dyM) {
    return Math.sqrt(dxM * dxM + dyM * dyM);
  }

  public static boolean linked(double dxM, double dyM, double rangeM) {
    return dxM * dxM + dyM * dyM <= rangeM * rangeM;
  }

  /** Partial Eq. 1: the time left in an RSU's coverage, from {@code pastRsuM} beyond it. */
  public static double dwellS(double radiusM, double pastRsuM, double vxMps) {
    return vxMps == 0 ? Double.POSITIVE_INFINITY
                      : (Math.copySign(radiusM, vxMps) - pastRsuM) / vxMps;
  }

  /** Partial Eq. 2 and 3: the time until two vehicles are out of range. */
  public static double contactS(double dxM, double dyM, double dvMps, double rangeM) {
    if (!linked(dxM, dyM, rangeM)) {
      return 0;
    }
    if (dvMps == 0) {
      return Double.POSITIVE_INFINITY;
    }
    double reachM = Math.sqrt(rangeM * rangeM - dyM * dyM);
    return Math.max(0, (Math.copySign(reachM, dvMps) - dxM) / dvMps);
  }

  /** The same in the plane, with the axes turned so that the motion is along the first. */
  public static double contactS(
      double dxM, double dyM, double dvxMps, double dvyMps, double rangeM) {
    if (dvyMps == 0) {
      return contactS(dxM, dyM, dvxMps, rangeM);
    }
    double speedMps = distanceM(dvxMps, dvyMps);
    return contactS((dxM * dvxMps + dyM * dvyMps) / speedMps,
        (dyM * dvxMps - dxM * dvyMps) / speedMps, speedMps, rangeM);
  }

  /** Partial Eq. 10 and 12: the distance averaged over a window, and at least 1 m. */
  public static double meanDistanceM(double dxM, double dyM, double dvMps, double windowS) {
    double movedM = dvMps * windowS;
    double meanM = Math.abs(movedM) < 1e-4
        ? distanceM(dxM + movedM / 2, dyM)
        : (distanceIntegral(dxM + movedM, dyM) - distanceIntegral(dxM, dyM)) / movedM;
    return Math.max(1, meanM);
  }

  /** The same in the plane. */
  public static double meanDistanceM(
      double dxM, double dyM, double dvxMps, double dvyMps, double windowS) {
    if (dvyMps == 0) {
      return meanDistanceM(dxM, dyM, dvxMps, windowS);
    }
    double speedMps = distanceM(dvxMps, dvyMps);
    return meanDistanceM((dxM * dvxMps + dyM * dvyMps) / speedMps,
        (dyM * dvxMps - dxM * dvyMps) / speedMps, speedMps, windowS);
  }

  private static double distanceIntegral(double xM, double yM) {
    double distanceM = distanceM(xM, yM);
    double asinh = yM == 0 ? 0 : StrictMath.log((Math.abs(xM) + distanceM) / Math.abs(yM));
    return (xM * distanceM + yM * yM * Math.copySign(asinh, xM)) / 2;
  }
}
