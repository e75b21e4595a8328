package offramp.model;

/** A VM's bookings. The host runs its processor. */
public final class Vm {
  /** Shares add up as integers, so that exactly 100% fits however it was reached. */
  private static final double UNITS_PER_PCT = 1e9;

  /** Unique in a simulation, counting from 0. */
  public final int id;
  /** The speed of each core. */
  public final double gips;
  public final int cores;
  Server server;
  final Cores reservations;
  private long admitted;

  Vm(int id, double gips, int cores) {
    this.id = id;
    this.gips = gips;
    this.cores = cores;
    reservations = new Cores(cores);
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
