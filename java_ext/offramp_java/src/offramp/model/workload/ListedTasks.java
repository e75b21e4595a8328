package offramp.model.workload;

import java.util.ArrayList;
import java.util.List;
import offramp.model.Clock;
import offramp.model.Scenario;

/** The tasks of a table, which are the same in every episode. */
final class ListedTasks implements Workload {
  private final Scenario scenario;
  private final TaskMaker maker;
  private final TaskTable table;
  private final boolean slotted;
  private int row;

  ListedTasks(Scenario scenario, TaskMaker maker) {
    this.scenario = scenario;
    this.maker = maker;
    table = scenario.taskTable;
    slotted = scenario.settings.flag("slotted");
  }

  private double nextS() {
    return row < table.timeS().limit() ? scenario.onGrid(table.timeS().get(row)) : Clock.NEVER;
  }

  @Override
  public List<Task> in(int slot) {
    List<Task> tasks = new ArrayList<>();
    for (; nextS() < scenario.slotStartS(slot + 1); row++) {
      TaskType kind = scenario.taskTypes.get(table.application().get(row))
                          .fixedAt(table.inputKb().get(row), table.outputKb().get(row),
                              table.lengthGi().get(row), table.deadlineS().get(row));
      maker.add(
          tasks, table.vehicle().get(row), kind, slotted ? scenario.slotStartS(slot) : nextS());
    }
    return tasks;
  }
}
