package offramp.engine;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import offramp.model.Clock;
import offramp.model.Host;
import offramp.model.Offloading;
import offramp.model.Simulation;
import offramp.model.compute.Vm;
import offramp.model.workload.Part;
import offramp.model.workload.Task;

/** Runs one simulation at a time. Engines share nothing, so a JVM holds as many as it likes. */
public final class Engine implements Host {
  /** Above the id of any part. */
  private static final long EXPIRY = 1L << Integer.SIZE;

  /**
   * Each is the end of a part's transfer or, from the rank {@link #EXPIRY} on, its task's expiry.
   * With no part, it is a wake-up of VM {@code -1 - rank}. An event whose plan has changed stays
   * here, and is passed over when its time comes.
   */
  private final Events events = new Events();
  /** The parts whose computations end in this instant. */
  private final List<Part> finished = new ArrayList<>();
  private Offloading offloading;
  private List<Vm> vms;
  /** When each VM is to be woken. */
  private double[] wakeS;
  private double nowS;

  @Override
  public void start(Simulation simulation) {
    offloading = simulation.offloading;
    events.clear();
    finished.clear();
    vms = simulation.world.vms;
    wakeS = new double[vms.size()];
    Arrays.fill(wakeS, Clock.NEVER);
  }

  @Override
  public void runUntil(double timeS) {
    while (events.anyBy(timeS)) {
      nowS = events.firstTimeS();
      long rank = events.firstRank();
      Part part = events.firstPart();
      events.removeFirst();
      if (part == null) {
        wake(vms.get((int) (-1 - rank)), nowS);
        if (!events.anyBy(nowS) || events.firstPart() != null) {
          reportFinished(nowS);
        }
      } else if (rank >= EXPIRY) {
        offloading.expired(part.task, nowS);
      } else if (part.dueS == nowS) {
        offloading.transferred(part, nowS);
      }
    }
    nowS = timeS;
  }

  private void wake(Vm vm, double timeS) {
    if (wakeS[vm.id] == timeS) {
      wakeS[vm.id] = Clock.NEVER;
      finished.add(vm.processor.finishNext());
      planWake(vm);
    }
  }

  private void reportFinished(double timeS) {
    for (Part part : finished) {
      if (part.stage == Part.Stage.COMPUTE) {
        offloading.executed(part, timeS);
      }
    }
    finished.clear();
  }

  private void planWake(Vm vm) {
    double finishS = vm.processor.nextFinishS();
    if (finishS != wakeS[vm.id] && finishS != Clock.NEVER) {
      events.add(finishS, -1 - vm.id, null);
    }
    wakeS[vm.id] = finishS;
  }

  @Override
  public void runToEnd() {
    runUntil(Clock.NEVER);
  }

  @Override
  public void transfer(Part part) {
    events.add(part.dueS, part.id, part);
  }

  @Override
  public void expire(Task task) {
    events.add(task.expiresS, EXPIRY + task.id, task.parts[0]);
  }

  @Override
  public void execute(Part part) {
    planWake(part.vm);
  }

  @Override
  public void cancel(Part part) {
    planWake(part.vm);
  }

  @Override
  public double remainingGi(Part part) {
    return part.vm.processor.remainingGi(part, nowS);
  }
}
