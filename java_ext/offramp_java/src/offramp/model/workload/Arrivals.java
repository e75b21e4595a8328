package offramp.model.workload;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import offramp.model.Clock;
import offramp.model.Scenario;

/** Periodic or Poisson arrivals: a process for each type of task that each vehicle makes. */
final class Arrivals implements Workload {
  /** {@code round} counts the vehicle's earlier arrivals in the slot. */
  private record Arrival(double timeS, int round, int vehicle, TaskType kind) {}

  private final Scenario scenario;
  private final TaskMaker maker;
  private final boolean poisson;
  private final boolean slotted;
  private final int each;
  private final double[] nextS;

  Arrivals(Scenario scenario, TaskMaker maker, boolean poisson) {
    this.scenario = scenario;
    this.maker = maker;
    this.poisson = poisson;
    slotted = scenario.settings.flag("slotted");
    each = scenario.mixed ? scenario.taskTypes.size() : 1;
    nextS = new double[scenario.taskVehicles * each];
    for (int process = 0; process < nextS.length; process++) {
      nextS[process] = gapS(process) * (poisson ? 1 : maker.random.nextDouble());
    }
  }

  private TaskType kind(int process) {
    return scenario.taskTypes.get(process % scenario.taskTypes.size());
  }

  private double gapS(int process) {
    double meanS = kind(process).intervalS();
    return poisson ? -meanS * StrictMath.log1p(-maker.random.nextDouble()) : meanS;
  }

  /** If slotted, they come in rounds of one a vehicle. */
  @Override
  public List<Task> in(int slot) {
    List<Arrival> arrivals = new ArrayList<>();
    double endS = scenario.slotStartS(slot + 1);
    for (int turn = 0; turn < scenario.taskVehicles; turn++) {
      int vehicle = (slot + turn) % scenario.taskVehicles;
      int round = 0;
      for (int process = vehicle * each; process < (vehicle + 1) * each; process++) {
        for (; Clock.snap(nextS[process]) < endS; nextS[process] += gapS(process)) {
          double timeS = slotted ? scenario.slotStartS(slot) : Clock.snap(nextS[process]);
          arrivals.add(new Arrival(timeS, round++, vehicle, kind(process)));
        }
      }
    }
    arrivals.sort(Comparator.comparingDouble(Arrival::timeS).thenComparingInt(Arrival::round));
    List<Task> tasks = new ArrayList<>(arrivals.size());
    for (Arrival arrival : arrivals) {
      maker.add(tasks, arrival.vehicle, arrival.kind, arrival.timeS);
    }
    return tasks;
  }
}
