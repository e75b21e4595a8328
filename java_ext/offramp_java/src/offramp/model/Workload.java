package offramp.model;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.SplittableRandom;

/** An episode's tasks, slot by slot. No decision changes them. */
public final class Workload {
  final Scenario scenario;
  final SplittableRandom random;
  final SplittableRandom luck;
  private final Queue<List<Task>> drawnAhead = new ArrayDeque<>();
  private int slot;
  private int tasks;

  Workload(Scenario scenario, SplittableRandom random, SplittableRandom luck) {
    this.scenario = scenario;
    this.random = random;
    this.luck = luck;
  }

  /** Every task of the episode, for a host that schedules them all at its start. */
  public List<Task> drawAll() {
    while (slot < scenario.slots) {
      drawnAhead.add(draw());
    }
    return drawnAhead.stream().flatMap(List::stream).toList();
  }

  List<Task> nextSlot() {
    return drawnAhead.isEmpty() ? draw() : drawnAhead.remove();
  }

  /** Vehicles take turns to come first: slot k starts from vehicle k mod their number. */
  private List<Task> draw() {
    int vehicles = scenario.taskVehicles;
    List<Task> drawn = new ArrayList<>(vehicles);
    int vehicle = slot % vehicles;
    for (int turn = 0; turn < vehicles; turn++) {
      if (random.nextDouble() < scenario.taskProbability) {
        drawn.add(new Task(tasks++, vehicle, scenario.arrivalS(slot, turn), this));
      }
      vehicle = vehicle + 1 == vehicles ? 0 : vehicle + 1;
    }
    slot++;
    return drawn;
  }
}
