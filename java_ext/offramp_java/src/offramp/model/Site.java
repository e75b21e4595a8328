package offramp.model;

/** A roadside unit and its edge server. */
public record Site(double xM, double yM, double radiusM, Scenario.Hardware hardware) {
  static Site of(Settings from) {
    return new Site(from.number("x_m"), from.number("y_m"), from.number("radius_m"),
        Scenario.Hardware.of(from));
  }

  double distanceM(Area area, double fromXM, double fromYM) {
    return Geometry.distanceM(area.aheadM(fromXM, xM), yM - fromYM);
  }
}
