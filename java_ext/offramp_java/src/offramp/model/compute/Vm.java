package offramp.model.compute;

import offramp.model.workload.Part;

/** A processor, and the shares of it that its running parts hold. */
public final class Vm {
  /** Shares add up as integers, so that exactly 100% fits however it was reached. */
  private static final double UNITS_PER_PCT = 1e9;

  /** Unique in a simulation, counting from 0. */
  public final int id;
  public final Server server;
  public final Processor processor;
  private long held;

  Vm(int id, Server server) {
    this.id = id;
    this.server = server;
    processor = server.hardware.discipline().newProcessor(server.gips, server.cores);
  }

  /** The processor of a reserved VM. */
  ReservedProcessor bookings() {
    return (ReservedProcessor) processor;
  }

  private static long units(double sharePct) {
    return (long) (sharePct * UNITS_PER_PCT + 1e-3);
  }

  private long share(Part part) {
    return server.reserved ? 0 : units(part.vmSharePct);
  }

  boolean hasRoomFor(Part part) {
    return held + share(part) <= units(100);
  }

  public void take(Part part, double nowS) {
    held += share(part);
    processor.submit(part, nowS);
  }

  /** Frees the share of a part that has left the processor. */
  public void release(Part part) {
    held -= share(part);
  }

  /** The summed shares of its running parts, from 0 to 1. */
  public double load() {
    return held / (100 * UNITS_PER_PCT);
  }
}
