package offramp.model.radio;

import java.util.List;
import offramp.model.mobility.Area;
import offramp.model.mobility.Geometry;
import offramp.model.mobility.Place;

/** The nearest RSU whose circle holds a place serves it. Ties go to the first. */
public record CircleCoverage(List<RoadsideUnit> rsus, Area area, RsuIndex index)
    implements Coverage {
  @Override
  public int rsuAt(Place place) {
    int nearest = NONE;
    double nearestM = Double.POSITIVE_INFINITY;
    for (int rsu : index.mayCover(place.xM, place.yM)) {
      double distanceM = rsus.get(rsu).distanceM(area, place.xM, place.yM);
      if (distanceM <= rsus.get(rsu).radiusM() && distanceM < nearestM) {
        nearest = rsu;
        nearestM = distanceM;
      }
    }
    return nearest;
  }

  @Override
  public boolean reaches(int rsu, Place place) {
    return rsus.get(rsu).distanceM(area, place.xM, place.yM) <= rsus.get(rsu).radiusM();
  }

  @Override
  public double dwellS(int rsu, Place place) {
    RoadsideUnit unit = rsus.get(rsu);
    double dyM = unit.yM() - place.yM;
    if (area.loop() && Geometry.linked(area.widthM() / 2, dyM, unit.radiusM())) {
      return Double.POSITIVE_INFINITY;
    }
    return Geometry.contactS(
        area.aheadM(place.xM, unit.xM()), dyM, -place.vxMps, -place.vyMps, unit.radiusM());
  }
}
