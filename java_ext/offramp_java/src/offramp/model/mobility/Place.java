package offramp.model.mobility;

/** Where a vehicle is at one instant, and how it moves. Off the road, every number is 0. */
public class Place {
  public boolean onRoad;
  public double xM;
  public double yM;
  public double vxMps;
  public double vyMps;
  /** When it next leaves the road. */
  public double leavesS;

  final void set(double xM, double yM, double vxMps, double vyMps, double leavesS) {
    onRoad = true;
    this.xM = xM;
    this.yM = yM;
    this.vxMps = vxMps;
    this.vyMps = vyMps;
    this.leavesS = leavesS;
  }

  final void setOffRoad() {
    set(0, 0, 0, 0, 0);
    onRoad = false;
  }

  public final double speedMps() {
    return vyMps == 0 ? Math.abs(vxMps) : Geometry.distanceM(vxMps, vyMps);
  }
}
