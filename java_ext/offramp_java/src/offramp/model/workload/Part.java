package offramp.model.workload;

import offramp.model.Clock;
import offramp.model.Host;
import offramp.model.Tier;
import offramp.model.Vehicle;
import offramp.model.compute.Server;
import offramp.model.compute.Vm;
import offramp.model.radio.Upload;

/** A share of a task, on its way to one server or running there. */
public final class Part {
  /** The stages of a part's journey. It skips those that its route does not have. */
  public enum Stage { WAITING, RADIO, BACKHAUL, COMPUTE, RETURN, ENDED }

  public final Task task;
  /** Unique in an episode. Transfers that end in the same instant are handled in this order. */
  public final int id;
  public final double share;
  /** The vehicle that made the task. */
  public final Vehicle owner;
  public final Tier tier;
  /** Null when the vehicle tier was chosen with nobody in range, or the task was declined. */
  public Server server;
  /** The fraction of its core's speed at which it runs. */
  public final double frequency;
  /**
   * The work that would take as long at full speed, which is all that a processor needs to know.
   */
  public final double lengthGi;
  /** Its weight on a shared processor. */
  public final double weight;
  public final double vmSharePct;
  public Stage stage = Stage.WAITING;

  /** The server whose radio receives it; null for a local part. */
  public Server receiver;
  /** The power that arrives there. */
  public double signalW;
  public double soloRateBps;
  /** Its progress on a radio where rates change, until its upload ends. */
  public Upload upload;
  /** When its task's vehicle, or the one that computes it, leaves the road. */
  public double offRoadS;

  /** When the transfer that it is in ends: see {@link Host#transfer}. */
  public double dueS = Clock.NEVER;
  /** When its upload begins. */
  public double sendS = Clock.NEVER;
  /** 0 until its upload has a rate. */
  public double uploadEndS;
  /** When it reaches its server; the time of the decision until its upload has a rate. */
  public double arrivalS;
  /** How long each of its transfers takes. */
  public double uploadS;
  public double backhaulS;
  public double returnS;
  /** What was left of its upload when it was cancelled. */
  public double unsentBits;

  /** Where it is among its server's parts. */
  public int rosterPlace;
  public Vm vm;
  /** On a shared processor, the service of an equal share at which this part ends. */
  public double markGi;
  /** Its speed there, as a multiple of an equal share's. */
  public double pace;
  /** How many parts had joined that processor before it. */
  public int joined;
  /** On any other, when it gets its core. */
  public double startS;
  /** In a queue, the time by which it is ranked. */
  public double rankS;
  /** When its computation ended, and when the part itself did, in whatever way. */
  public double executedS = Clock.NEVER;
  public double endS = Clock.NEVER;

  public Part(Task task, int index, double share, Vehicle owner, Server server) {
    this.task = task;
    this.id = task.id * Task.MAX_PARTS + index;
    this.share = share;
    this.owner = owner;
    this.server = server;
    tier = server == null ? Tier.VEHICLE : server == owner.server ? Tier.LOCAL : server.tier;
    frequency = tier == Tier.LOCAL ? task.control(Control.FREQUENCY) : 1;
    lengthGi = share * task.lengthGi / frequency;
    weight = tier == Tier.LOCAL ? 1 : task.weight(Control.COMPUTE);
    vmSharePct = share * task.kind.vmSharePct()[tier.ordinal()];
    arrivalS = task.createdS;
  }

  /** Its place in the decision's list of servers and shares. */
  public int index() {
    return id % Task.MAX_PARTS;
  }

  public double inputBits() {
    return share * task.inputBits;
  }

  public double outputBits() {
    return share * task.outputBits;
  }

  public boolean usesRsu() {
    return receiver != null && tier != Tier.VEHICLE;
  }

  public boolean usesBackhaul() {
    return receiver != null && receiver != server;
  }
}
