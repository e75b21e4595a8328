package offramp.edgecloudsim;

import edu.boun.edgecloudsim.core.SimSettings;
import edu.boun.edgecloudsim.edge_client.Task;
import offramp.linked.PassiveOrchestrator;
import org.cloudbus.cloudsim.Vm;

/** Answers with the placement that the model was given. */
final class AgentOrchestrator extends PassiveOrchestrator {
  private final Datacenters datacenters;

  AgentOrchestrator(Datacenters datacenters) {
    this.datacenters = datacenters;
  }

  @Override
  public int getDeviceToOffload(Task task) {
    return switch (((PartCloudlet) task).part.tier) {
      case CLOUD -> SimSettings.CLOUD_DATACENTER_ID;
      case EDGE -> SimSettings.GENERIC_EDGE_DEVICE_ID;
      case VEHICLE, LOCAL -> SimSettings.MOBILE_DATACENTER_ID;
    };
  }

  @Override
  public Vm getVmToOffload(Task task, int deviceId) {
    return datacenters.vmOf(((PartCloudlet) task).part);
  }
}
