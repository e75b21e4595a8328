package offramp.model.compute;

import offramp.model.Clock;

/**
 * The progress of jobs that share a VM equally, each getting at most a core. All advance alike, so
 * one number tells what each has received: a job ends when that number reaches its mark.
 */
public final class EqualSharing {
  private final double gips;
  private final double cores;
  private int jobs;
  /** The work that a job would have received by {@code updatedS} had it always been here. */
  private double servedGi;
  private double updatedS;

  EqualSharing(double gips, int cores) {
    this.gips = gips;
    this.cores = cores;
  }

  double jobsPerCore() {
    return Math.max(1, jobs / cores);
  }

  double servedGiAt(double timeS) {
    return jobs == 0 ? 0 : servedGi + (timeS - updatedS) * gips / jobsPerCore();
  }

  private void change(int by, double timeS) {
    servedGi = servedGiAt(timeS);
    updatedS = timeS;
    jobs += by;
  }

  /** Adds a job, and returns its mark. */
  double join(double lengthGi, double timeS) {
    change(1, timeS);
    return servedGi + lengthGi;
  }

  void leave(double timeS) {
    change(-1, timeS);
  }

  /** Counts from 0 again, as of the last change, and returns what had been served by then. */
  double restart() {
    double served = servedGi;
    servedGi = 0;
    return served;
  }

  /** When a mark is reached, if no job joins or leaves first. */
  double reachedS(double markGi) {
    return Clock.after(updatedS, (markGi - servedGi) * jobsPerCore() / gips);
  }
}
