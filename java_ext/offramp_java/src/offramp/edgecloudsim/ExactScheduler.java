package offramp.edgecloudsim;

import java.util.List;
import offramp.model.Scenario;
import offramp.model.compute.Processor;
import offramp.model.compute.Vm;
import org.cloudbus.cloudsim.Cloudlet;
import org.cloudbus.cloudsim.CloudletSchedulerTimeShared;
import org.cloudbus.cloudsim.ResCloudlet;

/**
 * A cloudlet scheduler that keeps remaining work as doubles, where the stock ones round it down.
 */
final class ExactScheduler extends CloudletSchedulerTimeShared {
  private final Processor<PartCloudlet> processor;
  private final Vm vm;
  private final double slotS;

  ExactScheduler(Scenario scenario, Vm vm) {
    processor = Processor.of(scenario.reserved, vm.gips, vm.cores);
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
    double workGi = vm.unheldGi(Timeline.nowS());
    return workGi / (workGi + vm.gips * vm.cores * slotS);
  }

  double nextFinishS() {
    return processor.nextFinishS();
  }

  double remainingGi(PartCloudlet cloudlet) {
    return processor.remainingGi(cloudlet, Timeline.nowS());
  }

  @Override
  public double cloudletSubmit(Cloudlet submitted, double fileTransferTime) {
    PartCloudlet cloudlet = (PartCloudlet) submitted;
    cloudlet.running = new ResCloudlet(cloudlet);
    cloudlet.running.setCloudletStatus(Cloudlet.INEXEC);
    getCloudletExecList().add(cloudlet.running);
    processor.submit(cloudlet, cloudlet.part.lengthGi, cloudlet.part.arrivalS);
    return Timeline.delayUntil(nextFinishS());
  }

  @Override
  public double updateVmProcessing(double currentTime, List<Double> mipsShare) {
    setCurrentMipsShare(mipsShare);
    setPreviousTime(currentTime);
    if (currentTime >= Timeline.onCloudSimClock(nextFinishS())) {
      ResCloudlet finished = processor.finishNext().running;
      getCloudletExecList().remove(finished);
      cloudletFinish(finished);
    }
    return runningCloudlets() == 0 ? 0 : Timeline.onCloudSimClock(nextFinishS());
  }
}
