package kiosk;

import edu.boun.edgecloudsim.core.SimManager;
import edu.boun.edgecloudsim.core.SimSettings;
import edu.boun.edgecloudsim.edge_client.Task;
import edu.boun.edgecloudsim.edge_orchestrator.EdgeOrchestrator;
import edu.boun.edgecloudsim.utils.SimLogger;
import org.cloudbus.cloudsim.Vm;
import org.cloudbus.cloudsim.core.SimEvent;

/** A user's orchestrator: odd devices use the cloud. Its other policies go wrong on purpose. */
class Alternating extends EdgeOrchestrator {
  Alternating(String policy, String scenario) {
    super(policy, scenario);
  }

  @Override
  public int getDeviceToOffload(Task task) {
    if (policy.equals("QUIT") && task.getCloudletId() > 20) {
      SimLogger.printLine("The kiosk has closed");
      System.exit(0);
    }
    if (policy.equals("STRAY")) {
      return 4711;
    }
    return task.getMobileDeviceId() % 2 == 1 ? SimSettings.CLOUD_DATACENTER_ID
                                             : SimSettings.GENERIC_EDGE_DEVICE_ID;
  }

  @Override
  public Vm getVmToOffload(Task task, int target) {
    SimManager manager = SimManager.getInstance();
    return target == SimSettings.CLOUD_DATACENTER_ID
        ? manager.getCloudServerManager().getVmList(0).get(0)
        : manager.getEdgeServerManager().getVmList(1).get(0);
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
