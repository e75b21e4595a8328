package offramp.model;

import java.util.ArrayDeque;
import java.util.Queue;

/** Serves jobs one at a time in the order they were booked, each once its input has arrived. */
final class ReservedProcessor<J> implements Processor<J> {
  private record Booking<J>(J job, double lengthGi, double startS, double finishS) {}

  private final double gips;
  private final Queue<Booking<J>> bookings = new ArrayDeque<>();
  private double freeS;

  ReservedProcessor(double gips) {
    this.gips = gips;
  }

  /** Partial Eq. 8, 9 and 11, with the wait for earlier bookings. */
  static double finishS(double freeS, double arrivalS, double lengthGi, double gips) {
    return Clock.after(Math.max(freeS, arrivalS), lengthGi / gips);
  }

  @Override
  public void submit(J job, double lengthGi, double arrivalS) {
    double startS = Math.max(freeS, arrivalS);
    freeS = finishS(freeS, arrivalS, lengthGi, gips);
    bookings.add(new Booking<>(job, lengthGi, startS, freeS));
  }

  @Override
  public double nextFinishS() {
    return bookings.isEmpty() ? Double.POSITIVE_INFINITY : bookings.element().finishS;
  }

  @Override
  public J finishNext() {
    return bookings.remove().job;
  }

  @Override
  public double remainingGi(J job, double nowS) {
    for (Booking<J> booking : bookings) {
      if (booking.job.equals(job)) {
        return booking.lengthGi - Math.max(0, nowS - booking.startS) * gips;
      }
    }
    throw new IllegalArgumentException("not booked: " + job);
  }
}
