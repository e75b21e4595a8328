package offramp.model.mobility;

/** The rectangle that holds the traffic. On a loop, its left and right sides are joined. */
public record Area(double leftM, double bottomM, double widthM, double heightM, boolean loop) {
  /** The signed offset from one x to another. */
  public double aheadM(double fromXM, double toXM) {
    return loop ? Geometry.aheadOnLoopM(fromXM, toXM, widthM) : toXM - fromXM;
  }

  public boolean holds(double xM, double yM) {
    return xM >= leftM && xM <= leftM + widthM && yM >= bottomM && yM <= bottomM + heightM;
  }
}
