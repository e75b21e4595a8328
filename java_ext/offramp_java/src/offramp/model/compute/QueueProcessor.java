package offramp.model.compute;

import java.util.ArrayList;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import offramp.model.Clock;
import offramp.model.workload.Part;

/**
 * Each core serves one part to its end, and then takes the first that waits: by arrival or by
 * deadline, and then by task.
 */
final class QueueProcessor implements Processor {
  private final double gips;
  private final int cores;
  private final boolean byDeadline;
  private final List<Part> running = new ArrayList<>(1);
  private final Queue<Part> waiting = new PriorityQueue<>(1, QueueProcessor::compare);
  private double waitingGi;
  private double waitingUnheldGi;
  private Part next;
  private double nextFinishS = Clock.NEVER;

  QueueProcessor(double gips, int cores, boolean byDeadline) {
    this.gips = gips;
    this.cores = cores;
    this.byDeadline = byDeadline;
  }

  private static int compare(Part one, Part other) {
    return one.rankS == other.rankS ? Integer.compare(one.id, other.id)
                                    : Double.compare(one.rankS, other.rankS);
  }

  /** In whole nanoseconds, so that deadlines which are equal on paper tie. */
  private static double deadlineS(Part part) {
    return Math.rint((part.task.createdS + part.task.deadlineS) * 1e9) / 1e9;
  }

  private void countWaiting(Part part, int by) {
    waitingGi = waiting.isEmpty() ? 0 : waitingGi + by * part.lengthGi;
    waitingUnheldGi =
        waiting.isEmpty() ? 0 : waitingUnheldGi + (part.vmSharePct == 0 ? by * part.lengthGi : 0);
  }

  private void enqueue(Part part) {
    part.startS = Clock.NEVER;
    waiting.add(part);
    countWaiting(part, 1);
  }

  /** Gives free cores to the first that wait, and finds the part that ends next. */
  private void dispatch(double nowS) {
    while (running.size() < cores && !waiting.isEmpty()) {
      Part part = waiting.remove();
      countWaiting(part, -1);
      part.startS = nowS;
      running.add(part);
    }
    nextFinishS = Clock.NEVER;
    for (Part part : running) {
      double finishS = Clock.after(part.startS, part.lengthGi / gips);
      if (finishS < nextFinishS) {
        next = part;
        nextFinishS = finishS;
      }
    }
  }

  /** A part that got its core in this same instant has not begun, so it competes again. */
  @Override
  public void submit(Part part, double nowS) {
    part.rankS = byDeadline ? deadlineS(part) : nowS;
    enqueue(part);
    while (!running.isEmpty() && running.get(running.size() - 1).startS == nowS) {
      enqueue(running.remove(running.size() - 1));
    }
    dispatch(nowS);
  }

  @Override
  public double nextFinishS() {
    return nextFinishS;
  }

  @Override
  public Part finishNext() {
    Part finished = next;
    running.remove(finished);
    dispatch(nextFinishS);
    return finished;
  }

  @Override
  public double remove(Part part, double nowS) {
    if (running.remove(part)) {
      dispatch(nowS);
    } else if (waiting.remove(part)) {
      countWaiting(part, -1);
    } else {
      return 0;
    }
    return remainingGi(part, nowS);
  }

  @Override
  public double remainingGi(Part part, double nowS) {
    return Math.max(0, part.lengthGi - Math.max(0, nowS - part.startS) * gips);
  }

  private double runningGi(double nowS, boolean onlyUnheld) {
    double leftGi = 0;
    for (Part part : running) {
      leftGi += onlyUnheld && part.vmSharePct > 0 ? 0 : remainingGi(part, nowS);
    }
    return leftGi;
  }

  @Override
  public double leftGi(double nowS) {
    return Math.max(0, waitingGi) + runningGi(nowS, false);
  }

  @Override
  public double unheldGi(double nowS) {
    return Math.max(0, waitingUnheldGi) + runningGi(nowS, true);
  }
}
