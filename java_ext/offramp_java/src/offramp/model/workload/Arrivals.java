package offramp.model.workload;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import offramp.model.Clock;
import offramp.model.Scenario;

/** Periodic or Poisson arrivals: a process for each application that each vehicle runs. */
final class Arrivals {
  /** {@code round} counts the vehicle's earlier arrivals in the slot. */
  record Arrival(double timeS, int round, int vehicle, int type) {}

  private final Scenario scenario;
  private final SplittableRandom random;
  private final boolean poisson;
  private final int each;
  private final double[] nextS;

  Arrivals(Scenario scenario, SplittableRandom random) {
    this.scenario = scenario;
    this.random = random;
    poisson = scenario.pattern == Scenario.Pattern.POISSON;
    each = scenario.mixed ? scenario.taskTypes.size() : 1;
    nextS = new double[scenario.taskVehicles * each];
    for (int process = 0; process < nextS.length; process++) {
      nextS[process] = gapS(process) * (poisson ? 1 : random.nextDouble());
    }
  }

  private int type(int process) {
    return process % scenario.taskTypes.size();
  }

  private double gapS(int process) {
    double meanS = scenario.taskTypes.get(type(process)).intervalS();
    return poisson ? -meanS * StrictMath.log1p(-random.nextDouble()) : meanS;
  }

  /** Those of the next slot: in order of time or, if slotted, in rounds of one a vehicle. */
  List<Arrival> in(int slot) {
    List<Arrival> arrivals = new ArrayList<>();
    double endS = scenario.slotStartS(slot + 1);
    for (int turn = 0; turn < scenario.taskVehicles; turn++) {
      int vehicle = (slot + turn) % scenario.taskVehicles;
      int round = 0;
      for (int process = vehicle * each; process < (vehicle + 1) * each; process++) {
        for (; Clock.snap(nextS[process]) < endS; nextS[process] += gapS(process)) {
          double timeS = scenario.slotted ? scenario.slotStartS(slot) : Clock.snap(nextS[process]);
          arrivals.add(new Arrival(timeS, round++, vehicle, type(process)));
        }
      }
    }
    arrivals.sort(Comparator.comparingDouble(Arrival::timeS).thenComparingInt(Arrival::round));
    return arrivals;
  }
}
