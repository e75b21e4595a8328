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
  public final Scenario scenario;
  public final Vehicle[] vehicles;
  public final List<Server> servers = new ArrayList<>();
  public final List<Vm> vms = new ArrayList<>();
  public final HelperIndex helperIndex;
  private final Mobility mobility;
  /** Reused for places at other times than the decision's. */
  private final Place here = new Place();
  private final Place there = new Place();

  World(Scenario scenario, SplittableRandom traffic, SplittableRandom equipment) {
    this.scenario = scenario;
    mobility = scenario.parkedVehicles == 0 ? scenario.road.traffic(scenario.vehicles, traffic)
                                            : new Parking(scenario, traffic);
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

  /** The RSU that serves the place or, in a gap, the nearest. */
  public int servingOrNearestRsu(Place place) {
    int rsu = scenario.coverage.rsuAt(place);
    if (rsu != Coverage.NONE) {
      return rsu;
    }
    Nearest nearest = new Nearest(1);
    scenario.rsuIndex.offerNear(place.xM, place.yM, nearest);
    return nearest.id(0);
  }

  /** That RSU's server, at the current decision. */
  Server edgeFor(Vehicle vehicle) {
    return edge(servingOrNearestRsu(vehicle));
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
      mobility.locate(vehicle.id, timeS, vehicle);
      int rsu = vehicle.onRoad ? scenario.coverage.rsuAt(vehicle) : Coverage.NONE;
      vehicle.rsu = rsu == Coverage.NONE ? null : edge(rsu);
      if (vehicle.rsu != null && vehicle.id < scenario.taskVehicles) {
        vehicle.rsu.covered++;
      }
    }
    helperIndex.update();
  }
}
