package offramp.model;

/** A single-core VM's bookings. The host runs its processor. */
public final class Vm {
  /** Shares add up as integers, so that exactly 100% fits however it was reached. */
  private static final double UNITS_PER_PCT = 1e9;

  /** Unique in a simulation, counting from 0. */
  public final int id;
  public final double gips;
  Server server;
  /** When its last reservation ends. */
  double freeS;
  private long admitted;

  Vm(int id, double gips) {
    this.id = id;
    this.gips = gips;
  }

  private static long units(double sharePct) {
    return (long) (sharePct * UNITS_PER_PCT + 1e-3);
  }

  boolean admit(Part part) {
    long withPart = admitted + units(part.vmSharePct);
    if (withPart > units(100)) {
      return false;
    }
    admitted = withPart;
    return true;
  }

  void release(Part part) {
    admitted -= units(part.vmSharePct);
  }

  /** The summed shares of its running parts, from 0 to 1. */
  public double load() {
    return admitted / (100 * UNITS_PER_PCT);
  }
}
