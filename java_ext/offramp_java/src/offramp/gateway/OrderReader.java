package offramp.gateway;

import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import offramp.model.Simulation;
import offramp.model.workload.Task;

/** Reads what Python asks for: the episodes to start, and where to place each task. */
final class OrderReader {
  private final int rows;
  private final int parts;
  private final ByteBuffer restart;
  private final LongBuffer seed;
  private final LongBuffer episode;
  private final IntBuffer server;
  private final DoubleBuffer share;
  private final DoubleBuffer priority;

  OrderReader(SharedArrays arrays) {
    rows = arrays.size("rows");
    parts = arrays.size("parts");
    restart = arrays.flags("orders.restart");
    seed = arrays.longs("orders.seed");
    episode = arrays.longs("orders.episode");
    server = arrays.ints("orders.server");
    share = arrays.doubles("orders.share");
    priority = arrays.doubles("orders.priority");
  }

  boolean restarts(int env) {
    return restart.get(env) != 0;
  }

  long seed(int env) {
    return seed.get(env);
  }

  long episode(int env) {
    return episode.get(env);
  }

  /** Places the waiting tasks in their usual order or, if {@code ranked}, lowest priority first. */
  void place(int env, Simulation simulation, boolean ranked) {
    List<Task> tasks = simulation.waiting();
    if (ranked) {
      tasks = new ArrayList<>(tasks);
      tasks.sort(
          Comparator.comparingDouble(task -> priority.get(env * rows + Batch.rowOf(task, rows))));
    }
    int[] servers = new int[parts];
    double[] shares = new double[parts];
    for (Task task : tasks) {
      int first = (env * rows + Batch.rowOf(task, rows)) * parts;
      for (int part = 0; part < parts; part++) {
        servers[part] = server.get(first + part);
        shares[part] = share.get(first + part);
      }
      simulation.place(task, servers, shares);
    }
  }
}
