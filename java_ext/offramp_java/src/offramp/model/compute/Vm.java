package offramp.model.compute;

import offramp.model.workload.Part;

/**
 * A VM's bookings. The host runs its processor. The totals of work are kept here, because a host's
 * processor need not have been given a part yet when the next task of that instant is decided.
 */
public final class Vm {
  /** Shares add up as integers, so that exactly 100% fits however it was reached. */
  private static final double UNITS_PER_PCT = 1e9;

  /** Unique in a simulation, counting from 0. */
  public final int id;
  /** The speed of each core. */
  public final double gips;
  public final int cores;
  public Server server;
  public final Cores reservations;
  /** One of these two is null, by the scenario's discipline. */
  private final ReservedBacklog booked;
  private final SharedBacklog running;
  private long admitted;

  public Vm(int id, double gips, int cores, boolean reserved) {
    this.id = id;
    this.gips = gips;
    this.cores = cores;
    reservations = new Cores(cores);
    booked = reserved ? new ReservedBacklog(gips) : null;
    running = reserved ? null : new SharedBacklog(gips, cores);
  }

  private static long units(double sharePct) {
    return (long) (sharePct * UNITS_PER_PCT + 1e-3);
  }

  public void reserve(Part part, double finishS) {
    booked.add(Math.max(reservations.nextFreeS(), part.arrivalS), finishS, part.task.createdS);
    reservations.bookUntil(finishS);
  }

  public boolean admit(Part part, double nowS) {
    long withPart = admitted + units(part.vmSharePct);
    if (withPart > units(100)) {
      return false;
    }
    admitted = withPart;
    running.add(part, nowS);
    return true;
  }

  public void release(Part part, double nowS) {
    admitted -= units(part.vmSharePct);
    running.remove(part, nowS);
  }

  /** What is left of the parts that run here or, on a reserved VM, are booked. */
  double leftGi(double nowS) {
    return running == null ? booked.leftGi(nowS) : running.leftGi(nowS);
  }

  /** The part of that work which holds no share. A reservation never holds one. */
  public double unheldGi(double nowS) {
    return running == null ? booked.leftGi(nowS) : running.unheldGi(nowS);
  }

  /** The summed shares of its running parts, from 0 to 1. */
  public double load() {
    return admitted / (100 * UNITS_PER_PCT);
  }
}
