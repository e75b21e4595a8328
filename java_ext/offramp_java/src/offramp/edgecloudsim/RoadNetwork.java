package offramp.edgecloudsim;

import edu.boun.edgecloudsim.core.SimSettings;
import edu.boun.edgecloudsim.edge_client.Task;
import edu.boun.edgecloudsim.network.NetworkModel;
import edu.boun.edgecloudsim.utils.Location;
import offramp.model.Scenario;
import offramp.model.Simulation;
import offramp.model.radio.Fibre;
import offramp.model.workload.Part;

/**
 * The delay of the hop that a part is on; the model counts the uploads on each radio itself. Any
 * other task is an orchestrator's probe, and gets the delay of that link when it is idle.
 */
final class RoadNetwork extends NetworkModel {
  private final Simulation simulation;

  RoadNetwork(Simulation simulation) {
    super(simulation.scenario.vehicles, ConfigFiles.scenarioName(simulation.scenario));
    this.simulation = simulation;
  }

  /** EdgeCloudSim's models answer 0 where there is no link. */
  private double probeS(int device, int target, long kilobytes) {
    Scenario scenario = simulation.scenario;
    double bits = kilobytes * Scenario.BITS_PER_KB;
    boolean toCloud = target == SimSettings.CLOUD_DATACENTER_ID;
    if (toCloud && scenario.cloud == null || target == SimSettings.MOBILE_DATACENTER_ID) {
      return 0;
    }
    if (toCloud || device == SimSettings.GENERIC_EDGE_DEVICE_ID && target == device) {
      Fibre fibre = toCloud ? scenario.wan : scenario.man;
      return scenario.orchestrator.flag("probe_latency") ? fibre.delayS(bits)
                                                         : bits / fibre.rateBps();
    }
    double rateBps = simulation.links.v2iRateBps(simulation.world.vehicles[device], null);
    return rateBps == 0 ? 0 : bits / rateBps;
  }

  @Override
  public void initialize() {}

  @Override
  public double getUploadDelay(int sourceDeviceId, int destDeviceId, Task task) {
    if (!(task instanceof PartCloudlet cloudlet)) {
      return probeS(sourceDeviceId, destDeviceId, task.getCloudletFileSize());
    }
    Part part = cloudlet.part;
    return part.stage == Part.Stage.BACKHAUL ? part.backhaulS : part.uploadS;
  }

  @Override
  public double getDownloadDelay(int sourceDeviceId, int destDeviceId, Task task) {
    return task instanceof PartCloudlet cloudlet
        ? cloudlet.part.returnS
        : probeS(destDeviceId, sourceDeviceId, task.getCloudletOutputSize());
  }

  @Override
  public void uploadStarted(Location accessPointLocation, int destDeviceId) {}

  @Override
  public void uploadFinished(Location accessPointLocation, int destDeviceId) {}

  @Override
  public void downloadStarted(Location accessPointLocation, int sourceDeviceId) {}

  @Override
  public void downloadFinished(Location accessPointLocation, int sourceDeviceId) {}
}
