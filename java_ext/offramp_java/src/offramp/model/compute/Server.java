package offramp.model.compute;

import java.util.ArrayList;
import java.util.List;
import offramp.model.Tier;
import offramp.model.Vehicle;
import offramp.model.workload.Part;
import offramp.model.workload.Task;

/** The cloud, an RSU's edge server or a vehicle's processor, with the radio in front of it. */
public final class Server {
  public final int id;
  /** CLOUD, EDGE or VEHICLE. */
  public final Tier tier;
  /** The vehicle that carries it, or null. */
  public final Vehicle vehicle;
  /** The speed of each core. */
  public final double gips;
  /** In each VM. */
  public final int cores;
  /** While it computes a part. */
  public final double powerW;
  public final Vm[] vms;
  /** The parts that run here or are on their way. */
  public final List<Part> parts = new ArrayList<>();
  /** Parts sent here in this slot and in the one before: the short-term load. */
  public int picks;
  public int lastSlotPicks;
  /** Unfinished uploads on its radio, with those decided in this instant. */
  public int uploads;
  /** Task vehicles in its RSU's coverage. */
  public int covered;

  private int turn;

  public Server(int id, Tier tier, Vehicle vehicle, Vm[] vms, double powerW) {
    this.id = id;
    this.tier = tier;
    this.vehicle = vehicle;
    this.vms = vms;
    this.powerW = powerW;
    gips = vms.length == 0 ? 0 : vms[0].gips;
    cores = vms.length == 0 ? 1 : vms[0].cores;
  }

  /** The VM whose turn it is. */
  Vm nextVm() {
    return vms[turn];
  }

  public Vm nextVm(Task task) {
    return task.pickedVm == null ? nextVm() : task.pickedVm;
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
      leftGi += vm.leftGi(nowS);
    }
    return atFullSpeedS(leftGi);
  }

  /** The same for the work that holds no share of a VM, and that {@link #load} therefore misses. */
  public double unheldBacklogS(double nowS) {
    double leftGi = 0;
    for (Vm vm : vms) {
      leftGi += vm.unheldGi(nowS);
    }
    return atFullSpeedS(leftGi);
  }

  private double atFullSpeedS(double workGi) {
    return workGi == 0 ? 0 : workGi / (gips * cores * vms.length);
  }

  /** How long the next reservation would wait. */
  public double reservationWaitS(double nowS) {
    return vms.length == 0 ? 0 : Math.max(0, nextVm().reservations.nextFreeS() - nowS);
  }

  /** Three-tier Eq. 4 and 7: power times the time at nominal speed. */
  public double computeJ(double lengthGi) {
    return powerW * lengthGi / gips;
  }
}
