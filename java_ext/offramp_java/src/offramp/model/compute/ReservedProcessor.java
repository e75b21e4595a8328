package offramp.model.compute;

import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;
import offramp.model.Clock;

/** Each core serves jobs in the order they were booked, each once its input has arrived. */
public final class ReservedProcessor<J> implements Processor<J> {
  private record Booking<J>(J job, long order, double lengthGi, double startS, double finishS) {}

  private final double gips;
  private final Queue<Booking<J>> bookings = new PriorityQueue<>(
      Comparator.<Booking<J>>comparingDouble(Booking::finishS).thenComparingLong(Booking::order));
  private final JobIndex<J, Booking<J>> index = new JobIndex<>(bookings, Booking::job);
  private final Cores cores;
  private long booked;

  ReservedProcessor(double gips, int cores) {
    this.gips = gips;
    this.cores = new Cores(cores);
  }

  /** Partial Eq. 8, 9 and 11, with the wait for earlier bookings. */
  public static double finishS(double freeS, double arrivalS, double lengthGi, double gips) {
    return Clock.after(Math.max(freeS, arrivalS), lengthGi / gips);
  }

  @Override
  public void submit(J job, double lengthGi, double arrivalS) {
    double startS = Math.max(cores.nextFreeS(), arrivalS);
    double finishS = finishS(cores.nextFreeS(), arrivalS, lengthGi, gips);
    cores.bookUntil(finishS);
    Booking<J> booking = new Booking<>(job, booked++, lengthGi, startS, finishS);
    bookings.add(booking);
    index.added(booking);
  }

  @Override
  public double nextFinishS() {
    return bookings.isEmpty() ? Double.POSITIVE_INFINITY : bookings.element().finishS;
  }

  @Override
  public J finishNext() {
    J job = bookings.remove().job;
    index.removed(job);
    return job;
  }

  @Override
  public double remainingGi(J job, double nowS) {
    Booking<J> booking = index.find(job);
    return booking.lengthGi - Math.max(0, nowS - booking.startS) * gips;
  }
}
