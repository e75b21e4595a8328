package offramp.model.workload;

import offramp.model.Scenario;
import offramp.model.Tier;
import offramp.model.compute.EqualSharing;
import offramp.model.compute.Server;
import offramp.model.compute.Vm;

/** A share of a task, on its way to one server or running there. */
public final class Part {
  /** The stages of a part's journey. It skips those that its route does not have. */
  public enum Stage { RADIO, BACKHAUL, COMPUTE, RETURN }

  public final Task task;
  /** Unique in an episode. Transfers that end in the same instant are handled in this order. */
  public final int id;
  public final double share;
  public final Tier tier;
  /** Null when the vehicle tier was chosen with nobody in range, or the task was declined. */
  public Server server;
  public final double lengthGi;
  public final double vmSharePct;

  public Stage stage = Stage.RADIO;
  public Vm vm;
  /** When it reaches its server; the time of the decision until its upload has a rate. */
  public double arrivalS;
  public double uploadS;
  public double backhaulS;
  public double returnS;
  /** The server whose radio receives it; null for a local part. */
  public Server radio;
  public double soloRateBps;
  /** On a shared VM, its mark: see {@link EqualSharing}. */
  public double markGi;
  /** When its task's vehicle, or the one that computes it, leaves the road. */
  public double offRoadS;

  public Part(Task task, int index, double share, Tier tier, Server server, Scenario scenario) {
    this.task = task;
    this.id = task.id * Task.MAX_PARTS + index;
    this.share = share;
    this.tier = tier;
    this.server = server;
    lengthGi = share * task.lengthGi;
    vmSharePct = share * scenario.taskTypes.get(task.type).vmSharePct()[tier.ordinal()];
    arrivalS = task.createdS;
  }

  public boolean usesBackhaul() {
    return radio != null && radio != server;
  }
}
