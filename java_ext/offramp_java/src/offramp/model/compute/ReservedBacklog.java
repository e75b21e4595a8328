package offramp.model.compute;

import java.util.PriorityQueue;
import java.util.Queue;

/** The work that is left of a reserved VM's bookings, as running totals. */
final class ReservedBacklog {
  /** Times that are still to come. */
  private static final class Ahead {
    private final Queue<Double> timesS = new PriorityQueue<>(1);
    private double sumS;

    void add(double timeS, double nowS) {
      forgetUpTo(nowS);
      timesS.add(timeS);
      sumS += timeS;
    }

    private void forgetUpTo(double nowS) {
      while (!timesS.isEmpty() && timesS.element() <= nowS) {
        sumS -= timesS.remove();
      }
      sumS = timesS.isEmpty() ? 0 : sumS;
    }

    /** The summed time until them. */
    double untilS(double nowS) {
      forgetUpTo(nowS);
      return sumS - timesS.size() * nowS;
    }
  }

  private final double gips;
  private final Ahead starts = new Ahead();
  private final Ahead finishes = new Ahead();

  ReservedBacklog(double gips) {
    this.gips = gips;
  }

  void add(double startS, double finishS, double nowS) {
    starts.add(startS, nowS);
    finishes.add(finishS, nowS);
  }

  /** A booking has the time until its finish left to run, less the time until its start. */
  double leftGi(double nowS) {
    return finishes.timesS.isEmpty()
        ? 0
        : Math.max(0, finishes.untilS(nowS) - starts.untilS(nowS)) * gips;
  }
}
