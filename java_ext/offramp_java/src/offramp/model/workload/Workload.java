package offramp.model.workload;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import offramp.model.Scenario;
import offramp.model.World;

/** An episode's tasks, slot by slot. No decision changes them. */
public final class Workload {
  final Scenario scenario;
  final SplittableRandom random;
  final SplittableRandom agentRandom;
  private final World world;
  /** Null where each vehicle has a chance of one task in each slot. */
  private final Arrivals arrivals;
  private int slot;
  private int tasks;

  public Workload(World world, SplittableRandom random, SplittableRandom agentRandom) {
    this.world = world;
    scenario = world.scenario;
    this.random = random;
    this.agentRandom = agentRandom;
    arrivals = switch (scenario.pattern) {
      case PERIODIC, POISSON -> new Arrivals(scenario, random);
      case TOGETHER, STAGGERED -> null;
    };
  }

  public List<Task> nextSlot() {
    List<Task> drawn = new ArrayList<>(scenario.taskVehicles);
    if (arrivals == null) {
      drawInTurn(drawn);
    } else {
      for (Arrivals.Arrival arrival : arrivals.in(slot)) {
        add(drawn, arrival.vehicle(), arrival.type(), arrival.timeS());
      }
    }
    slot++;
    return drawn;
  }

  /** Vehicles take turns to come first: slot k starts from vehicle k mod their number. */
  private void drawInTurn(List<Task> drawn) {
    int vehicles = scenario.taskVehicles;
    int vehicle = slot % vehicles;
    for (int turn = 0; turn < vehicles; turn++) {
      if (random.nextDouble() < scenario.taskProbability) {
        int type = scenario.mixed ? random.nextInt(scenario.taskTypes.size())
                                  : scenario.taskTypeOf(vehicle);
        add(drawn, vehicle, type, scenario.arrivalS(slot, turn));
      }
      vehicle = vehicle + 1 == vehicles ? 0 : vehicle + 1;
    }
  }

  private void add(List<Task> drawn, int vehicle, int type, double timeS) {
    if (world.onRoadAt(vehicle, timeS)) {
      drawn.add(new Task(tasks++, vehicle, type, timeS, this));
    }
  }
}
