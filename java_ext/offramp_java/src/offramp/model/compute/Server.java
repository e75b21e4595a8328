package offramp.model.compute;

import offramp.model.Tier;
import offramp.model.Vehicle;
import offramp.model.workload.Task;

/** The cloud, an RSU's edge server or a vehicle's processor, with the radio in front of it. */
public final class Server {
  public final int id;
  /** CLOUD, EDGE or VEHICLE. */
  public final Tier tier;
  /** The vehicle that carries it, or null. */
  public final Vehicle vehicle;
  public final Hardware hardware;
  /** Whether its VMs are booked at the decision. If not, they take parts as these arrive. */
  public final boolean reserved;
  /** The speed of each core. */
  public final double gips;
  /** In each VM. */
  public final int cores;
  /** While it computes a part at full speed. */
  public final double powerW;
  public final Vm[] vms;
  /** The parts that run here or are on their way. */
  public final Roster parts = new Roster();
  /** Parts sent here in this slot and in the one before: the short-term load. */
  public int picks;
  public int lastSlotPicks;
  /** Unfinished uploads on its radio, with those decided in this instant. */
  public int uploads;
  /** Task vehicles in its RSU's coverage. */
  public int covered;

  private int turn;

  /** Its VMs get the ids from {@code firstVm} on. */
  public Server(int id, Tier tier, Vehicle vehicle, Hardware hardware, double gips, int firstVm) {
    this.id = id;
    this.tier = tier;
    this.vehicle = vehicle;
    this.hardware = hardware;
    this.gips = gips;
    cores = hardware.cores();
    powerW = hardware.coreW(gips);
    reserved = hardware.discipline() == Discipline.RESERVED;
    vms = new Vm[hardware.vms()];
    for (int index = 0; index < vms.length; index++) {
      vms[index] = new Vm(firstVm + index, this);
    }
  }

  /** The VM that an orchestrator picked for the task, or else the one whose turn it is. */
  Vm nextVm(Task task) {
    return task.pickedVm == null ? vms[turn] : task.pickedVm;
  }

  public Vm takeTurn(Task task) {
    if (task.pickedVm != null) {
      return task.pickedVm;
    }
    Vm vm = vms[turn];
    turn = turn + 1 == vms.length ? 0 : turn + 1;
    return vm;
  }

  /** The shares that its running parts hold, from 0 to 1, averaged over its VMs. */
  public double load() {
    double sum = 0;
    for (Vm vm : vms) {
      sum += vm.load();
    }
    return sum / Math.max(1, vms.length);
  }

  /** The work that is left here, over the speed of all cores together. */
  public double backlogS(double nowS) {
    double leftGi = 0;
    for (Vm vm : vms) {
      leftGi += vm.processor.leftGi(nowS);
    }
    return atFullSpeedS(leftGi);
  }

  /** The same for the work that holds no share of a VM, and that {@link #load} therefore misses. */
  public double unheldBacklogS(double nowS) {
    double leftGi = 0;
    for (Vm vm : vms) {
      leftGi += vm.processor.unheldGi(nowS);
    }
    return atFullSpeedS(leftGi);
  }

  private double atFullSpeedS(double workGi) {
    return workGi == 0 ? 0 : workGi / (gips * cores * vms.length);
  }

  /** How long the next reservation would wait. */
  public double reservationWaitS(double nowS) {
    return reserved && vms.length > 0 ? vms[turn].bookings().waitS(nowS) : 0;
  }
}
