package offramp.model.compute;

import offramp.model.Clock;
import offramp.model.Status;
import offramp.model.radio.Routes;
import offramp.model.workload.Part;

/** Whether a server takes a part: {@code COMPLETED} if so, or else why the part fails. */
public record Admission(Routes routes) {
  private static boolean hasEmptyBattery(Server server) {
    return server.vehicle != null && server.vehicle.battery == 0;
  }

  /** A frequency can be set so low that the part would outlast the clock. */
  public static boolean tooSlow(Part part) {
    return part.frequency < 1 && part.lengthGi > part.server.gips * Clock.SPAN_S;
  }

  /** Of a part that has reached its VM. */
  public Status onArrival(Part part) {
    if (hasEmptyBattery(part.server)) {
      return Status.BATTERY_EMPTY;
    }
    if (part.vm.hasRoomFor(part)) {
      return Status.COMPLETED;
    }
    if (part.task.failedPart == null) {
      part.task.vmHeldShare = part.vm.load();
    }
    return Status.VM_FULL;
  }

  /** Partial Eq. 17, 18 and 19: of a part that asks for a reserved VM at its decision. */
  public Status ofBooking(Part part) {
    if (hasEmptyBattery(part.server)) {
      return Status.BATTERY_EMPTY;
    }
    double finishS = part.server.nextVm(part.task).bookings().finishS(part);
    double delayS = finishS + part.returnS - part.task.createdS - Clock.SLACK_S;
    Status verdict = delayS > part.task.deadlineS ? Status.DEADLINE : routes.foreseen(part, delayS);
    if (verdict != Status.COMPLETED) {
      part.task.foreseenS = delayS + Clock.SLACK_S;
    }
    return verdict;
  }
}
