package offramp.model;

import offramp.model.compute.ReservedProcessor;
import offramp.model.compute.Vm;
import offramp.model.radio.Links;
import offramp.model.workload.Part;
import offramp.model.workload.Task;

/** The partial paper's rules: a split books its processors when it is decided, or fails there. */
final class ReservedOffloading extends Offloading {
  ReservedOffloading(World world, Links links, Host host) {
    super(world, links, host);
  }

  @Override
  void accept(Task task) {
    for (Part part : task.parts) {
      plan(part, task.createdS);
      Status verdict = verdict(part);
      if (verdict != Status.COMPLETED) {
        refuse(task, verdict);
        return;
      }
    }
    for (Part part : task.parts) {
      book(part);
      double finishS = finishS(part);
      part.vm = part.server.takeTurn(task);
      part.vm.reserve(part, finishS);
      chargeUpload(part);
      chargeFibre(part, part.backhaulS);
      execute(part);
    }
  }

  private static double finishS(Part part) {
    Vm vm = part.server.nextVm(part.task);
    return ReservedProcessor.finishS(
        vm.reservations.nextFreeS(), part.arrivalS, part.lengthGi, vm.gips);
  }

  /** Partial Eq. 17, 18 and 19. */
  private Status verdict(Part part) {
    Vehicle owner = world.vehicles[part.task.vehicle];
    double delayS = finishS(part) + part.returnS - part.task.createdS - Clock.SLACK_S;
    if (hasEmptyBattery(part.server)) {
      return Status.BATTERY_EMPTY;
    }
    if (delayS > part.task.deadlineS) {
      return Status.DEADLINE;
    }
    return switch (part.tier) {
      case CLOUD, EDGE -> delayS > links.dwellS(owner) ? Status.HANDOVER : Status.COMPLETED;
      case VEHICLE ->
        delayS > links.contactS(owner, part.server.vehicle) ? Status.V2V_LOST : Status.COMPLETED;
      case LOCAL -> Status.COMPLETED;
    };
  }

  @Override
  void launch(double nowS) {}

  @Override
  void moved(Part part, double nowS) {
    throw new IllegalStateException("a reservation includes its upload");
  }

  @Override
  Status release(Part part, double nowS) {
    return Status.COMPLETED;
  }
}
