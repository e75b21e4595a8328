package offramp.model;

/** Equal cells over an area. A place outside it belongs to the nearest cell. */
final class Grid {
  final int columns;
  final int rows;
  private final Area area;
  private final double widthM;
  private final double heightM;

  /** At most {@code cells} cells, with no two boundaries closer than {@code leastSideM}. */
  Grid(Area area, int cells, double leastSideM) {
    this.area = area;
    double squareM = Math.sqrt(area.widthM() * area.heightM() / cells);
    double stripM = Math.max(area.widthM(), area.heightM()) / cells;
    double sideM = Math.max(leastSideM, Math.max(squareM, stripM));
    columns = Math.max(1, (int) (area.widthM() / sideM));
    rows = Math.max(1, (int) (area.heightM() / sideM));
    widthM = area.widthM() / columns;
    heightM = area.heightM() / rows;
  }

  int cells() {
    return columns * rows;
  }

  int column(double xM) {
    return Math.max(0, Math.min(columns - 1, (int) ((xM - area.leftM()) / widthM)));
  }

  int row(double yM) {
    return Math.max(0, Math.min(rows - 1, (int) ((yM - area.bottomM()) / heightM)));
  }

  int cell(double xM, double yM) {
    return row(yM) * columns + column(xM);
  }

  double middleXM(int cell) {
    return area.leftM() + (cell % columns + 0.5) * widthM;
  }

  double middleYM(int cell) {
    return area.bottomM() + (cell / columns + 0.5) * heightM;
  }

  /** No place in a cell is farther from its middle, even after rounding. */
  double reachM() {
    return Geometry.distanceM(widthM, heightM) / 2 + 1e-3;
  }
}
