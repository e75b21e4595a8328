package offramp.model.workload;

import java.util.List;
import java.util.SplittableRandom;
import offramp.model.World;

/** Numbers an episode's tasks, and draws their sizes. */
public final class TaskMaker {
  /** The workload's stream, which also gives the times of arrival. */
  final SplittableRandom random;
  private final SplittableRandom agentRandom;
  private final World world;
  private int made;

  public TaskMaker(World world, SplittableRandom random, SplittableRandom agentRandom) {
    this.world = world;
    this.random = random;
    this.agentRandom = agentRandom;
  }

  /** Adds a task with the sizes of {@code kind}, unless its vehicle is off the road then. */
  void add(List<Task> tasks, int vehicle, TaskType kind, double timeS) {
    if (world.onRoadAt(vehicle, timeS)) {
      tasks.add(new Task(made++, vehicle, kind, timeS, random, agentRandom));
    }
  }
}
