package offramp.model;

import java.util.ArrayList;
import java.util.List;
import offramp.model.compute.Server;
import offramp.model.compute.Vm;
import offramp.model.radio.Channel;
import offramp.model.radio.Fibre;
import offramp.model.radio.Links;
import offramp.model.workload.Control;
import offramp.model.workload.Part;
import offramp.model.workload.Task;

/** A task's life from its placement to its outcome. Subclasses say how processors take it in. */
public abstract class Offloading {
  private static final int TIERS = Tier.values().length;
  private static final double[] WHOLE = {1};
  private static final int[] NOBODY = {-1};
  /** In place of a server id. Python's {@code DECLINE} has the same value. */
  private static final int DECLINE = -2;

  /** Tasks that have ended. Whoever reads them empties the list. */
  public final List<Task> outcomes = new ArrayList<>();
  /** Parts by tier, over the episode so far. */
  public final int[] completed = new int[TIERS];
  public final int[] failed = new int[TIERS];
  public final int[] uploading = new int[TIERS];

  final World world;
  final Scenario scenario;
  final Links links;
  final Host host;
  private int inFlight;

  Offloading(World world, Links links, Host host) {
    this.world = world;
    this.links = links;
    this.host = host;
    scenario = world.scenario;
  }

  /** Takes a task whose servers can all be reached. */
  abstract void accept(Task task);

  /** Called after the last decision of an instant. */
  abstract void launch(double nowS);

  /** The part has reached the end of its radio or backhaul stage. */
  abstract void moved(Part part, double nowS);

  /** The part leaves its VM; returns whether its result can still be delivered. */
  abstract Status release(Part part, double nowS);

  public int inFlight() {
    return inFlight;
  }

  /** Splits a task. Entries with no share are unused; server -1 is a vehicle that is not there. */
  void place(Task task, int[] servers, double[] shares) {
    if (declines(servers, shares)) {
      split(task, NOBODY, WHOLE);
      refuse(task, Status.DECLINED);
    } else if (split(task, servers, shares)) {
      accept(task);
    } else {
      refuse(task, Status.NO_LINK);
    }
  }

  private static boolean declines(int[] servers, double[] shares) {
    for (int index = 0; index < shares.length; index++) {
      if (servers[index] == DECLINE && shares[index] > 0) {
        return true;
      }
    }
    return false;
  }

  /** Places a whole task where an orchestrator wants it. */
  void place(Task task, Orchestrator orchestrator) {
    Tier tier = orchestrator.tier(task);
    Vehicle owner = world.vehicles[task.vehicle];
    Server server = tier == Tier.CLOUD ? world.cloud()
        : tier == Tier.EDGE            ? world.edgeFor(owner)
                                       : owner.server;
    if (server == null || server.vms.length == 0) {
      throw new IllegalArgumentException(
          "the orchestrator chose an illegal target: the scenario has no " + tier + " server");
    }
    if (tier != Tier.LOCAL && (orchestrator.waitsForUpload() || owner.rsu == null)) {
      task.awaited = orchestrator;
    } else if (pick(task, orchestrator, tier)) {
      server = task.pickedVm.server;
    } else {
      split(task, new int[] {server.id}, WHOLE);
      refuse(task, Status.VM_FULL);
      return;
    }
    place(task, new int[] {server.id}, WHOLE);
  }

  /** Whether the orchestrator finds a VM for the task. */
  final boolean pick(Task task, Orchestrator orchestrator, Tier tier) {
    Vm vm = orchestrator.vm(task);
    if (vm != null && vm.server.tier != (tier == Tier.LOCAL ? Tier.VEHICLE : tier)) {
      throw new IllegalArgumentException(
          "the orchestrator chose an illegal target: a VM outside the " + tier + " tier");
    }
    task.pickedVm = vm;
    return vm != null;
  }

  /** Makes the task's parts, and returns whether all can reach their servers. */
  private boolean split(Task task, int[] servers, double[] shares) {
    Vehicle owner = world.vehicles[task.vehicle];
    int used = 0;
    for (double share : shares) {
      used += share > 0 ? 1 : 0;
    }
    task.parts = new Part[used];
    boolean reachable = true;
    for (int index = 0; index < shares.length; index++) {
      if (shares[index] > 0) {
        Server server = servers[index] < 0 ? null : world.servers.get(servers[index]);
        Tier tier = server == null   ? Tier.VEHICLE
            : server == owner.server ? Tier.LOCAL
                                     : server.tier;
        Part part = new Part(task, index, shares[index], tier, server, scenario);
        task.parts[task.openParts++] = part;
        reachable &= route(part, owner);
      }
    }
    inFlight++;
    return reachable;
  }

  private boolean route(Part part, Vehicle owner) {
    part.offRoadS = owner.leavesS;
    if (part.tier == Tier.LOCAL) {
      return true;
    }
    if (part.tier != Tier.VEHICLE) {
      part.radio = owner.rsu;
      part.soloRateBps = links.v2iRateBps(owner, part.task);
    } else if (part.server != null
        && links.canHelp(owner, part.server.vehicle, part.task.deadlineS)) {
      part.radio = part.server;
      part.soloRateBps = links.v2vRateBps(owner, part.server.vehicle, part.task);
      part.offRoadS = Math.min(part.offRoadS, part.server.vehicle.leavesS);
    }
    return part.soloRateBps > 0 && !tooFaint(part);
  }

  /** A power can be set so low that the upload would outlast the clock. */
  private static boolean tooFaint(Part part) {
    return part.task.control(Control.POWER) < 1
        && part.share * part.task.inputBits > part.soloRateBps * Clock.SPAN_S;
  }

  /** Fails a task at its decision. It uses nothing. */
  final void refuse(Task task, Status cause) {
    for (Part part : task.parts) {
      end(part, cause, task.createdS);
    }
  }

  final void book(Part part) {
    part.server.picks++;
    part.server.parts.add(part);
    if (part.tier == Tier.VEHICLE && scenario.collaboration != null
        && scenario.collaboration.exclusive()) {
      part.server.vehicle.engaged = true;
    }
  }

  private Fibre fibre(Part part) {
    return part.tier == Tier.CLOUD ? scenario.wan : scenario.man;
  }

  /** Three-tier Eq. 3, 5 and 8: fixes the times of a part's transfers, and so its arrival. */
  final void plan(Part part, double nowS) {
    if (part.radio == null) {
      return;
    }
    double bits = part.share * part.task.inputBits;
    Channel channel = part.tier == Tier.VEHICLE ? scenario.v2v : scenario.v2i;
    part.uploadS = bits / channel.rateBps(part.soloRateBps, part.radio.uploads);
    part.arrivalS = Clock.after(nowS, part.uploadS);
    planBackhaul(part);
    if (part.tier == Tier.CLOUD) {
      part.returnS = scenario.wan.delayS(part.share * part.task.outputBits);
    }
  }

  /** Adds the way from the RSU to the server to the part's arrival. */
  final void planBackhaul(Part part) {
    if (part.usesBackhaul()) {
      part.backhaulS = fibre(part).delayS(part.share * part.task.inputBits);
      part.arrivalS = Clock.after(part.arrivalS, part.backhaulS);
    }
  }

  /** The first term of three-tier Eq. 4, 7 and 9. */
  final void chargeUpload(Part part) {
    Vehicle owner = world.vehicles[part.task.vehicle];
    double energyJ = Links.powerW(owner, part.task) * part.uploadS;
    part.task.energyJ += energyJ;
    owner.spend(energyJ);
  }

  /** The fibre terms of three-tier Eq. 7 and 9. */
  final void chargeFibre(Part part, double timeS) {
    part.task.energyJ += fibre(part).powerW() * timeS;
  }

  static boolean hasEmptyBattery(Server server) {
    return server.vehicle != null && server.vehicle.battery == 0;
  }

  final void execute(Part part) {
    double energyJ = part.server.computeJ(part.lengthGi);
    part.task.energyJ += energyJ;
    if (part.server.vehicle != null) {
      part.server.vehicle.spend(energyJ);
    }
    part.stage = Part.Stage.COMPUTE;
    host.execute(part);
  }

  public final void transferred(Part part, double nowS) {
    if (part.stage == Part.Stage.RETURN) {
      deliver(part, Status.COMPLETED, nowS);
    } else {
      moved(part, nowS);
    }
  }

  public final void executed(Part part, double nowS) {
    part.server.parts.remove(part);
    Status status = release(part, nowS);
    if (part.tier == Tier.CLOUD) {
      part.stage = Part.Stage.RETURN;
      chargeFibre(part, part.returnS);
      host.transfer(part, Clock.after(nowS, part.returnS));
    } else {
      deliver(part, status, nowS);
    }
  }

  /** A result needs its vehicle on the road and, if it comes from the roadside, under any RSU. */
  private void deliver(Part part, Status status, double nowS) {
    boolean roadside = part.tier == Tier.CLOUD || part.tier == Tier.EDGE;
    if (nowS > part.offRoadS) {
      end(part, Status.OFF_ROAD, nowS);
    } else if (roadside && scenario.gaps && world.inGapAt(part.task.vehicle, nowS)) {
      end(part, Status.HANDOVER, nowS);
    } else {
      end(part, status, nowS);
    }
  }

  /** Partial Eq. 13: a task ends with its last part. The first part to fail gives the cause. */
  final void end(Part part, Status status, double nowS) {
    Task task = part.task;
    if (status != Status.DECLINED) {
      (status == Status.COMPLETED ? completed : failed)[part.tier.ordinal()]++;
    }
    if (task.status == Status.COMPLETED) {
      task.status = status;
    }
    if (--task.openParts == 0) {
      task.finishedS = nowS;
      inFlight--;
      outcomes.add(task);
      host.ended(task);
    }
  }
}
