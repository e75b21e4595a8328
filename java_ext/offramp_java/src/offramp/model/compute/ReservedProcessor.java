package offramp.model.compute;

import java.util.PriorityQueue;
import java.util.Queue;
import offramp.model.Clock;
import offramp.model.workload.Part;

/**
 * Each core serves parts in the order they were booked, each once its input has arrived. A booking
 * is a promise, so a part that leaves early moves no other, and its time stays taken.
 */
final class ReservedProcessor implements Processor {
  private record Booking(Part part, long order, double finishS) implements Comparable<Booking> {
    @Override
    public int compareTo(Booking other) {
      return finishS == other.finishS ? Long.compare(order, other.order)
                                      : Double.compare(finishS, other.finishS);
    }
  }

  private final double gips;
  private final Queue<Booking> bookings = new PriorityQueue<>();
  private final Cores cores;
  private final ReservedBacklog backlog;
  private long booked;

  ReservedProcessor(double gips, int cores) {
    this.gips = gips;
    this.cores = new Cores(cores);
    backlog = new ReservedBacklog(gips);
  }

  /** How long the next booking would wait for a core. */
  double waitS(double nowS) {
    return Math.max(0, cores.nextFreeS() - nowS);
  }

  private double startS(Part part) {
    return Math.max(cores.nextFreeS(), part.arrivalS);
  }

  /** Partial Eq. 8, 9 and 11, with the wait for earlier bookings: if the part were booked next. */
  double finishS(Part part) {
    return Clock.after(startS(part), part.lengthGi / gips);
  }

  @Override
  public void submit(Part part, double nowS) {
    double finishS = finishS(part);
    part.startS = startS(part);
    cores.bookUntil(finishS);
    backlog.add(part.startS, finishS, nowS);
    bookings.add(new Booking(part, booked++, finishS));
  }

  @Override
  public double nextFinishS() {
    return bookings.isEmpty() ? Clock.NEVER : bookings.element().finishS;
  }

  @Override
  public Part finishNext() {
    return bookings.remove().part;
  }

  @Override
  public double remove(Part part, double nowS) {
    boolean here = bookings.removeIf(booking -> booking.part == part);
    return here ? Math.max(0, remainingGi(part, nowS)) : 0;
  }

  @Override
  public double remainingGi(Part part, double nowS) {
    return part.lengthGi - Math.max(0, nowS - part.startS) * gips;
  }

  @Override
  public double leftGi(double nowS) {
    return backlog.leftGi(nowS);
  }

  /** A booking never holds a share. */
  @Override
  public double unheldGi(double nowS) {
    return leftGi(nowS);
  }
}
