package offramp.edgecloudsim;

import edu.boun.edgecloudsim.core.SimSettings;
import edu.boun.edgecloudsim.edge_orchestrator.EdgeOrchestrator;
import edu.boun.edgecloudsim.utils.SimLogger;
import java.lang.reflect.Constructor;
import java.util.HashMap;
import java.util.Map;
import offramp.linked.StockState;
import offramp.model.Orchestrator;
import offramp.model.Settings;
import offramp.model.Simulation;
import offramp.model.Tier;
import offramp.model.compute.Vm;
import offramp.model.workload.Task;

/** Lets an unmodified {@code EdgeOrchestrator} place the model's tasks. */
final class StockOrchestrator implements Orchestrator {
  private static final int CLOUD_PCT_COLUMN = 1;

  private final Map<Task, edu.boun.edgecloudsim.edge_client.Task> asked = new HashMap<>();
  private final EdgeOrchestrator stock;
  private final Datacenters datacenters;
  private final DeviceManager devices;
  private final boolean waitsForUpload;

  StockOrchestrator(Simulation simulation, Datacenters datacenters, DeviceManager devices)
      throws ReflectiveOperationException {
    this.datacenters = datacenters;
    this.devices = devices;
    Settings from = simulation.scenario.orchestrator;
    waitsForUpload = from.flag("waits_for_upload");
    // An orchestrator prints why it gives up, and then calls System.exit.
    SimLogger.enablePrintLog();
    StockState.seed(simulation.hostSeed);
    double[] cloudPct = from.numbers("cloud_pct");
    for (int kind = 0; kind < cloudPct.length; kind++) {
      SimSettings.getInstance().getTaskLookUpTable()[kind][CLOUD_PCT_COLUMN] = cloudPct[kind];
    }
    Constructor<? extends EdgeOrchestrator> make =
        Class.forName(from.text("class_name"))
            .asSubclass(EdgeOrchestrator.class)
            .getDeclaredConstructor(String.class, String.class);
    make.setAccessible(true);
    stock = make.newInstance(from.text("policy"), from.text("simulation_scenario"));
    stock.initialize();
  }

  @Override
  public Tier tier(Task task) {
    edu.boun.edgecloudsim.edge_client.Task whole = devices.wholeTask(task);
    int target = stock.getDeviceToOffload(whole);
    whole.setAssociatedDatacenterId(target);
    asked.put(task, whole);
    if (target == SimSettings.CLOUD_DATACENTER_ID) {
      return Tier.CLOUD;
    }
    if (target == SimSettings.MOBILE_DATACENTER_ID) {
      return Tier.LOCAL;
    }
    // Some orchestrators name an edge host by its index.
    if (target == SimSettings.GENERIC_EDGE_DEVICE_ID
        || target >= 0 && target < SimSettings.getInstance().getNumOfEdgeHosts()) {
      return Tier.EDGE;
    }
    throw new IllegalArgumentException(
        stock.getClass().getName() + " chose the illegal target " + target);
  }

  @Override
  public Vm vm(Task task) {
    edu.boun.edgecloudsim.edge_client.Task whole = asked.remove(task);
    org.cloudbus.cloudsim.Vm chosen =
        stock.getVmToOffload(whole, whole.getAssociatedDatacenterId());
    return chosen == null ? null : datacenters.modelOf(chosen);
  }

  @Override
  public boolean waitsForUpload() {
    return waitsForUpload;
  }
}
