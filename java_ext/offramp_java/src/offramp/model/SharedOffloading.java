package offramp.model;

import java.util.ArrayList;
import java.util.List;
import offramp.model.radio.Links;
import offramp.model.workload.Part;
import offramp.model.workload.Task;

/** The three-tier paper's rules: parts travel first, and a VM admits or rejects them on arrival. */
final class SharedOffloading extends Offloading {
  private final List<Part> decided = new ArrayList<>();

  SharedOffloading(World world, Links links, Host host) {
    super(world, links, host);
  }

  @Override
  void accept(Task task) {
    for (Part part : task.parts) {
      book(part);
      countUpload(part, 1);
      decided.add(part);
    }
  }

  private void countUpload(Part part, int change) {
    if (part.radio != null) {
      part.radio.uploads += change;
      uploading[part.tier.ordinal()] += change;
    }
  }

  @Override
  void launch(double nowS) {
    for (Part part : decided) {
      if (part.radio == null) {
        admit(part, nowS);
      } else {
        plan(part, nowS);
        chargeUpload(part);
        host.transfer(part, Clock.after(nowS, part.uploadS));
      }
    }
    decided.clear();
  }

  @Override
  void moved(Part part, double nowS) {
    if (part.stage == Part.Stage.BACKHAUL) {
      admit(part, nowS);
      return;
    }
    countUpload(part, -1);
    if (nowS > part.offRoadS) {
      drop(part, Status.OFF_ROAD, nowS);
    } else if (v2vLost(part, nowS)) {
      drop(part, Status.V2V_LOST, nowS);
    } else if (part.tier != Tier.VEHICLE && !world.reachesAt(part.task.vehicle, part.radio, nowS)) {
      drop(part, Status.HANDOVER, nowS);
    } else if (part.task.awaited != null && !redirect(part, nowS)) {
      drop(part, Status.VM_FULL, nowS);
    } else if (part.usesBackhaul()) {
      part.stage = Part.Stage.BACKHAUL;
      chargeFibre(part, part.backhaulS);
      host.transfer(part, part.arrivalS);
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
    part.arrivalS = nowS;
    planBackhaul(part);
    return true;
  }

  private boolean v2vLost(Part part, double nowS) {
    return part.tier == Tier.VEHICLE
        && !world.linkedAt(part.task.vehicle, part.server.vehicle.id, nowS);
  }

  private void admit(Part part, double nowS) {
    part.vm = part.server.takeTurn(part.task);
    if (hasEmptyBattery(part.server)) {
      drop(part, Status.BATTERY_EMPTY, nowS);
    } else if (part.vm.admit(part, nowS)) {
      execute(part);
    } else {
      drop(part, Status.VM_FULL, nowS);
    }
  }

  private void drop(Part part, Status cause, double nowS) {
    part.server.parts.remove(part);
    end(part, cause, nowS);
  }

  @Override
  Status release(Part part, double nowS) {
    part.vm.release(part, nowS);
    return v2vLost(part, nowS) ? Status.V2V_LOST : Status.COMPLETED;
  }
}
