package offramp.edgecloudsim;

import edu.boun.edgecloudsim.core.SimSettings;
import edu.boun.edgecloudsim.edge_client.Task;
import edu.boun.edgecloudsim.edge_orchestrator.EdgeOrchestrator;
import org.cloudbus.cloudsim.Vm;
import org.cloudbus.cloudsim.core.SimEvent;

/** Answers with the placement that came through the gateway. */
final class AgentOrchestrator extends EdgeOrchestrator {
  private final Datacenters datacenters;

  AgentOrchestrator(Datacenters datacenters) {
    super(ConfigFiles.POLICY, ConfigFiles.SCENARIO);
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

  @Override
  public void initialize() {}

  @Override
  public void startEntity() {}

  @Override
  public void processEvent(SimEvent event) {}

  @Override
  public void shutdownEntity() {}
}
