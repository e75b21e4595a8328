package offramp.edgecloudsim;

import edu.boun.edgecloudsim.core.SimManager;
import edu.boun.edgecloudsim.core.SimSettings.NETWORK_DELAY_TYPES;
import edu.boun.edgecloudsim.core.SimSettings.VM_TYPES;
import edu.boun.edgecloudsim.network.NetworkModel;
import edu.boun.edgecloudsim.utils.SimLogger;
import java.io.IOException;
import java.util.Map;
import offramp.linked.StockState;
import offramp.model.Tier;
import offramp.model.workload.Part;
import offramp.model.workload.Task;
import org.cloudbus.cloudsim.core.CloudSim;

/** Tells {@code SimLogger} about every task. A split task counts once, under its largest part. */
final class TaskLog {
  private static final SimLogger LOGGER = SimLogger.getInstance();

  private TaskLog() {}

  /** File logs are off, so the folder is never used. */
  static void start() {
    LOGGER.simStarted("", "offramp");
  }

  static void created(Task task) {
    LOGGER.addLog(task.vehicle, task.id, task.type, (int) PartCloudlet.millions(task.lengthGi),
        (int) PartCloudlet.kilobytes(task.inputBits),
        (int) PartCloudlet.kilobytes(task.outputBits));
    LOGGER.taskStarted(task.id, Timeline.onCloudSimClock(task.createdS));
  }

  static void transferring(PartCloudlet cloudlet) {
    NetworkModel network = SimManager.getInstance().getNetworkModel();
    Part part = cloudlet.part;
    int vehicle = cloudlet.getMobileDeviceId();
    int target = cloudlet.getAssociatedDatacenterId();
    NETWORK_DELAY_TYPES link = part.stage == Part.Stage.RADIO ? NETWORK_DELAY_TYPES.WLAN_DELAY
        : part.tier == Tier.CLOUD                             ? NETWORK_DELAY_TYPES.WAN_DELAY
                                                              : NETWORK_DELAY_TYPES.MAN_DELAY;
    if (part.stage == Part.Stage.RETURN) {
      LOGGER.setDownloadDelay(
          part.task.id, network.getDownloadDelay(target, vehicle, cloudlet), link);
    } else {
      LOGGER.setUploadDelay(part.task.id, network.getUploadDelay(vehicle, target, cloudlet), link);
    }
  }

  static void assigned(PartCloudlet cloudlet) {
    Task task = cloudlet.part.task;
    if (cloudlet.part == task.largestPart()) {
      LOGGER.taskAssigned(task.id, cloudlet.getAssociatedDatacenterId(),
          cloudlet.getAssociatedHostId(), cloudlet.getAssociatedVmId(), vmType(task));
    }
  }

  static void executed(Part part) {
    LOGGER.taskExecuted(part.task.id);
  }

  static void ended(Task task) {
    double time = CloudSim.clock();
    LOGGER.setQoE(task.id, 100 * task.qoe());
    switch (task.status) {
      case COMPLETED -> LOGGER.taskEnded(task.id, time);
      case NO_LINK -> LOGGER.rejectedDueToWlanCoverage(task.id, time, vmType(task));
      case HANDOVER, V2V_LOST, OFF_ROAD -> LOGGER.failedDueToMobility(task.id, time);
      default -> LOGGER.rejectedDueToVMCapacity(task.id, time, vmType(task));
    }
  }

  private static int vmType(Task task) {
    VM_TYPES type = switch (task.largestPart().tier) {
      case CLOUD -> VM_TYPES.CLOUD_VM;
      case EDGE -> VM_TYPES.EDGE_VM;
      case VEHICLE, LOCAL -> VM_TYPES.MOBILE_VM;
    };
    return type.ordinal();
  }

  /** Closes the episode and returns the logger's sums over all applications. */
  static Map<String, Double> stop() {
    try {
      LOGGER.simStopped();
      return StockState.loggedTotals();
    } catch (IOException | ReflectiveOperationException error) {
      throw new IllegalStateException("SimLogger's totals cannot be read", error);
    }
  }
}
