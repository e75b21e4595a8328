package offramp.model.radio;

import offramp.model.Settings;
import offramp.model.compute.Discipline;
import offramp.model.compute.Hardware;
import offramp.model.mobility.Area;
import offramp.model.mobility.Geometry;

/** A roadside unit and its edge server. */
public record RoadsideUnit(double xM, double yM, double radiusM, Hardware hardware) {
  public static RoadsideUnit of(Settings from, Discipline discipline) {
    return new RoadsideUnit(from.number("x_m"), from.number("y_m"), from.number("radius_m"),
        Hardware.of(from, discipline));
  }

  double distanceM(Area area, double fromXM, double fromYM) {
    return Geometry.distanceM(area.aheadM(fromXM, xM), yM - fromYM);
  }
}
