package offramp.edgecloudsim;

import java.util.List;
import offramp.model.Processor;
import org.cloudbus.cloudsim.Cloudlet;
import org.cloudbus.cloudsim.CloudletSchedulerTimeShared;
import org.cloudbus.cloudsim.ResCloudlet;

/**
 * A cloudlet scheduler that keeps remaining work as doubles, where the stock ones round it down.
 */
final class ExactScheduler extends CloudletSchedulerTimeShared {
  private final Processor<PartCloudlet> processor;

  ExactScheduler(Processor<PartCloudlet> processor) {
    this.processor = processor;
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
