package offramp.model.compute;

import java.util.ArrayList;
import java.util.List;

/** Processor sharing: the jobs that have arrived progress at equal rates, each at most a core's. */
final class SharedProcessor<J> implements Processor<J> {
  private record Running<J>(J job, double markGi) {}

  private final EqualSharing sharing;
  /** The next to finish is last. */
  private final List<Running<J>> running = new ArrayList<>();
  private final JobIndex<J, Running<J>> index = new JobIndex<>(running, Running::job);
  private double nextFinishS = Double.POSITIVE_INFINITY;

  SharedProcessor(double gips, int cores) {
    sharing = new EqualSharing(gips, cores);
  }

  private void replan() {
    nextFinishS = running.isEmpty() ? Double.POSITIVE_INFINITY
                                    : sharing.reachedS(running.get(running.size() - 1).markGi);
  }

  @Override
  public void submit(J job, double lengthGi, double arrivalS) {
    double markGi = sharing.join(lengthGi, arrivalS);
    int place = running.size();
    while (place > 0 && running.get(place - 1).markGi <= markGi) {
      place--;
    }
    Running<J> entry = new Running<>(job, markGi);
    running.add(place, entry);
    index.added(entry);
    replan();
  }

  @Override
  public double nextFinishS() {
    return nextFinishS;
  }

  @Override
  public J finishNext() {
    sharing.leave(nextFinishS);
    J job = running.remove(running.size() - 1).job;
    index.removed(job);
    replan();
    return job;
  }

  @Override
  public double remainingGi(J job, double nowS) {
    return Math.max(0, index.find(job).markGi - sharing.servedGiAt(nowS));
  }
}
