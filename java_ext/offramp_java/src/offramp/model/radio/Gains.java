package offramp.model.radio;

import java.util.SplittableRandom;
import offramp.model.Scenario;
import offramp.model.Vehicle;
import offramp.model.World;
import offramp.model.mobility.Geometry;
import offramp.model.workload.Task;

/**
 * The share of a vehicle's power that arrives at a receiver: path loss, shadowing and fading.
 *
 * <p>Shadowing moves on when a task is made, and each random number depends on the task and the
 * receiver alone. So no decision changes a gain.
 */
final class Gains {
  private final World world;
  private final Scenario scenario;
  private final long fadingSeed;
  private final long shadowingSeed;
  private final Shadowing toRsus;
  private final Shadowing toVehicles;

  Gains(World world, long fadingSeed, long shadowingSeed) {
    this.world = world;
    this.fadingSeed = fadingSeed;
    this.shadowingSeed = shadowingSeed;
    scenario = world.scenario;
    toRsus = scenario.v2i.shadowing() == null ? null : new Shadowing(scenario.v2i.shadowing());
    toVehicles = scenario.v2v.shadowing() == null ? null : new Shadowing(scenario.v2v.shadowing());
  }

  private static long draw(Task task, int server) {
    return (long) task.id << Integer.SIZE | server;
  }

  /** Rayleigh fading's power gain, with mean 1. */
  private double fading(Channel channel, Task task, int server) {
    return channel.fades()
        ? -StrictMath.log1p(-new SplittableRandom(fadingSeed + draw(task, server)).nextDouble())
        : 1;
  }

  /** {@code windowS} is the time over which a law of the mean distance averages. */
  private double distanceM(Vehicle from, int rsu, double windowS) {
    if (scenario.v2i.pathLoss() == null) {
      return 0;
    }
    RoadsideUnit unit = scenario.rsus.get(rsu);
    double dxM = scenario.area.aheadM(from.xM, unit.xM());
    double dyM = unit.yM() - from.yM;
    return scenario.v2i.pathLoss().meanDistance()
        ? Geometry.meanDistanceM(dxM, dyM, -from.vxMps, -from.vyMps, windowS)
        : Geometry.distanceM(dxM, dyM);
  }

  /** By path loss alone, for a vehicle that has no task. */
  double toRsu(Vehicle from, int rsu) {
    return scenario.v2i.gain(distanceM(from, rsu, 0), 0);
  }

  /** To be asked once for each task and RSU, when the task is made. */
  double toRsu(Vehicle from, int rsu, Task task, double windowS) {
    int server = World.edgeId(rsu);
    double shadowingDb = toRsus == null
        ? 0
        : toRsus.advanceDb((long) from.id * scenario.rsus.size() + rsu, from.drivenM,
              shadowingSeed + draw(task, server));
    return scenario.v2i.gain(distanceM(from, rsu, windowS), shadowingDb)
        * fading(scenario.v2i, task, server);
  }

  /** Both directions between two vehicles have the same shadowing. */
  private long pair(Vehicle one, Vehicle other) {
    return (long) Math.min(one.id, other.id) * world.vehicles.length + Math.max(one.id, other.id);
  }

  /** To be called for each vehicle in range when a task is made, if such links are shadowed. */
  void shadow(Vehicle from, Vehicle to, Task task) {
    toVehicles.advanceDb(
        pair(from, to), from.drivenM + to.drivenM, shadowingSeed + draw(task, to.server.id));
  }

  double toVehicle(Vehicle from, Vehicle to, Task task, double windowS) {
    Channel channel = scenario.v2v;
    double distanceM = 0;
    if (channel.pathLoss() != null) {
      double dxM = scenario.area.aheadM(from.xM, to.xM);
      double dyM = to.yM - from.yM;
      distanceM = channel.pathLoss().meanDistance()
          ? Geometry.meanDistanceM(dxM, dyM, to.vxMps - from.vxMps, to.vyMps - from.vyMps, windowS)
          : Geometry.distanceM(dxM, dyM);
    }
    double shadowingDb = toVehicles == null ? 0 : toVehicles.valueDb(pair(from, to));
    return channel.gain(distanceM, shadowingDb) * fading(channel, task, to.server.id);
  }
}
