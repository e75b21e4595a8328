package offramp.model.workload;

import java.util.List;
import offramp.model.Scenario;

/** An episode's tasks, slot by slot. No decision changes them. */
public interface Workload {
  static Workload of(Scenario scenario, TaskMaker maker) {
    if (scenario.taskTable != null) {
      return new ListedTasks(scenario, maker);
    }
    return switch (scenario.settings.text("arrivals")) {
      case "periodic" -> new Arrivals(scenario, maker, false);
      case "poisson" -> new Arrivals(scenario, maker, true);
      case "staggered" -> new Turns(scenario, maker, true);
      default -> new Turns(scenario, maker, false);
    };
  }

  /**
   * The tasks of a slot in order of time, in a new list. Slots are asked for in order, once each.
   */
  List<Task> in(int slot);

  /** Whether all tasks come at their slot's start, with at most one from each vehicle. */
  default boolean together() {
    return false;
  }
}
