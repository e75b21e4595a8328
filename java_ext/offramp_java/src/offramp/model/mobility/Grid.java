package offramp.model.mobility;

/** Equal cells over an area. A place outside it belongs to the nearest cell. */
public final class Grid {
  public final int columns;
  public final int rows;
  private final Area area;
  private final double widthM;
  private final double heightM;

  /** At most {@code cells} cells, with no two boundaries closer than {@code leastSideM}. */
  public Grid(Area area, int cells, double leastSideM) {
    this.area = area;
    double squareM = Math.sqrt(area.widthM() * area.heightM() / cells);
    double stripM = Math.max(area.widthM(), area.heightM()) / cells;
    double sideM = Math.max(leastSideM, Math.max(squareM, stripM));
    columns = Math.max(1, (int) (area.widthM() / sideM));
    rows = Math.max(1, (int) (area.heightM() / sideM));
    widthM = area.widthM() / columns;
    heightM = area.heightM() / rows;
  }

  public int cells() {
    return columns * rows;
  }

  public int column(double xM) {
    return Math.max(0, Math.min(columns - 1, (int) ((xM - area.leftM()) / widthM)));
  }

  public int row(double yM) {
    return Math.max(0, Math.min(rows - 1, (int) ((yM - area.bottomM()) / heightM)));
  }

  public int cell(double xM, double yM) {
    return row(yM) * columns + column(xM);
  }

  public double middleXM(int cell) {
    return area.leftM() + (cell % columns + 0.5) * widthM;
  }

  public double middleYM(int cell) {
    return area.bottomM() + (cell / columns + 0.5) * heightM;
  }

  /** No place in a cell is farther from its middle, even after rounding. */
  public double reachM() {
    return Geometry.distanceM(widthM, heightM) / 2 + 1e-3;
  }
}
