package offramp.model;

import java.util.List;

/** The nearest RSU whose circle holds a place serves it. Ties go to the first. */
record CircleCoverage(List<Site> sites, Area area, SiteIndex index) implements Coverage {
  @Override
  public int rsuAt(Place place) {
    int nearest = NONE;
    double nearestM = Double.POSITIVE_INFINITY;
    for (int rsu : index.mayCover(place.xM, place.yM)) {
      double distanceM = sites.get(rsu).distanceM(area, place.xM, place.yM);
      if (distanceM <= sites.get(rsu).radiusM() && distanceM < nearestM) {
        nearest = rsu;
        nearestM = distanceM;
      }
    }
    return nearest;
  }

  @Override
  public boolean reaches(int rsu, Place place) {
    return sites.get(rsu).distanceM(area, place.xM, place.yM) <= sites.get(rsu).radiusM();
  }

  @Override
  public double dwellS(int rsu, Place place) {
    Site site = sites.get(rsu);
    double dyM = site.yM() - place.yM;
    if (area.loop() && Geometry.linked(area.widthM() / 2, dyM, site.radiusM())) {
      return Double.POSITIVE_INFINITY;
    }
    return Geometry.contactS(
        area.aheadM(place.xM, site.xM()), dyM, -place.vxMps, -place.vyMps, site.radiusM());
  }
}
