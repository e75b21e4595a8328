package offramp.edgecloudsim;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import offramp.model.Clock;
import offramp.model.Scenario;
import offramp.model.compute.Vm;
import offramp.model.workload.Part;
import org.cloudbus.cloudsim.Cloudlet;
import org.cloudbus.cloudsim.CloudletSchedulerTimeShared;
import org.cloudbus.cloudsim.ResCloudlet;

/**
 * A cloudlet scheduler that takes its times from the model's processor, where the stock ones round
 * the remaining work down.
 */
final class ExactScheduler extends CloudletSchedulerTimeShared {
  /** When its datacenter is to wake it. */
  double wakeS = Clock.NEVER;
  private final Vm vm;
  private final double slotS;
  /** CloudSim's own list is slow to remove from, so it is filled from here when it is read. */
  private final Map<Part, ResCloudlet> running = new LinkedHashMap<>();
  private boolean listIsStale;

  ExactScheduler(Scenario scenario, Vm vm) {
    this.vm = vm;
    slotS = scenario.slotS;
  }

  @Override
  public double getTotalUtilizationOfCpu(double time) {
    double heldPct = super.getTotalUtilizationOfCpu(time);
    return heldPct > 0 ? heldPct : 100 * busy(vm, slotS);
  }

  /**
   * Shows orchestrators the work that holds no share of a VM. A slot's worth reads as one half. It
   * stays below 1, where they would reject a task that the VM takes.
   */
  static double busy(Vm vm, double slotS) {
    double workGi = vm.processor.unheldGi(Timeline.nowS());
    return workGi / (workGi + vm.server.gips * vm.server.cores * slotS);
  }

  double nextFinishS() {
    return vm.processor.nextFinishS();
  }

  /** Removes the record of a part's cloudlet, and returns it; null if it has already finished. */
  ResCloudlet takeOut(Part part) {
    listIsStale = true;
    return running.remove(part);
  }

  private void updateList() {
    if (listIsStale) {
      List<ResCloudlet> listed = super.getCloudletExecList();
      listed.clear();
      listed.addAll(running.values());
      listIsStale = false;
    }
  }

  @Override
  public <T extends ResCloudlet> List<T> getCloudletExecList() {
    updateList();
    return super.getCloudletExecList();
  }

  @Override
  public double getCurrentRequestedUtilizationOfRam() {
    updateList();
    return super.getCurrentRequestedUtilizationOfRam();
  }

  @Override
  public double getCurrentRequestedUtilizationOfBw() {
    updateList();
    return super.getCurrentRequestedUtilizationOfBw();
  }

  @Override
  public int runningCloudlets() {
    return running.size();
  }

  @Override
  public double cloudletSubmit(Cloudlet cloudlet, double fileTransferTime) {
    ResCloudlet started = new ResCloudlet(cloudlet);
    started.setCloudletStatus(Cloudlet.INEXEC);
    running.put(((PartCloudlet) cloudlet).part, started);
    if (!listIsStale) {
      getCloudletExecList().add(started);
    }
    return Timeline.delayUntil(nextFinishS());
  }

  @Override
  public double updateVmProcessing(double currentTime, List<Double> mipsShare) {
    setCurrentMipsShare(mipsShare);
    setPreviousTime(currentTime);
    if (currentTime >= Timeline.onCloudSimClock(nextFinishS())) {
      cloudletFinish(takeOut(vm.processor.finishNext()));
    }
    return runningCloudlets() == 0 ? 0 : Timeline.onCloudSimClock(nextFinishS());
  }
}
