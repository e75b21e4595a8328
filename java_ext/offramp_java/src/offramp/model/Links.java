package offramp.model;

/** What a vehicle can reach at the moment of a decision, how fast, and for how long. */
public final class Links {
  private final World world;
  private final Scenario scenario;
  private final int firstHelper;

  Links(World world) {
    this.world = world;
    scenario = world.scenario;
    boolean idleHelp = scenario.collaboration != null && scenario.collaboration.idleVehicles();
    firstHelper = idleHelp ? 0 : scenario.taskVehicles;
  }

  /** Vehicles from this one on may compute for others. */
  public int firstHelper() {
    return firstHelper;
  }

  private double aheadM(Vehicle from, Vehicle to) {
    return world.mobility.aheadM(from.xM, to.xM);
  }

  private double rsuAheadM(Vehicle from, int rsu) {
    return world.mobility.aheadM(from.xM, world.coverage.rsuXM(rsu));
  }

  public double distanceM(Vehicle from, Vehicle to) {
    return Geometry.distanceM(aheadM(from, to), to.yM - from.yM);
  }

  public double distanceM(Vehicle from, int rsu) {
    return Geometry.distanceM(rsuAheadM(from, rsu), world.coverage.rsuYM(rsu) - from.yM);
  }

  public double dwellS(Vehicle vehicle) {
    int rsu = World.rsuOf(vehicle.rsu);
    return Geometry.dwellS(world.coverage.radiusM(rsu), -rsuAheadM(vehicle, rsu), vehicle.speedMps);
  }

  public double contactS(Vehicle from, Vehicle to) {
    return Geometry.contactS(
        aheadM(from, to), to.yM - from.yM, to.speedMps - from.speedMps, scenario.v2vRangeM);
  }

  /** The rate to the covering RSU when alone on its radio. */
  public double v2iRateBps(Vehicle from, double deadlineS) {
    if (scenario.v2i.pathLoss() == null) {
      return from.flatV2iBps;
    }
    int rsu = World.rsuOf(from.rsu);
    double meanM = Geometry.meanDistanceM(rsuAheadM(from, rsu), world.coverage.rsuYM(rsu) - from.yM,
        -from.speedMps, Math.min(deadlineS, dwellS(from)));
    return scenario.v2i.soloRateBps(from.powerW, meanM);
  }

  /** The rate to another vehicle when alone on its radio. */
  public double v2vRateBps(Vehicle from, Vehicle to, double deadlineS) {
    if (scenario.v2v.pathLoss() == null) {
      return from.flatV2vBps;
    }
    double meanM = Geometry.meanDistanceM(aheadM(from, to), to.yM - from.yM,
        to.speedMps - from.speedMps, Math.min(deadlineS, contactS(from, to)));
    return scenario.v2v.soloRateBps(from.powerW, meanM);
  }

  /** Whether {@code helper} is in range and would take a part of a task with this deadline. */
  public boolean canHelp(Vehicle from, Vehicle helper, double deadlineS) {
    if (!Geometry.linked(aheadM(from, helper), helper.yM - from.yM, scenario.v2vRangeM)
        || helper.id < firstHelper || helper.engaged) {
      return false;
    }
    return scenario.collaboration == null
        || scenario.collaboration.passes(contactS(from, helper), deadlineS, helper.server.gips,
            from.server == null ? 0 : from.server.gips, helper.battery);
  }
}
