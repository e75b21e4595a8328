package offramp.attach;

import edu.boun.edgecloudsim.edge_client.Task;
import edu.boun.edgecloudsim.edge_orchestrator.EdgeOrchestrator;
import offramp.linked.PassiveOrchestrator;
import org.cloudbus.cloudsim.Vm;

/** Stands before the application's orchestrator, which keeps its events and still picks the VM. */
final class ChoosingOrchestrator extends PassiveOrchestrator {
  private final EdgeOrchestrator own;
  private final Adapter.Choice choice;

  ChoosingOrchestrator(EdgeOrchestrator own, Adapter.Choice choice) {
    this.own = own;
    this.choice = choice;
  }

  @Override
  public void initialize() {
    own.initialize();
  }

  @Override
  public int getDeviceToOffload(Task task) {
    return choice.target(task, own::getDeviceToOffload);
  }

  @Override
  public Vm getVmToOffload(Task task, int deviceId) {
    return own.getVmToOffload(task, deviceId);
  }
}
