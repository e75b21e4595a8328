package offramp.model;

import java.util.ArrayList;
import java.util.List;
import offramp.model.compute.Admission;
import offramp.model.compute.Server;
import offramp.model.compute.Vm;
import offramp.model.radio.Links;
import offramp.model.radio.Routes;
import offramp.model.radio.Transfers;
import offramp.model.workload.Part;
import offramp.model.workload.Task;

/**
 * A task's life from its placement to its outcome.
 *
 * <p>A part travels first, and its VM admits or rejects it on arrival, as in the three-tier paper.
 * A reserved processor is instead booked at the decision, upload included, as in the partial paper.
 */
public final class Offloading {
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
  public final Transfers transfers;

  private final World world;
  private final Host host;
  private final Routes routes;
  private final Admission admission;
  /** The parts that start after the last decision of this instant. */
  private final List<Part> decided = new ArrayList<>();
  private int inFlight;

  Offloading(World world, Links links, Host host) {
    this.world = world;
    this.host = host;
    routes = new Routes(world, links);
    admission = new Admission(routes);
    transfers = new Transfers(world.scenario, host, uploading);
  }

  public int inFlight() {
    return inFlight;
  }

  /** Splits a task. Entries with no share are unused; server -1 is a vehicle that is not there. */
  void place(Task task, int[] servers, double[] shares) {
    if (declines(servers, shares)) {
      split(task, NOBODY, WHOLE);
      refuse(task, Status.DECLINED);
      return;
    }
    Status verdict = split(task, servers, shares) ? judge(task) : Status.NO_LINK;
    if (verdict == Status.COMPLETED) {
      accept(task);
    } else {
      refuse(task, verdict);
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
  private static boolean pick(Task task, Orchestrator orchestrator, Tier tier) {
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
    task.xM = (float) owner.xM;
    task.yM = (float) owner.yM;
    task.rsu = owner.rsu;
    for (int index = 0; index < shares.length; index++) {
      if (shares[index] > 0) {
        Server server =
            servers[index] < 0 ? null : world.computingFor(world.servers.get(servers[index]));
        Part part = new Part(task, index, shares[index], owner, server);
        task.parts[task.openParts++] = part;
        if (!routes.open(part)) {
          blame(part);
        }
      }
    }
    inFlight++;
    return task.failedPart == null;
  }

  /** The first part to fail gives the cause. */
  private static void blame(Part part) {
    if (part.task.failedPart == null) {
      part.task.failedPart = part;
    }
  }

  /** The first reason for which a part is turned down at its decision, if there is one. */
  private Status judge(Task task) {
    for (Part part : task.parts) {
      Status verdict = judge(part);
      if (verdict != Status.COMPLETED) {
        blame(part);
        return verdict;
      }
    }
    return Status.COMPLETED;
  }

  private Status judge(Part part) {
    if (Admission.tooSlow(part)) {
      return Status.DEADLINE;
    }
    if (!part.server.reserved) {
      return Status.COMPLETED;
    }
    transfers.foresee(part, part.task.createdS);
    return admission.ofBooking(part);
  }

  /** Fails a task at its decision. It uses nothing. */
  private void refuse(Task task, Status cause) {
    for (Part part : task.parts) {
      end(part, cause, task.createdS);
    }
  }

  private void accept(Task task) {
    for (Part part : task.parts) {
      world.assign(part);
      if (part.server.reserved) {
        part.vm = part.server.takeTurn(task);
        transfers.chargeForeseen(part);
        execute(part, task.createdS);
      } else {
        transfers.announce(part);
        decided.add(part);
      }
    }
    if (world.scenario.drops) {
      double deadlineS = world.scenario.onGrid(task.createdS + task.deadlineS);
      task.expiresS = Math.max(deadlineS, Clock.after(task.createdS, 0));
      host.expire(task);
    }
  }

  /** Called after the last decision of an instant. */
  public void launch(double nowS) {
    for (Part part : decided) {
      if (part.stage == Part.Stage.WAITING) {
        start(part, nowS);
      }
    }
    decided.clear();
  }

  /** Sets a waiting part on its way, at its decision or at any later time. */
  private void start(Part part, double nowS) {
    if (part.receiver == null) {
      part.arrivalS = nowS;
      admit(part, nowS);
    } else {
      transfers.upload(part, nowS);
    }
  }

  public void transferred(Part part, double nowS) {
    part.dueS = Clock.NEVER;
    if (part.stage == Part.Stage.RADIO) {
      uploaded(part, nowS);
    } else if (part.stage == Part.Stage.BACKHAUL) {
      admit(part, nowS);
    } else {
      end(part, routes.atDelivery(part, nowS), nowS);
    }
  }

  private void uploaded(Part part, double nowS) {
    transfers.leaveRadio(part, nowS);
    Status status = routes.afterUpload(part, nowS);
    if (status != Status.COMPLETED) {
      drop(part, status, nowS);
    } else if (part.task.awaited != null && !redirect(part, nowS)) {
      drop(part, Status.VM_FULL, nowS);
    } else if (part.usesBackhaul()) {
      transfers.forward(part);
    } else {
      admit(part, nowS);
    }
  }

  /** Sends an uploaded part on to the VM that its orchestrator picks now, if it finds one. */
  private boolean redirect(Part part, double nowS) {
    if (!pick(part.task, part.task.awaited, part.tier)) {
      return false;
    }
    part.server.parts.remove(part);
    part.server = part.task.pickedVm.server;
    part.server.parts.add(part);
    transfers.planFibre(part, nowS);
    return true;
  }

  private void admit(Part part, double nowS) {
    part.vm = part.server.takeTurn(part.task);
    Status verdict = admission.onArrival(part);
    if (verdict == Status.COMPLETED) {
      execute(part, nowS);
    } else {
      drop(part, verdict, nowS);
    }
  }

  private void execute(Part part, double nowS) {
    Energy.chargeComputing(part, part.lengthGi);
    part.stage = Part.Stage.COMPUTE;
    part.vm.take(part, nowS);
    host.execute(part);
  }

  public void executed(Part part, double nowS) {
    part.executedS = nowS;
    part.vm.release(part);
    part.server.parts.remove(part);
    if (part.tier == Tier.CLOUD) {
      transfers.sendResult(part, nowS);
    } else {
      end(part, routes.atDelivery(part, nowS), nowS);
    }
  }

  /** Drops a task at its deadline, unless only rounding keeps it from ending on time. */
  public void expired(Task task, double nowS) {
    double lastS = Clock.snap(task.createdS + task.deadlineS + Clock.SLACK_S * 0.9);
    boolean ending = nowS < lastS;
    for (Part part : task.parts) {
      ending &= mayEndBy(part, nowS, lastS);
    }
    if (!ending) {
      cancel(task, Status.DEADLINE, nowS);
    } else if (task.openParts > 0) {
      task.expiresS = lastS;
      host.expire(task);
    }
  }

  private boolean mayEndBy(Part part, double nowS, double lastS) {
    return switch (part.stage) {
      case ENDED -> true;
      case RETURN -> part.dueS <= lastS;
      case COMPUTE -> host.remainingGi(part) <= (lastS - nowS) * part.server.gips;
      case WAITING, RADIO, BACKHAUL -> false;
    };
  }

  /**
   * Takes a placed task's unfinished parts from wherever they are, and fails it. It pays for what
   * it used. The host must have run up to {@code nowS}. A task that has ended stays as it is.
   */
  public void cancel(Task task, Status cause, double nowS) {
    for (Part part : task.parts) {
      if (part.stage != Part.Stage.ENDED) {
        transfers.cancel(part, nowS);
        if (part.stage == Part.Stage.COMPUTE) {
          Energy.chargeComputing(part, -part.vm.processor.remove(part, nowS));
          part.vm.release(part);
          host.cancel(part);
        }
        drop(part, cause, nowS);
      }
    }
  }

  private void drop(Part part, Status cause, double nowS) {
    part.server.parts.remove(part);
    end(part, cause, nowS);
  }

  /** Partial Eq. 13: a task ends with its last part. */
  private void end(Part part, Status status, double nowS) {
    Task task = part.task;
    part.stage = Part.Stage.ENDED;
    part.endS = nowS;
    if (status != Status.DECLINED) {
      (status == Status.COMPLETED ? completed : failed)[part.tier.ordinal()]++;
    }
    if (task.status == Status.COMPLETED && status != Status.COMPLETED) {
      task.status = status;
      blame(part);
    }
    if (--task.openParts == 0) {
      task.finishedS = nowS;
      inFlight--;
      outcomes.add(task);
      host.ended(task);
    }
  }
}
