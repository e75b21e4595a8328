package offramp.edgecloudsim;

import edu.boun.edgecloudsim.task_generator.LoadGeneratorModel;
import edu.boun.edgecloudsim.utils.TaskProperty;
import java.util.ArrayList;
import offramp.model.Simulation;
import offramp.model.Task;

/** Gives the model's workload to {@code SimManager}, which schedules each task's creation. */
final class SlotLoadGenerator extends LoadGeneratorModel {
  /** The sizes are read from {@code task}: EdgeCloudSim 4.0 swaps those given here. */
  static final class Request extends TaskProperty {
    final Task task;

    Request(Task task) {
      super(Timeline.onCloudSimClock(task.createdS), task.vehicle, task.application, 1,
          PartCloudlet.millions(task.lengthGi), 0, 0);
      this.task = task;
    }

    @Override
    public long getInputFileSize() {
      return PartCloudlet.kilobytes(task.inputBits);
    }

    @Override
    public long getOutputFileSize() {
      return PartCloudlet.kilobytes(task.outputBits);
    }
  }

  private final Simulation simulation;

  SlotLoadGenerator(Simulation simulation) {
    super(simulation.scenario.vehicles, simulation.scenario.slotStartS(simulation.scenario.slots),
        ConfigFiles.SCENARIO);
    this.simulation = simulation;
  }

  @Override
  public void initializeModel() {
    taskList = new ArrayList<>();
    for (Task task : simulation.workload.drawAll()) {
      taskList.add(new Request(task));
    }
  }

  @Override
  public int getTaskTypeOfDevice(int deviceId) {
    return simulation.scenario.applicationOf(deviceId);
  }
}
