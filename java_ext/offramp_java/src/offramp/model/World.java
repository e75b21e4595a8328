package offramp.model;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import offramp.model.compute.Hardware;
import offramp.model.compute.Server;
import offramp.model.compute.Vm;
import offramp.model.mobility.Geometry;
import offramp.model.mobility.Mobility;
import offramp.model.mobility.Parking;
import offramp.model.mobility.Place;
import offramp.model.radio.Coverage;
import offramp.model.radio.HelperIndex;
import offramp.model.radio.Nearest;
import offramp.model.radio.RoadsideUnit;
import offramp.model.workload.Part;
import offramp.model.workload.Task;

/**
 * One episode's vehicles and servers. Task vehicles come before service vehicles. Server 0 is the
 * cloud, which has no VM where a scenario has no cloud; edge servers follow, then vehicles.
 */
public final class World {
  private static final double ABSENCE_M = 1e5;

  public final Scenario scenario;
  public final Vehicle[] vehicles;
  public final List<Server> servers = new ArrayList<>();
  public final List<Vm> vms = new ArrayList<>();
  public final HelperIndex helperIndex;
  final Mobility mobility;
  private final boolean shadowed;
  /** When the vehicles were last moved. */
  private double movedS;
  /** Reused for places at other times than the decision's. */
  private final Place here = new Place();
  private final Place there = new Place();

  World(Scenario scenario, boolean heldOut, SplittableRandom traffic, SplittableRandom equipment) {
    this.scenario = scenario;
    shadowed = scenario.v2i.shadowing() != null || scenario.v2v.shadowing() != null;
    mobility = scenario.parkedVehicles == 0
        ? scenario.road.traffic(scenario.vehicles, heldOut, traffic)
        : new Parking(scenario, heldOut, traffic);
    install(Tier.CLOUD, null, scenario.cloud == null ? Hardware.NONE : scenario.cloud, equipment);
    for (RoadsideUnit unit : scenario.rsus) {
      install(Tier.EDGE, null, unit.hardware(), equipment);
    }
    vehicles = new Vehicle[scenario.vehicles];
    for (int id = 0; id < vehicles.length; id++) {
      Vehicle vehicle = new Vehicle(
          id, scenario.powerW.draw(equipment), scenario.batteryStart.draw(equipment), scenario);
      Hardware hardware = id < scenario.taskVehicles ? scenario.local : scenario.service;
      if (hardware != null) {
        vehicle.server = install(Tier.VEHICLE, vehicle, hardware, equipment);
      }
      vehicles[id] = vehicle;
    }
    helperIndex = new HelperIndex(scenario, vehicles);
  }

  private Server install(Tier tier, Vehicle vehicle, Hardware hardware, SplittableRandom random) {
    double gips = hardware.gips().draw(random);
    Server server = new Server(servers.size(), tier, vehicle, hardware, gips, vms.size());
    Collections.addAll(vms, server.vms);
    servers.add(server);
    return server;
  }

  public Server cloud() {
    return servers.get(0);
  }

  public Server edge(int rsu) {
    return servers.get(edgeId(rsu));
  }

  public static int edgeId(int rsu) {
    return 1 + rsu;
  }

  public static int rsuOf(Server edge) {
    return edge.id - 1;
  }

  /** Valid until the next call. */
  public Place placeAt(int vehicle, double timeS) {
    mobility.locate(vehicle, timeS, here);
    return here;
  }

  /** The RSU whose server the place's own RSU uses or, in a gap, the nearest with a server. */
  public int servedRsuAt(Place place) {
    int rsu = scenario.coverage.rsuAt(place);
    if (rsu != Coverage.NONE) {
      return scenario.rsus.get(rsu).relay();
    }
    Nearest nearest = new Nearest(1);
    scenario.rsuIndex.offerNear(place.xM, place.yM, nearest);
    return nearest.id(0);
  }

  /** That RSU's server, at the current decision. */
  Server edgeFor(Vehicle vehicle) {
    return edge(servedRsuAt(vehicle));
  }

  /** The server that computes what is sent to this one: another, for an RSU that has none. */
  public Server computingFor(Server server) {
    boolean relays = server.tier == Tier.EDGE && server.vms.length == 0;
    return relays ? edge(scenario.rsus.get(rsuOf(server)).relay()) : server;
  }

  public boolean onRoadAt(int vehicle, double timeS) {
    return scenario.area.loop() || placeAt(vehicle, timeS).onRoad;
  }

  public boolean inGapAt(int vehicle, double timeS) {
    return scenario.gaps && scenario.coverage.rsuAt(placeAt(vehicle, timeS)) == Coverage.NONE;
  }

  public boolean reachesAt(int vehicle, Server edge, double timeS) {
    return scenario.coverage.reaches(rsuOf(edge), placeAt(vehicle, timeS));
  }

  public boolean linkedAt(int one, int other, double timeS) {
    mobility.locate(one, timeS, here);
    mobility.locate(other, timeS, there);
    return Geometry.linked(
        scenario.area.aheadM(here.xM, there.xM), there.yM - here.yM, scenario.v2vRangeM);
  }

  /** Notes that a decision has sent the part to its server. */
  void assign(Part part) {
    part.server.picks++;
    part.server.parts.add(part);
    if (part.tier == Tier.VEHICLE && scenario.collaboration != null
        && scenario.collaboration.exclusive()) {
      part.server.vehicle.engaged = true;
    }
  }

  void startSlot(double timeS, List<Task> tasks) {
    for (Server server : servers) {
      server.lastSlotPicks = server.picks;
      server.picks = 0;
    }
    for (Vehicle vehicle : vehicles) {
      vehicle.engaged = false;
    }
    for (Task task : tasks) {
      vehicles[task.vehicle].engaged = true;
    }
    moveTo(timeS);
  }

  void moveTo(double timeS) {
    for (Server server : servers) {
      server.covered = 0;
    }
    for (Vehicle vehicle : vehicles) {
      if (shadowed) {
        drive(vehicle, timeS);
      } else {
        mobility.locate(vehicle.id, timeS, vehicle);
      }
      int rsu = vehicle.onRoad ? scenario.coverage.rsuAt(vehicle) : Coverage.NONE;
      vehicle.rsu = rsu == Coverage.NONE ? null : edge(rsu);
      if (vehicle.rsu != null && vehicle.id < scenario.taskVehicles) {
        vehicle.rsu.covered++;
      }
    }
    movedS = timeS;
    helperIndex.update();
  }

  /**
   * Moves a vehicle and counts its way. That is the straight line or, if longer, what its speed
   * covers, as around a bend. A time off the road counts as a long way.
   */
  private void drive(Vehicle vehicle, double timeS) {
    double xM = vehicle.xM;
    double yM = vehicle.yM;
    double speedMps = vehicle.speedMps();
    boolean stayed = vehicle.onRoad && timeS <= vehicle.leavesS;
    mobility.locate(vehicle.id, timeS, vehicle);
    double straightM = Geometry.distanceM(scenario.area.aheadM(xM, vehicle.xM), vehicle.yM - yM);
    double coveredM = Math.min(speedMps, vehicle.speedMps()) * (timeS - movedS);
    vehicle.drivenM += stayed ? Math.max(straightM, coveredM) : ABSENCE_M;
  }
}
