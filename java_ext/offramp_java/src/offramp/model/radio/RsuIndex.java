package offramp.model.radio;

import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.IntStream;
import offramp.model.mobility.Area;
import offramp.model.mobility.Grid;

/** Shortlists the RSUs that matter at a place. Each cell's list is made when it is first needed. */
public final class RsuIndex {
  private static final int CELLS_PER_RSU = 8;

  private final RoadsideUnit[] rsus;
  private final Area area;
  private final int nearest;
  private final int[] all;
  private final int[] served;
  private final Grid grid;
  private final AtomicReferenceArray<int[]> near;
  private final AtomicReferenceArray<int[]> covering;

  public RsuIndex(List<RoadsideUnit> rsus, int[] served, Area area, int nearest) {
    this.rsus = rsus.toArray(RoadsideUnit[] ::new);
    this.served = served;
    this.area = area;
    this.nearest = nearest;
    all = IntStream.range(0, rsus.size()).toArray();
    grid = new Grid(area, CELLS_PER_RSU * all.length, 1);
    near = new AtomicReferenceArray<>(grid.cells());
    covering = new AtomicReferenceArray<>(grid.cells());
  }

  private double fromMiddleM(int cell, int rsu) {
    return rsus[rsu].distanceM(area, grid.middleXM(cell), grid.middleYM(cell));
  }

  /** Offers every RSU with a server that can be among the nearest such to this place. */
  public void offerNear(double xM, double yM, Nearest found) {
    boolean every = served.length <= nearest || !area.holds(xM, yM);
    for (int rsu : every ? served : near(grid.cell(xM, yM))) {
      found.offer(rsu, rsus[rsu].distanceM(area, xM, yM));
    }
  }

  private int[] near(int cell) {
    if (near.get(cell) == null) {
      Nearest found = new Nearest(nearest);
      for (int rsu : served) {
        found.offer(rsu, fromMiddleM(cell, rsu));
      }
      double withinM = found.distanceM(found.farthest()) + 2 * grid.reachM();
      near.set(
          cell, IntStream.of(served).filter(rsu -> fromMiddleM(cell, rsu) <= withinM).toArray());
    }
    return near.get(cell);
  }

  /** Every RSU whose circle can hold this place, in order. */
  int[] mayCover(double xM, double yM) {
    if (!area.holds(xM, yM)) {
      return all;
    }
    int cell = grid.cell(xM, yM);
    if (covering.get(cell) == null) {
      covering.set(cell,
          IntStream.of(all)
              .filter(rsu -> fromMiddleM(cell, rsu) <= rsus[rsu].radiusM() + grid.reachM())
              .toArray());
    }
    return covering.get(cell);
  }
}
