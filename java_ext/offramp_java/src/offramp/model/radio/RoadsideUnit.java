package offramp.model.radio;

import offramp.model.Settings;
import offramp.model.compute.Hardware;
import offramp.model.mobility.Area;
import offramp.model.mobility.Geometry;

/** A roadside unit. {@code relay} is the RSU whose server it uses: itself, if it has one. */
public record RoadsideUnit(double xM, double yM, double radiusM, Hardware hardware, int relay) {
  public static RoadsideUnit of(Settings from) {
    return new RoadsideUnit(from.number("x_m"), from.number("y_m"), from.number("radius_m"),
        Hardware.of(from), from.count("relay"));
  }

  double distanceM(Area area, double fromXM, double fromYM) {
    return Geometry.distanceM(area.aheadM(fromXM, xM), yM - fromYM);
  }
}
