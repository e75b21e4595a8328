package offramp.model;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import offramp.model.mobility.Mobility;
import offramp.model.mobility.Place;
import offramp.model.radio.Links;
import offramp.model.workload.Task;
import offramp.model.workload.TaskMaker;
import offramp.model.workload.Workload;

/** One episode, stopped wherever tasks wait for a decision. */
public final class Simulation {
  /** Who decides in one step, and in which order tasks are served. */
  public record Pace(boolean perTask, boolean deadlineFirst) {}

  private static final int OUTCOMES_PER_PLAY = 50_000;

  public final Scenario scenario;
  public final World world;
  public final Links links;
  public final Workload workload;
  public final Offloading offloading;
  public final Host host;
  /** For the random numbers of a host's own orchestrator. */
  public final long hostSeed;

  private final Pace pace;
  private List<Task> tasks;
  /** The tasks of this slot that are decided later than those. */
  private List<Task> later = List.of();
  private int turn;
  private int slot = -1;
  private int step;
  private double nowS;

  public Simulation(Scenario scenario, Pace pace, Host host, long seed, long episode) {
    this.scenario = scenario;
    this.pace = pace;
    this.host = host;
    SplittableRandom streams = streamsOf(seed, episode);
    world = worldOf(scenario, seed, episode, streams);
    workload = Workload.of(scenario, new TaskMaker(world, streams.split(), streams.split()));
    hostSeed = streams.nextLong();
    links = new Links(world, streams.nextLong(), streams.nextLong());
    offloading = new Offloading(world, links, host);
    host.start(this);
    openSlot(scenario.slots - 1);
  }

  private static SplittableRandom streamsOf(long seed, long episode) {
    return new SplittableRandom(new SplittableRandom(seed).nextLong() + episode);
  }

  /** Studies evaluate on the first episodes of low seeds, so only those get held-out traffic. */
  private static World worldOf(
      Scenario scenario, long seed, long episode, SplittableRandom streams) {
    boolean heldOut =
        episode == 0 && seed < Long.parseLong(scenario.settings.text("first_training_seed"));
    return new World(scenario, heldOut, streams.split(), streams.split());
  }

  /** The task vehicles that are on the road at a slot's start, on average in a first episode. */
  public static double meanOnRoad(Scenario scenario, long seed) {
    Mobility traffic = worldOf(scenario, seed, 0, streamsOf(seed, 0)).mobility;
    Place place = new Place();
    long seen = 0;
    for (int vehicle = 0; vehicle < scenario.taskVehicles; vehicle++) {
      for (int slot = 0; slot < scenario.slots; slot++) {
        traffic.locate(vehicle, scenario.slotStartS(slot), place);
        seen += place.onRoad ? 1 : 0;
      }
    }
    return (double) seen / scenario.slots;
  }

  public int slot() {
    return slot;
  }

  public int step() {
    return step;
  }

  public double nowS() {
    return nowS;
  }

  /**
   * Whether the last slot has passed. {@link #waiting} then shows the tasks that one more slot
   * would have brought, so that a learner can bootstrap; they are never placed or counted.
   */
  public boolean over() {
    return slot == scenario.slots;
  }

  /** The tasks to decide in this step, in service order. */
  public List<Task> waiting() {
    return pace.perTask ? tasks.subList(turn, Math.min(turn + 1, tasks.size())) : tasks;
  }

  public void place(Task task, int[] servers, double[] shares) {
    task.step = step;
    turn++;
    offloading.place(task, servers, shares);
  }

  /** Lets an orchestrator place tasks, until the episode is over or many outcomes have piled up. */
  public void playOut(Orchestrator orchestrator) {
    while (!over() && offloading.outcomes.size() < OUTCOMES_PER_PLAY) {
      for (Task task : waiting()) {
        task.step = step;
        turn++;
        offloading.place(task, orchestrator);
      }
      advance();
    }
  }

  /** Moves on to the next decision, once the waiting tasks are placed. */
  public void advance() {
    step++;
    if (turn == tasks.size()) {
      if (later.isEmpty() || later.get(0).createdS > nowS) {
        offloading.launch(nowS);
      }
      if (later.isEmpty()) {
        openSlot(scenario.slots);
      } else {
        awaitFirstOf(later);
      }
    }
  }

  /** Lets the tasks in flight end, once the episode is {@link #over}. */
  public void runToEnd() {
    host.runToEnd();
  }

  private void await(List<Task> waiting) {
    tasks = waiting;
    turn = 0;
    for (Task task : tasks) {
      links.measure(task);
    }
    if (pace.deadlineFirst) {
      tasks.sort(Comparator.comparingDouble(task -> task.deadlineS));
    }
  }

  /** Takes the tasks that arrive first, with at most one from each vehicle. */
  private void awaitFirstOf(List<Task> arriving) {
    BitSet seen = new BitSet();
    int count = 0;
    for (Task task : arriving) {
      if (task.createdS > arriving.get(0).createdS || seen.get(task.vehicle)) {
        break;
      }
      seen.set(task.vehicle);
      count++;
    }
    later = arriving.subList(count, arriving.size());
    if (arriving.get(0).createdS > nowS && !over()) {
      nowS = arriving.get(0).createdS;
      host.runUntil(nowS);
      world.moveTo(nowS);
    }
    await(new ArrayList<>(arriving.subList(0, count)));
  }

  /** At the pace of one task a step, slots with no task are passed over, up to {@code last}. */
  private void openSlot(int last) {
    do {
      slot++;
      nowS = scenario.slotStartS(slot);
      host.runUntil(nowS);
      tasks = workload.in(slot);
      world.startSlot(nowS, tasks);
    } while (pace.perTask && tasks.isEmpty() && slot < last);
    if (workload.together() || tasks.isEmpty()) {
      await(tasks);
    } else {
      awaitFirstOf(tasks);
    }
  }
}
