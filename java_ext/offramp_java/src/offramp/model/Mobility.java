package offramp.model;

/** Where the vehicles are. Every answer depends on its arguments alone. */
public interface Mobility {
  double xM(int vehicle, double timeS);

  double yM(int vehicle, double timeS);

  double speedMps(int vehicle, double timeS);

  /** The signed distance along the road from one x to another. */
  double aheadM(double fromXM, double toXM);
}
