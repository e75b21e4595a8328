package offramp.gateway;

import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import offramp.model.Simulation;
import offramp.model.workload.Control;
import offramp.model.workload.Task;

/** Reads what Python asks for: the episodes to start, and where and how to run each task. */
final class OrderReader {
  private final int rows;
  private final int parts;
  private final ByteBuffer restart;
  private final LongBuffer seed;
  private final LongBuffer episode;
  private final IntBuffer server;
  private final DoubleBuffer share;
  private final DoubleBuffer priority;
  private final ByteBuffer controlled;
  /** By the ordinal of their {@link Control}. */
  private final DoubleBuffer[] controls;

  OrderReader(SharedArrays arrays) {
    rows = arrays.size("rows");
    parts = arrays.size("parts");
    restart = arrays.flags("orders.restart");
    seed = arrays.longs("orders.seed");
    episode = arrays.longs("orders.episode");
    server = arrays.ints("orders.server");
    share = arrays.doubles("orders.share");
    priority = arrays.doubles("orders.priority");
    controlled = arrays.flags("orders.controlled");
    controls = Arrays.stream(Control.values())
                   .map(control -> arrays.doubles("orders." + control.key()))
                   .toArray(DoubleBuffer[] ::new);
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
    boolean setsControls = controlled.get(env) != 0;
    for (Task task : tasks) {
      int row = env * rows + Batch.rowOf(task, rows);
      if (setsControls) {
        task.controls = controlsAt(row);
      }
      for (int part = 0; part < parts; part++) {
        servers[part] = server.get(row * parts + part);
        shares[part] = share.get(row * parts + part);
      }
      simulation.place(task, servers, shares);
    }
  }

  private double[] controlsAt(int row) {
    double[] values = new double[controls.length];
    for (int control = 0; control < values.length; control++) {
      values[control] = controls[control].get(row);
    }
    return values;
  }
}
