package offramp.gateway;

import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import offramp.model.Status;
import offramp.model.Tier;
import offramp.model.compute.Server;
import offramp.model.workload.Part;
import offramp.model.workload.Task;

/** Writes the outcomes of the model's tasks. */
final class OutcomeWriter extends OutcomeList<Task> {
  private static final int TIERS = Tier.values().length;

  private final boolean scored;
  private final DoubleBuffer energyJ;
  private final IntBuffer server;
  private final FloatBuffer tierShare;

  OutcomeWriter(SharedArrays arrays, boolean scored) {
    super(arrays);
    this.scored = scored;
    energyJ = arrays.doubles("outcomes.energy_j");
    server = arrays.ints("outcomes.server");
    tierShare = arrays.floats("outcomes.tier_share");
  }

  @Override
  void write(int at, Task ended) {
    step.put(at, ended.step);
    task.put(at, ended.id);
    vehicle.put(at, ended.vehicle);
    application.put(at, ended.type);
    status.put(at, ended.status.ordinal());
    createdS.put(at, ended.createdS);
    finishedS.put(at, ended.finishedS);
    deadlineS.put(at, ended.deadlineS);
    qoe.put(at, scored ? ended.qoe() : Double.NaN);
    energyJ.put(at, scored ? ended.energyJ : Double.NaN);
    for (int tier = 0; tier < TIERS; tier++) {
      tierShare.put(at * TIERS + tier, 0);
    }
    if (ended.status != Status.DECLINED) {
      for (Part part : ended.parts) {
        int cell = at * TIERS + part.tier.ordinal();
        tierShare.put(cell, tierShare.get(cell) + (float) part.share);
      }
    }
    Server main = ended.largestPart().server;
    server.put(at, main == null ? -1 : main.id);
  }
}
