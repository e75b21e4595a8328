package offramp.model.radio;

import offramp.model.Clock;
import offramp.model.Status;
import offramp.model.Tier;
import offramp.model.Vehicle;
import offramp.model.World;
import offramp.model.workload.Control;
import offramp.model.workload.Part;

/**
 * What movement does to a part: whether its route exists, and whether it still does at each later
 * stage. {@code COMPLETED} means that the part may go on.
 */
public final class Routes {
  private final World world;
  private final Links links;

  public Routes(World world, Links links) {
    this.world = world;
    this.links = links;
  }

  /** Finds the part's receiver and rate, and returns whether it can reach its server. */
  public boolean open(Part part) {
    Vehicle owner = part.owner;
    part.offRoadS = owner.leavesS;
    if (part.tier == Tier.LOCAL) {
      return true;
    }
    if (part.tier != Tier.VEHICLE) {
      part.receiver = owner.rsu;
      part.signalW = Links.powerW(owner, part.task) * part.task.v2iGain;
      part.soloRateBps = links.v2iRateBps(owner, part.task);
    } else if (part.server != null
        && links.canHelp(owner, part.server.vehicle, part.task.deadlineS)) {
      part.receiver = part.server;
      part.signalW = links.v2vSignalW(owner, part.server.vehicle, part.task);
      part.soloRateBps = links.v2vRateBps(owner, part.signalW);
      part.offRoadS = Math.min(part.offRoadS, part.server.vehicle.leavesS);
    }
    return part.soloRateBps > 0 && !tooFaint(part);
  }

  /** A power can be set so low that the upload would outlast the clock. */
  private static boolean tooFaint(Part part) {
    return part.task.control(Control.POWER) < 1
        && part.inputBits() > part.soloRateBps * Clock.SPAN_S;
  }

  /** Partial Eq. 18 and 19: whether the link lasts that long, at the velocities of the decision. */
  public Status foreseen(Part part, double delayS) {
    return switch (part.tier) {
      case CLOUD, EDGE -> delayS > links.dwellS(part.owner) ? Status.HANDOVER : Status.COMPLETED;
      case VEHICLE ->
        delayS > links.contactS(part.owner, part.server.vehicle) ? Status.V2V_LOST
                                                                 : Status.COMPLETED;
      case LOCAL -> Status.COMPLETED;
    };
  }

  public Status afterUpload(Part part, double nowS) {
    if (nowS > part.offRoadS) {
      return Status.OFF_ROAD;
    }
    if (part.tier == Tier.VEHICLE) {
      return betweenVehicles(part, nowS);
    }
    return world.reachesAt(part.owner.id, part.receiver, nowS) ? Status.COMPLETED : Status.HANDOVER;
  }

  /**
   * A result needs its vehicle on the road. From the roadside it needs any RSU, and from a vehicle
   * that vehicle in range, unless a booking has foreseen it.
   */
  public Status atDelivery(Part part, double nowS) {
    if (nowS > part.offRoadS) {
      return Status.OFF_ROAD;
    }
    if (part.tier == Tier.VEHICLE && !part.server.reserved) {
      return betweenVehicles(part, nowS);
    }
    boolean roadside = part.tier == Tier.CLOUD || part.tier == Tier.EDGE;
    return roadside && world.inGapAt(part.owner.id, nowS) ? Status.HANDOVER : Status.COMPLETED;
  }

  private Status betweenVehicles(Part part, double nowS) {
    boolean linked = world.linkedAt(part.owner.id, part.server.vehicle.id, nowS);
    return linked ? Status.COMPLETED : Status.V2V_LOST;
  }
}
