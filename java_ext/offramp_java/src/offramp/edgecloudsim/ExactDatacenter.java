package offramp.edgecloudsim;

import java.util.List;
import offramp.model.Clock;
import offramp.model.workload.Part;
import org.cloudbus.cloudsim.Cloudlet;
import org.cloudbus.cloudsim.Datacenter;
import org.cloudbus.cloudsim.DatacenterCharacteristics;
import org.cloudbus.cloudsim.Vm;
import org.cloudbus.cloudsim.VmAllocationPolicy;
import org.cloudbus.cloudsim.core.CloudSim;
import org.cloudbus.cloudsim.core.CloudSimTags;
import org.cloudbus.cloudsim.core.SimEvent;

/**
 * Wakes each VM at the very time of its next finish. The stock datacenter skips updates that come
 * close together, and delays every wake-up.
 */
final class ExactDatacenter extends Datacenter {
  private static final int WAKE = 7100;

  private record Wake(Vm vm, double finishS) {}

  ExactDatacenter(String name, DatacenterCharacteristics characteristics, VmAllocationPolicy policy)
      throws Exception {
    super(name, characteristics, policy, List.of(), 0);
  }

  /** Each tick, CloudSim searches the event queue for every entity that is not waiting. */
  @Override
  public void run() {
    super.run();
    waitForEvent(CloudSim.SIM_ANY);
  }

  private static ExactScheduler schedulerOf(Vm vm) {
    return (ExactScheduler) vm.getCloudletScheduler();
  }

  /** Takes effect at once, so that the next decision of this instant finds the cloudlet there. */
  void submit(PartCloudlet cloudlet, Vm vm) {
    cloudlet.setResourceParameter(getId(), 0, 0);
    schedulerOf(vm).cloudletSubmit(cloudlet, 0);
    planWake(vm);
  }

  void cancel(Part part, Vm vm) {
    schedulerOf(vm).takeOut(part);
    planWake(vm);
  }

  @Override
  protected void processOtherEvent(SimEvent event) {
    Wake wake = (Wake) event.getData();
    ExactScheduler scheduler = schedulerOf(wake.vm);
    if (scheduler.wakeS == wake.finishS) {
      scheduler.wakeS = Clock.NEVER;
      wake.vm.updateVmProcessing(
          Timeline.onCloudSimClock(wake.finishS), scheduler.getCurrentMipsShare());
      Cloudlet finished = scheduler.getNextFinishedCloudlet();
      sendNow(finished.getUserId(), CloudSimTags.CLOUDLET_RETURN, finished);
      planWake(wake.vm);
    }
  }

  private void planWake(Vm vm) {
    ExactScheduler scheduler = schedulerOf(vm);
    double finishS = scheduler.nextFinishS();
    if (finishS != scheduler.wakeS && finishS != Clock.NEVER) {
      schedule(getId(), Timeline.delayUntil(finishS), WAKE, new Wake(vm, finishS));
    }
    scheduler.wakeS = finishS;
  }
}
