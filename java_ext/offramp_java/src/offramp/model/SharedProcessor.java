package offramp.model;

import java.util.ArrayList;
import java.util.List;

/** Processor sharing: the jobs that have arrived progress at equal rates, each at most a core's. */
final class SharedProcessor<J> implements Processor<J> {
  /** A job ends when {@code servedGi} reaches {@code doneAtGi}. */
  private record Running<J>(J job, double doneAtGi) {}

  private final double gips;
  private final double cores;
  /** The next to finish is last. */
  private final List<Running<J>> running = new ArrayList<>();
  /** The work that a job would have received by {@code updatedS} had it always been here. */
  private double servedGi;
  private double updatedS;
  private double nextFinishS = Double.POSITIVE_INFINITY;

  SharedProcessor(double gips, int cores) {
    this.gips = gips;
    this.cores = cores;
  }

  private double jobsPerCore() {
    return Math.max(1, running.size() / cores);
  }

  private double servedGiAt(double timeS) {
    return running.isEmpty() ? 0 : servedGi + (timeS - updatedS) * gips / jobsPerCore();
  }

  private void advance(double timeS) {
    servedGi = servedGiAt(timeS);
    updatedS = timeS;
  }

  private void replan() {
    int jobs = running.size();
    nextFinishS = jobs == 0
        ? Double.POSITIVE_INFINITY
        : Clock.after(updatedS, (running.get(jobs - 1).doneAtGi - servedGi) * jobsPerCore() / gips);
  }

  @Override
  public void submit(J job, double lengthGi, double arrivalS) {
    advance(arrivalS);
    double doneAtGi = servedGi + lengthGi;
    int place = running.size();
    while (place > 0 && running.get(place - 1).doneAtGi <= doneAtGi) {
      place--;
    }
    running.add(place, new Running<>(job, doneAtGi));
    replan();
  }

  @Override
  public double nextFinishS() {
    return nextFinishS;
  }

  @Override
  public J finishNext() {
    advance(nextFinishS);
    J job = running.remove(running.size() - 1).job;
    replan();
    return job;
  }

  @Override
  public double remainingGi(J job, double nowS) {
    for (Running<J> entry : running) {
      if (entry.job.equals(job)) {
        return Math.max(0, entry.doneAtGi - servedGiAt(nowS));
      }
    }
    throw new IllegalArgumentException("not running: " + job);
  }
}
