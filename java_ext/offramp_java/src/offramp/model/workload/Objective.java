package offramp.model.workload;

import offramp.model.Settings;
import offramp.model.Status;

/** The weights of a task's cost: for each second, for each joule, and for each of two fates. */
public record
    Objective(double delay, double vehicleEnergy, double serverEnergy, double late, double failed) {
  public static Objective of(Settings from) {
    return new Objective(from.number("delay"), from.number("vehicle_energy"),
        from.number("server_energy"), from.number("late"), from.number("failed"));
  }

  /** Of a task that has ended. One that failed counts as taking at least until its deadline. */
  public double cost(Task task) {
    double serviceS = task.finishedS - task.createdS;
    double energy = vehicleEnergy * task.vehicleEnergyJ + serverEnergy * task.serverEnergyJ();
    if (task.status != Status.COMPLETED) {
      return delay * Math.max(serviceS, task.deadlineS) + energy + failed;
    }
    return delay * serviceS + energy + (Task.isLate(serviceS, task.deadlineS) ? late : 0);
  }
}
