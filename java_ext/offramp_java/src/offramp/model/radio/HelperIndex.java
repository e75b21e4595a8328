package offramp.model.radio;

import java.util.Arrays;
import offramp.model.Scenario;
import offramp.model.Vehicle;
import offramp.model.mobility.Grid;
import offramp.model.mobility.Place;

/** The vehicles that may compute for others, in cells that are at least the V2V range across. */
public final class HelperIndex {
  static final int END = -1;
  /** Up to this many are quicker to try one by one, so they share one cell. */
  private static final int FEW = 32;
  private static final int CELLS_PER_HELPER = 4;

  private final Vehicle[] vehicles;
  private final int firstHelper;
  private final boolean loop;
  private final Grid grid;
  private final int[] first;
  private final int[] next;
  /** The cells that the last call of {@link #findCellsAround} found. */
  private final int[] around = new int[9];

  public HelperIndex(Scenario scenario, Vehicle[] vehicles) {
    this.vehicles = vehicles;
    firstHelper = scenario.firstHelper;
    loop = scenario.area.loop();
    int helpers = vehicles.length - firstHelper;
    grid = new Grid(
        scenario.area, helpers <= FEW ? 1 : CELLS_PER_HELPER * helpers, scenario.v2vRangeM + 1e-3);
    first = new int[grid.cells()];
    next = new int[vehicles.length];
  }

  public void update() {
    Arrays.fill(first, END);
    for (int id = vehicles.length - 1; id >= firstHelper; id--) {
      if (vehicles[id].onRoad) {
        int cell = first.length == 1 ? 0 : grid.cell(vehicles[id].xM, vehicles[id].yM);
        next[id] = first[cell];
        first[cell] = id;
      }
    }
  }

  /** Finds the cells that hold everyone in range of a place, and returns how many there are. */
  int findCellsAround(Place place) {
    if (first.length == 1) {
      return 1;
    }
    int row = grid.row(place.yM);
    int column = grid.column(place.xM);
    int left = loop ? column - 1 + grid.columns : Math.max(0, column - 1);
    int across = loop ? Math.min(3, grid.columns) : Math.min(grid.columns, column + 2) - left;
    int count = 0;
    for (int y = Math.max(0, row - 1); y < Math.min(grid.rows, row + 2); y++) {
      for (int x = left; x < left + across; x++) {
        around[count++] = y * grid.columns + x % grid.columns;
      }
    }
    return count;
  }

  /** The first vehicle in one of the cells that were found, or {@link #END}. */
  int first(int found) {
    return first[around[found]];
  }

  int next(int vehicle) {
    return next[vehicle];
  }
}
