package kiosk;

import edu.boun.edgecloudsim.core.SimManager;
import edu.boun.edgecloudsim.core.SimSettings;
import edu.boun.edgecloudsim.edge_client.Task;
import edu.boun.edgecloudsim.utils.Location;
import java.io.FileWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import org.cloudbus.cloudsim.core.CloudSim;

/** Writes what it is told about each task into the file that its policy names. */
final class Surveyor extends Alternating {
  Surveyor(String policy, String scenario) {
    super(policy, scenario);
  }

  @Override
  public int getDeviceToOffload(Task task) {
    SimSettings settings = SimSettings.getInstance();
    SimManager manager = SimManager.getInstance();
    Location at = manager.getMobilityModel().getLocation(task.getMobileDeviceId(), CloudSim.clock());
    try (FileWriter file = new FileWriter(policy, StandardCharsets.UTF_8, true)) {
      file.write(String.format("%d,%d,%d,%d,%d,%d,%d,%s,%s,%d,%s,%s%n", task.getMobileDeviceId(),
          at.getXPos(), at.getYPos(), at.getServingWlanId(), settings.getWlanBandwidth(),
          settings.getWanBandwidth(), settings.getWlanRange(), settings.getSimulationTime(),
          settings.getEasternBound(), settings.getMipsForMobileVM(),
          settings.getTaskName(task.getTaskType()), manager.getSimulationScenario()));
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
    return super.getDeviceToOffload(task);
  }
}
