package offramp.model;

import java.util.List;

/** Each RSU covers an equal stretch of a loop, with no gaps. */
record StretchCoverage(List<Site> sites, Area area) implements Coverage {
  @Override
  public int rsuAt(Place place) {
    return Math.min((int) (place.xM / (area.widthM() / sites.size())), sites.size() - 1);
  }

  @Override
  public boolean reaches(int rsu, Place place) {
    return rsuAt(place) == rsu;
  }

  @Override
  public double dwellS(int rsu, Place place) {
    Site site = sites.get(rsu);
    return Geometry.dwellS(site.radiusM(), -area.aheadM(place.xM, site.xM()), place.vxMps);
  }
}
