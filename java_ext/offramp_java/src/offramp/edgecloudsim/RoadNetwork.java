package offramp.edgecloudsim;

import edu.boun.edgecloudsim.edge_client.Task;
import edu.boun.edgecloudsim.network.NetworkModel;
import edu.boun.edgecloudsim.utils.Location;
import offramp.model.Part;
import offramp.model.Scenario;

/** The delay of the hop that a part is on. The model counts the uploads on each radio itself. */
final class RoadNetwork extends NetworkModel {
  RoadNetwork(Scenario scenario) {
    super(scenario.vehicles, ConfigFiles.SCENARIO);
  }

  @Override
  public void initialize() {}

  @Override
  public double getUploadDelay(int sourceDeviceId, int destDeviceId, Task task) {
    Part part = ((PartCloudlet) task).part;
    return part.stage == Part.Stage.BACKHAUL ? part.backhaulS : part.uploadS;
  }

  @Override
  public double getDownloadDelay(int sourceDeviceId, int destDeviceId, Task task) {
    return ((PartCloudlet) task).part.returnS;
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
