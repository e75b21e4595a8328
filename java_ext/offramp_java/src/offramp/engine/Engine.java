package offramp.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.PriorityQueue;
import offramp.model.Host;
import offramp.model.Offloading;
import offramp.model.Simulation;
import offramp.model.compute.Processor;
import offramp.model.compute.Vm;
import offramp.model.workload.Part;

/** Runs one simulation at a time. Engines share nothing, so a JVM holds as many as it likes. */
public final class Engine implements Host {
  /** The end of a part's transfer or, with no part, a wake-up of VM {@code -1 - rank}. */
  private record Event(double timeS, int rank, Part part) implements Comparable<Event> {
    @Override
    public int compareTo(Event other) {
      return timeS < other.timeS ? -1 : timeS > other.timeS ? 1 : Integer.compare(rank, other.rank);
    }
  }

  private final PriorityQueue<Event> events = new PriorityQueue<>();
  private final List<Processor<Part>> processors = new ArrayList<>();
  private Offloading offloading;
  private double nowS;

  @Override
  public void start(Simulation simulation) {
    offloading = simulation.offloading;
    events.clear();
    processors.clear();
    for (Vm vm : simulation.world.vms) {
      processors.add(Processor.of(simulation.scenario.reserved, vm.gips, vm.cores));
    }
  }

  @Override
  public void runUntil(double timeS) {
    while (!events.isEmpty() && events.peek().timeS <= timeS) {
      Event event = events.poll();
      if (event.part == null) {
        wake(-1 - event.rank, event.timeS);
      } else {
        offloading.transferred(event.part, event.timeS);
      }
    }
    nowS = timeS;
  }

  /** A wake-up is stale if a later arrival moved the finish that it was set for. */
  private void wake(int vm, double timeS) {
    Processor<Part> processor = processors.get(vm);
    if (processor.nextFinishS() == timeS) {
      Part part = processor.finishNext();
      planWake(vm);
      offloading.executed(part, timeS);
    }
  }

  private void planWake(int vm) {
    double finishS = processors.get(vm).nextFinishS();
    if (finishS < Double.POSITIVE_INFINITY) {
      events.add(new Event(finishS, -1 - vm, null));
    }
  }

  @Override
  public void runToEnd() {
    runUntil(Double.POSITIVE_INFINITY);
  }

  @Override
  public void transfer(Part part, double endS) {
    events.add(new Event(endS, part.id, part));
  }

  @Override
  public void execute(Part part) {
    Processor<Part> processor = processors.get(part.vm.id);
    double plannedS = processor.nextFinishS();
    processor.submit(part, part.lengthGi, part.arrivalS);
    if (processor.nextFinishS() != plannedS) {
      planWake(part.vm.id);
    }
  }

  @Override
  public double remainingGi(Part part) {
    return processors.get(part.vm.id).remainingGi(part, nowS);
  }
}
