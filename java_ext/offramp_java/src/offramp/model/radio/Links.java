package offramp.model.radio;

import offramp.model.Scenario;
import offramp.model.Vehicle;
import offramp.model.World;
import offramp.model.mobility.Area;
import offramp.model.mobility.Geometry;
import offramp.model.workload.Control;
import offramp.model.workload.Task;

/** What a vehicle can reach at the moment of a decision, how fast, and for how long. */
public final class Links {
  private final World world;
  private final Scenario scenario;
  private final Area area;
  private final Gains gains;

  public Links(World world, long fadingSeed, long shadowingSeed) {
    this.world = world;
    gains = new Gains(world, fadingSeed, shadowingSeed);
    scenario = world.scenario;
    area = scenario.area;
  }

  private double aheadM(Vehicle from, Vehicle to) {
    return area.aheadM(from.xM, to.xM);
  }

  public void findEdges(Vehicle from, Nearest found) {
    found.clear();
    scenario.rsuIndex.offerNear(from.xM, from.yM, found);
  }

  public void findHelpers(Vehicle from, Task task, Nearest found) {
    found.clear();
    HelperIndex index = world.helperIndex;
    int cells = task == null ? 0 : index.findCellsAround(from);
    for (int cell = 0; cell < cells; cell++) {
      for (int id = index.first(cell); id != HelperIndex.END; id = index.next(id)) {
        Vehicle helper = world.vehicles[id];
        if (helper.battery > 0 && canHelp(from, helper, task.deadlineS)) {
          found.offer(id, Geometry.distanceM(aheadM(from, helper), helper.yM - from.yM));
        }
      }
    }
  }

  /** 0 in a gap. */
  public double dwellS(Vehicle vehicle) {
    return vehicle.rsu == null ? 0 : scenario.coverage.dwellS(World.rsuOf(vehicle.rsu), vehicle);
  }

  public double contactS(Vehicle from, Vehicle to) {
    return Geometry.contactS(aheadM(from, to), to.yM - from.yM, to.vxMps - from.vxMps,
        to.vyMps - from.vyMps, scenario.v2vRangeM);
  }

  /** Fixes the gains of a task that has just been made, whatever will be decided for it. */
  public void measure(Task task) {
    Vehicle from = world.vehicles[task.vehicle];
    if (from.rsu != null) {
      measureRoadside(from, task);
    }
    if (scenario.v2v.shadowing() != null) {
      HelperIndex index = world.helperIndex;
      for (int cell = index.findCellsAround(from) - 1; cell >= 0; cell--) {
        for (int id = index.first(cell); id != HelperIndex.END; id = index.next(id)) {
          if (id != from.id && inRange(from, world.vehicles[id])) {
            gains.shadow(from, world.vehicles[id], task);
          }
        }
      }
    }
  }

  private static boolean averages(Channel channel) {
    return channel.pathLoss() != null && channel.pathLoss().meanDistance();
  }

  private void measureRoadside(Vehicle from, Task task) {
    int own = World.rsuOf(from.rsu);
    double windowS = averages(scenario.v2i) ? Math.min(task.deadlineS, dwellS(from)) : 0;
    task.v2iGain = scenario.v2i.flat() ? 1 : gains.toRsu(from, own, task, windowS);
    if (scenario.v2i.sharing() == Sharing.CHANNELS) {
      task.rsuGains = new double[scenario.rsus.size()];
      for (int rsu = 0; rsu < task.rsuGains.length; rsu++) {
        task.rsuGains[rsu] = rsu == own ? task.v2iGain : gains.toRsu(from, rsu, task, windowS);
      }
    }
  }

  /** The power with which the vehicle uploads the task, which may be null. */
  public static double powerW(Vehicle from, Task task) {
    return task == null ? from.powerW : from.powerW * task.control(Control.POWER);
  }

  /** To the covering RSU; 0 in a gap. With no task, it has neither shadowing nor fading. */
  public double v2iGain(Vehicle from, Task task) {
    if (task != null) {
      return task.v2iGain;
    }
    return from.rsu == null ? 0 : gains.toRsu(from, World.rsuOf(from.rsu));
  }

  /** The rate to the covering RSU when alone on the air; 0 in a gap. The task may be null. */
  public double v2iRateBps(Vehicle from, Task task) {
    double signalW = powerW(from, task) * v2iGain(from, task);
    return signalW == from.powerW ? from.flatV2iBps : scenario.v2i.aloneBps(signalW);
  }

  /** The power that arrives at a vehicle in range. */
  double v2vSignalW(Vehicle from, Vehicle to, Task task) {
    if (scenario.v2v.flat()) {
      return powerW(from, task);
    }
    double windowS = averages(scenario.v2v) ? Math.min(task.deadlineS, contactS(from, to)) : 0;
    return powerW(from, task) * gains.toVehicle(from, to, task, windowS);
  }

  double v2vRateBps(Vehicle from, double signalW) {
    return signalW == from.powerW ? from.flatV2vBps : scenario.v2v.aloneBps(signalW);
  }

  /** The rate to a vehicle in range when alone on its radio. */
  public double v2vRateBps(Vehicle from, Vehicle to, Task task) {
    return v2vRateBps(from, v2vSignalW(from, to, task));
  }

  private boolean inRange(Vehicle from, Vehicle to) {
    return Geometry.linked(aheadM(from, to), to.yM - from.yM, scenario.v2vRangeM);
  }

  /** Whether {@code helper} is in range and would take a part of a task with this deadline. */
  public boolean canHelp(Vehicle from, Vehicle helper, double deadlineS) {
    if (!inRange(from, helper) || helper == from || helper.id < scenario.firstHelper
        || helper.engaged || !helper.onRoad) {
      return false;
    }
    return scenario.collaboration == null
        || scenario.collaboration.passes(contactS(from, helper), deadlineS, helper.server.gips,
            from.server == null ? 0 : from.server.gips, helper.battery);
  }
}
