package offramp.edgecloudsim;

import edu.boun.edgecloudsim.core.SimManager;
import edu.boun.edgecloudsim.utils.SimLogger;
import java.util.Calendar;
import java.util.Map;
import offramp.linked.StockState;
import offramp.model.Host;
import offramp.model.Orchestrator;
import offramp.model.Scenario;
import offramp.model.Simulation;
import offramp.model.workload.Part;
import offramp.model.workload.Task;
import org.cloudbus.cloudsim.Log;
import org.cloudbus.cloudsim.core.CloudSim;

/** Runs an episode under {@code SimManager}. There can be one per class loader. */
public final class EdgeCloudSimHost implements Host {
  private static final double EXACT_GAP_S = 1e-6;

  private Scenario configured;
  private Simulation simulation;
  private Datacenters datacenters;
  private DeviceManager devices;
  private Instants instants;
  private Orchestrator orchestrator;
  private Map<String, Double> loggedTotals = Map.of();

  public EdgeCloudSimHost() {
    Log.disable();
  }

  @Override
  public void start(Simulation simulation) {
    this.simulation = simulation;
    Scenario scenario = simulation.scenario;
    try {
      if (scenario != configured) {
        ConfigFiles.load(scenario);
        configured = scenario;
      }
      CloudSim.init(
          2, Calendar.getInstance(), false, scenario.stockTiming ? StockState.GAP_S : EXACT_GAP_S);
      SimLogger.disablePrintLog();
      TaskLog.start();
      datacenters = new Datacenters(simulation.world);
      SimManager manager = new SimManager(new OffloadingFactory(simulation, datacenters),
          scenario.vehicles, ConfigFiles.scenarioName(scenario), ConfigFiles.policyName(scenario)) {
        /** The episode ends with its last task, so it needs none of the stock timers. */
        @Override
        public void startEntity() {}
      };
      devices = (DeviceManager) manager.getMobileDeviceManager();
      orchestrator = scenario.orchestrator == null
          ? null
          : new StockOrchestrator(simulation, datacenters, devices);
      startWithoutBlocking(manager);
    } catch (Exception error) {
      throw new IllegalStateException("EdgeCloudSim could not start the episode: " + error, error);
    }
  }

  /** {@code SimManager.startSimulation} would not return before the episode's end. */
  private void startWithoutBlocking(SimManager manager) throws Exception {
    manager.getEdgeServerManager().startDatacenters();
    manager.getEdgeServerManager().createVmList(devices.getId());
    manager.getCloudServerManager().startDatacenters();
    manager.getCloudServerManager().createVmList(devices.getId());
    manager.getMobileServerManager().startDatacenters();
    manager.getMobileServerManager().createVmList(devices.getId());
    instants = new Instants(simulation.offloading, simulation.scenario.stockTiming);
    devices.reportTo(instants);
    CloudSim.runStart();
  }

  @Override
  public void runUntil(double timeS) {
    instants.pauseAt(timeS);
    while (!instants.paused()) {
      if (CloudSim.runClockTick()) {
        throw new IllegalStateException("CloudSim ran out of events");
      }
    }
  }

  @Override
  public void runToEnd() {
    for (double spanS = simulation.scenario.slotS; simulation.offloading.inFlight() > 0;
        spanS *= 2) {
      datacenters.wakeStockDatacenters(devices);
      runUntil(Timeline.nowS() + spanS);
    }
    loggedTotals = TaskLog.stop();
  }

  @Override
  public void transfer(Part part) {
    devices.transfer(part);
  }

  @Override
  public void expire(Task task) {
    devices.expire(task);
  }

  @Override
  public void execute(Part part) {
    devices.execute(part);
  }

  @Override
  public void cancel(Part part) {
    devices.cancel(part);
  }

  @Override
  public double remainingGi(Part part) {
    return simulation.scenario.stockTiming ? datacenters.stockRemainingGi(devices.cloudletOf(part))
                                           : part.vm.processor.remainingGi(part, Timeline.nowS());
  }

  @Override
  public Orchestrator orchestrator() {
    return orchestrator;
  }

  @Override
  public void ended(Task task) {
    devices.ended(task);
  }

  @Override
  public Map<String, Double> loggedTotals() {
    return loggedTotals;
  }
}
