package offramp.edgecloudsim;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import offramp.model.Offloading;
import offramp.model.workload.Part;
import offramp.model.workload.Task;
import org.cloudbus.cloudsim.core.SimEntity;
import org.cloudbus.cloudsim.core.SimEvent;

/**
 * Holds what happens in one instant until that instant is over, and then gives it to the model in
 * the model's order.
 *
 * <p>CloudSim runs its entities in the order in which they were made. This one must be made last:
 * only then has every other entity had its turn when it looks for more events of the instant.
 */
final class Instants extends SimEntity {
  private static final int PAUSE = 7001;
  /** Does nothing, but keeps the clock at this instant for one more tick. */
  private static final int HOLD = 7002;

  /** The end of a transfer, as it was planned. */
  record Transfer(Part part, double dueS) {}

  private final Offloading offloading;
  private final boolean stockTiming;
  private final List<Part> executed = new ArrayList<>();
  private final List<Transfer> transferred = new ArrayList<>();
  private final List<Task> expired = new ArrayList<>();
  private boolean pauseDue;
  private boolean paused;

  Instants(Offloading offloading, boolean stockTiming) {
    super("Instants");
    this.offloading = offloading;
    this.stockTiming = stockTiming;
  }

  void executed(Part part) {
    executed.add(part);
  }

  void transferred(Transfer transfer) {
    transferred.add(transfer);
  }

  void expired(Task task) {
    expired.add(task);
  }

  void pauseAt(double timeS) {
    paused = false;
    schedule(getId(), Timeline.delayUntil(timeS), PAUSE);
  }

  boolean paused() {
    return paused;
  }

  @Override
  public void processEvent(SimEvent event) {
    pauseDue |= event.getTag() == PAUSE;
  }

  @Override
  public void run() {
    super.run();
    if (executed.isEmpty() && transferred.isEmpty() && expired.isEmpty() && !pauseDue) {
      return;
    }
    if (!Timeline.instantContinues()) {
      report();
      if (!pauseDue) {
        return;
      }
      // The report may have sent cloudlets to stock datacenters, where a decision must find them.
      paused = !Timeline.instantContinues();
      pauseDue = !paused;
    }
    schedule(getId(), 0, HOLD);
  }

  private void report() {
    double nowS = Timeline.nowS();
    executed.sort(Comparator.comparingInt(part -> - part.vm.id));
    for (Part part : executed) {
      if (part.stage == Part.Stage.COMPUTE) {
        if (stockTiming) { // CloudSim's own scheduler has timed it, in place of the processor.
          part.vm.processor.remove(part, nowS);
        }
        TaskLog.executed(part);
        offloading.executed(part, nowS);
      }
    }
    executed.clear();
    transferred.sort(Comparator.comparingInt(transfer -> transfer.part.id));
    for (Transfer transfer : transferred) {
      if (transfer.part.dueS == transfer.dueS) {
        offloading.transferred(transfer.part, nowS);
      }
    }
    transferred.clear();
    expired.sort(Comparator.comparingInt(task -> task.id));
    for (Task task : expired) {
      offloading.expired(task, nowS);
    }
    expired.clear();
  }

  @Override
  public void startEntity() {}

  @Override
  public void shutdownEntity() {}
}
