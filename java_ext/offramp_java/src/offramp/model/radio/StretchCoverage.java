package offramp.model.radio;

import java.util.List;
import offramp.model.mobility.Area;
import offramp.model.mobility.Geometry;
import offramp.model.mobility.Place;

/** Each RSU covers an equal stretch of a loop, with no gaps. */
public record StretchCoverage(List<RoadsideUnit> rsus, Area area) implements Coverage {
  @Override
  public int rsuAt(Place place) {
    return Math.min((int) (place.xM / (area.widthM() / rsus.size())), rsus.size() - 1);
  }

  @Override
  public boolean reaches(int rsu, Place place) {
    return rsuAt(place) == rsu;
  }

  @Override
  public double dwellS(int rsu, Place place) {
    RoadsideUnit unit = rsus.get(rsu);
    return Geometry.dwellS(unit.radiusM(), -area.aheadM(place.xM, unit.xM()), place.vxMps);
  }
}
