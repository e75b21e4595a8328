package offramp.gateway;

import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.util.List;
import offramp.model.Part;
import offramp.model.Server;
import offramp.model.Simulation;
import offramp.model.Task;
import offramp.model.Tier;

/** Writes the tasks that have ended, in one list for the whole batch. */
final class OutcomeWriter {
  private static final int TIERS = Tier.values().length;

  private final IntBuffer env;
  private final IntBuffer step;
  private final IntBuffer task;
  private final IntBuffer vehicle;
  private final IntBuffer application;
  private final IntBuffer status;
  private final DoubleBuffer createdS;
  private final DoubleBuffer finishedS;
  private final DoubleBuffer deadlineS;
  private final DoubleBuffer qoe;
  private final DoubleBuffer energyJ;
  private final IntBuffer server;
  private final FloatBuffer tierShare;

  OutcomeWriter(SharedArrays arrays) {
    env = arrays.ints("outcomes.env");
    step = arrays.ints("outcomes.step");
    task = arrays.ints("outcomes.task");
    vehicle = arrays.ints("outcomes.vehicle");
    application = arrays.ints("outcomes.application");
    status = arrays.ints("outcomes.status");
    createdS = arrays.doubles("outcomes.created_s");
    finishedS = arrays.doubles("outcomes.finished_s");
    deadlineS = arrays.doubles("outcomes.deadline_s");
    qoe = arrays.doubles("outcomes.qoe");
    energyJ = arrays.doubles("outcomes.energy_j");
    server = arrays.ints("outcomes.server");
    tierShare = arrays.floats("outcomes.tier_share");
  }

  /** Moves as many outcomes as fit out of the simulations, and returns how many there were. */
  int drain(Simulation[] simulations) {
    int waiting = 0;
    for (int index = 0; index < simulations.length; index++) {
      List<Task> ended = simulations[index].offloading.outcomes;
      int fitting = Math.max(0, Math.min(ended.size(), task.limit() - waiting));
      for (int next = 0; next < fitting; next++) {
        write(waiting + next, index, ended.get(next), simulations[index].scenario.scored);
      }
      waiting += ended.size();
      ended.subList(0, fitting).clear();
    }
    return waiting;
  }

  private void write(int at, int simulation, Task ended, boolean scored) {
    env.put(at, simulation);
    step.put(at, ended.step);
    task.put(at, ended.id);
    vehicle.put(at, ended.vehicle);
    application.put(at, ended.application);
    status.put(at, ended.status.ordinal());
    createdS.put(at, ended.createdS);
    finishedS.put(at, ended.finishedS);
    deadlineS.put(at, ended.deadlineS);
    qoe.put(at, scored ? ended.qoe() : Double.NaN);
    energyJ.put(at, scored ? ended.energyJ : Double.NaN);
    for (int tier = 0; tier < TIERS; tier++) {
      tierShare.put(at * TIERS + tier, 0);
    }
    for (Part part : ended.parts) {
      int cell = at * TIERS + part.tier.ordinal();
      tierShare.put(cell, tierShare.get(cell) + (float) part.share);
    }
    Server main = ended.largestPart().server;
    server.put(at, main == null ? -1 : main.id);
  }
}
