package offramp.model.workload;

import java.util.ArrayList;
import java.util.List;
import offramp.model.Clock;
import offramp.model.Scenario;

/** Each vehicle has a chance of one task in each slot: at its start or, if staggered, in turn. */
final class Turns implements Workload {
  private final Scenario scenario;
  private final TaskMaker maker;
  private final boolean staggered;
  private final double probability;

  Turns(Scenario scenario, TaskMaker maker, boolean staggered) {
    this.scenario = scenario;
    this.maker = maker;
    this.staggered = staggered;
    probability = scenario.settings.number("task_probability");
  }

  private double arrivalS(int slot, int turn) {
    return staggered ? Clock.snap((slot + (double) turn / scenario.taskVehicles) * scenario.slotS)
                     : scenario.slotStartS(slot);
  }

  /** Vehicles take turns to come first: slot k starts from vehicle k mod their number. */
  @Override
  public List<Task> in(int slot) {
    int vehicles = scenario.taskVehicles;
    List<Task> tasks = new ArrayList<>(vehicles);
    int vehicle = slot % vehicles;
    for (int turn = 0; turn < vehicles; turn++) {
      if (maker.random.nextDouble() < probability) {
        int type = scenario.mixed ? maker.random.nextInt(scenario.taskTypes.size())
                                  : scenario.taskTypeOf(vehicle);
        maker.add(tasks, vehicle, scenario.taskTypes.get(type), arrivalS(slot, turn));
      }
      vehicle = vehicle + 1 == vehicles ? 0 : vehicle + 1;
    }
    return tasks;
  }

  @Override
  public boolean together() {
    return !staggered;
  }
}
