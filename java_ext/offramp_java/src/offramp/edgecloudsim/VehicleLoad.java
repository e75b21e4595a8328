package offramp.edgecloudsim;

import edu.boun.edgecloudsim.task_generator.LoadGeneratorModel;
import java.util.List;
import offramp.model.Scenario;

/**
 * Names each vehicle's application. It lists no task: {@code SimManager} would hold all of an
 * episode's tasks from its start, so the model draws them slot by slot.
 */
final class VehicleLoad extends LoadGeneratorModel {
  private final Scenario scenario;

  VehicleLoad(Scenario scenario) {
    super(scenario.vehicles, Timeline.endOf(scenario), ConfigFiles.scenarioName(scenario));
    this.scenario = scenario;
  }

  @Override
  public void initializeModel() {
    taskList = List.of();
  }

  @Override
  public int getTaskTypeOfDevice(int deviceId) {
    return scenario.taskTypeOf(deviceId);
  }
}
