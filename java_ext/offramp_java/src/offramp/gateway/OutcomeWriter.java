package offramp.gateway;

import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import offramp.model.Scenario;
import offramp.model.Status;
import offramp.model.Tier;
import offramp.model.compute.Server;
import offramp.model.workload.Part;
import offramp.model.workload.Task;

/** Writes the outcomes of the model's tasks. */
class OutcomeWriter extends OutcomeList<Task> {
  private static final int TIERS = Tier.values().length;

  final Scenario scenario;
  private final DoubleBuffer energyJ;
  private final DoubleBuffer vehicleEnergyJ;
  private final DoubleBuffer serverEnergyJ;
  private final DoubleBuffer cost;
  private final IntBuffer server;
  private final FloatBuffer tierShare;

  OutcomeWriter(SharedArrays arrays, Scenario scenario) {
    super(arrays);
    this.scenario = scenario;
    energyJ = arrays.doubles("outcomes.energy_j");
    vehicleEnergyJ = arrays.doubles("outcomes.vehicle_energy_j");
    serverEnergyJ = arrays.doubles("outcomes.server_energy_j");
    cost = arrays.doubles("outcomes.cost");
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
    qoe.put(at, scenario.scored ? ended.qoe() : Double.NaN);
    energyJ.put(at, Math.max(0, ended.energyJ));
    vehicleEnergyJ.put(at, Math.max(0, ended.vehicleEnergyJ));
    serverEnergyJ.put(at, ended.serverEnergyJ());
    cost.put(at, scenario.objective == null ? Double.NaN : scenario.objective.cost(ended));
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
