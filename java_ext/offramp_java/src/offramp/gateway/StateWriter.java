package offramp.gateway;

import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.IntBuffer;
import offramp.model.Offloading;
import offramp.model.Simulation;
import offramp.model.Vehicle;
import offramp.model.radio.Nearest;
import offramp.model.workload.Task;

/** Writes what one simulation shows at a decision. */
final class StateWriter {
  final JobWriter jobs;
  private final int rows;
  /** The task in each simulation's first row. */
  private final Task[] shown;
  private final TaskWriter tasks;
  private final CandidateWriter candidates;
  private final ServerWriter servers;
  private final RadioWriter radio;
  private final DoubleBuffer timeS;
  private final IntBuffer slot;
  private final IntBuffer step;
  private final ByteBuffer over;
  private final IntBuffer tierCompleted;
  private final IntBuffer tierFailed;
  private final IntBuffer tierUploading;

  StateWriter(SharedArrays arrays) {
    rows = arrays.size("rows");
    shown = new Task[arrays.size("envs")];
    tasks = new TaskWriter(arrays);
    candidates = new CandidateWriter(arrays);
    servers = new ServerWriter(arrays);
    radio = new RadioWriter(arrays);
    jobs = new JobWriter(arrays);
    timeS = arrays.doubles("state.time_s");
    slot = arrays.ints("state.slot");
    step = arrays.ints("state.step");
    over = arrays.flags("state.over");
    tierCompleted = arrays.ints("state.tier_completed");
    tierFailed = arrays.ints("state.tier_failed");
    tierUploading = arrays.ints("state.tier_uploading");
  }

  void write(int env, Simulation simulation) {
    if (onlyPlacedOneTask(env, simulation)) {
      servers.writeThoseOf(shown[env], env, simulation);
    } else {
      servers.write(env, simulation);
    }
    timeS.put(env, simulation.nowS());
    slot.put(env, simulation.slot());
    step.put(env, simulation.step());
    over.put(env, (byte) (simulation.over() ? 1 : 0));
    Offloading offloading = simulation.offloading;
    int tiers = offloading.completed.length;
    for (int tier = 0; tier < tiers; tier++) {
      tierCompleted.put(env * tiers + tier, offloading.completed[tier]);
      tierFailed.put(env * tiers + tier, offloading.failed[tier]);
      tierUploading.put(env * tiers + tier, offloading.uploading[tier]);
    }
    radio.write(env, simulation);
    jobs.note(env, simulation);
    writeRows(env, simulation);
  }

  /** Whether the placing of the task that the file shows is all that has happened since. */
  private boolean onlyPlacedOneTask(int env, Simulation simulation) {
    return rows == 1 && simulation.step() == step.get(env) + 1 && simulation.slot() == slot.get(env)
        && simulation.nowS() == timeS.get(env);
  }

  private void writeRows(int env, Simulation simulation) {
    Task[] byRow = new Task[rows];
    for (Task task : simulation.waiting()) {
      byRow[Batch.rowOf(task, rows)] = task;
    }
    shown[env] = byRow[0];
    Nearest edges = candidates.newEdgeList();
    Nearest helpers = candidates.newHelperList();
    for (int row = 0; row < rows; row++) {
      Task task = byRow[row];
      Vehicle owner = simulation.world.vehicles[task == null ? row : task.vehicle];
      tasks.write(env * rows + row, owner, task, simulation);
      radio.writeRow(env * rows + row, owner, task, simulation);
      candidates.writeEdges(env * rows + row, owner, simulation, edges);
      candidates.writeHelpers(env * rows + row, owner, task, simulation, helpers);
    }
  }
}
