package offramp.model.radio;

import java.util.SplittableRandom;
import offramp.model.Scenario;
import offramp.model.Vehicle;
import offramp.model.World;
import offramp.model.compute.Server;
import offramp.model.mobility.Area;
import offramp.model.mobility.Geometry;
import offramp.model.workload.Control;
import offramp.model.workload.Task;

/** What a vehicle can reach at the moment of a decision, how fast, and for how long. */
public final class Links {
  private final World world;
  private final Scenario scenario;
  private final Area area;
  private final long fadingSeed;

  public Links(World world, long fadingSeed) {
    this.world = world;
    this.fadingSeed = fadingSeed;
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
        if (canHelp(from, helper, task.deadlineS)) {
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

  /** Rayleigh fading's power gain, with mean 1. It depends on the task and the receiver alone. */
  private double fading(Task task, Server receiver) {
    long link = (long) task.id << Integer.SIZE | receiver.id;
    return -StrictMath.log1p(-new SplittableRandom(fadingSeed + link).nextDouble());
  }

  /** The power with which the vehicle uploads the task, which may be null. */
  public static double powerW(Vehicle from, Task task) {
    return task == null ? from.powerW : from.powerW * task.control(Control.POWER);
  }

  /** The rate to the covering RSU when alone on its radio; 0 in a gap. The task may be null. */
  public double v2iRateBps(Vehicle from, Task task) {
    if (from.rsu == null) {
      return 0;
    }
    double powerW = powerW(from, task);
    boolean fades = scenario.v2iFades && task != null;
    double distanceM = 0;
    if (scenario.v2i.pathLoss() != null) {
      RoadsideUnit unit = scenario.rsus.get(World.rsuOf(from.rsu));
      double dxM = area.aheadM(from.xM, unit.xM());
      double dyM = unit.yM() - from.yM;
      distanceM = scenario.v2i.pathLoss().meanDistance()
          ? Geometry.meanDistanceM(dxM, dyM, -from.vxMps, -from.vyMps,
                task == null ? 0 : Math.min(task.deadlineS, dwellS(from)))
          : Geometry.distanceM(dxM, dyM);
    } else if (!fades && powerW == from.powerW) {
      return from.flatV2iBps;
    }
    return scenario.v2i.soloRateBps(powerW * (fades ? fading(task, from.rsu) : 1), distanceM);
  }

  /** The rate to another vehicle when alone on its radio. */
  public double v2vRateBps(Vehicle from, Vehicle to, Task task) {
    double powerW = powerW(from, task);
    double distanceM = 0;
    if (scenario.v2v.pathLoss() != null) {
      double dxM = aheadM(from, to);
      double dyM = to.yM - from.yM;
      distanceM = scenario.v2v.pathLoss().meanDistance()
          ? Geometry.meanDistanceM(dxM, dyM, to.vxMps - from.vxMps, to.vyMps - from.vyMps,
                Math.min(task.deadlineS, contactS(from, to)))
          : Geometry.distanceM(dxM, dyM);
    } else if (!scenario.v2vFades && powerW == from.powerW) {
      return from.flatV2vBps;
    }
    double gain = scenario.v2vFades ? fading(task, to.server) : 1;
    return scenario.v2v.soloRateBps(powerW * gain, distanceM);
  }

  /** Whether {@code helper} is in range and would take a part of a task with this deadline. */
  public boolean canHelp(Vehicle from, Vehicle helper, double deadlineS) {
    if (!Geometry.linked(aheadM(from, helper), helper.yM - from.yM, scenario.v2vRangeM)
        || helper.id < scenario.firstHelper || helper.engaged || !helper.onRoad) {
      return false;
    }
    return scenario.collaboration == null
        || scenario.collaboration.passes(contactS(from, helper), deadlineS, helper.server.gips,
            from.server == null ? 0 : from.server.gips, helper.battery);
  }
}
