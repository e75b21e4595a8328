package offramp.model;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/**
 * One episode's vehicles and servers. Task vehicles come before service vehicles. Server 0 is the
 * cloud, which has no VM where a scenario has no cloud; edge servers follow, then vehicles.
 */
public final class World {
  public final Scenario scenario;
  public final Coverage coverage;
  public final Mobility mobility;
  public final Vehicle[] vehicles;
  public final List<Server> servers = new ArrayList<>();
  public final List<Vm> vms = new ArrayList<>();

  World(Scenario scenario, SplittableRandom traffic, SplittableRandom equipment) {
    this.scenario = scenario;
    coverage = scenario.road;
    mobility = scenario.road.traffic(scenario.vehicles, traffic);
    Scenario.Hardware none = new Scenario.Hardware(new Range(0, 0), 0, 0);
    install(Tier.CLOUD, null, scenario.cloud == null ? none : scenario.cloud, equipment);
    for (int rsu = 0; rsu < coverage.rsus(); rsu++) {
      install(Tier.EDGE, null, scenario.edge, equipment);
    }
    vehicles = new Vehicle[scenario.vehicles];
    for (int id = 0; id < vehicles.length; id++) {
      Vehicle vehicle = new Vehicle(
          id, scenario.powerW.draw(equipment), scenario.batteryStart.draw(equipment), scenario);
      Scenario.Hardware hardware = id < scenario.taskVehicles ? scenario.local : scenario.service;
      if (hardware != null) {
        vehicle.server = install(Tier.VEHICLE, vehicle, hardware, equipment);
      }
      vehicles[id] = vehicle;
    }
  }

  private Server install(
      Tier tier, Vehicle vehicle, Scenario.Hardware hardware, SplittableRandom random) {
    double gips = hardware.gips().draw(random);
    Vm[] own = new Vm[hardware.vms()];
    for (int index = 0; index < own.length; index++) {
      own[index] = new Vm(vms.size(), gips);
      vms.add(own[index]);
    }
    Server server = new Server(servers.size(), tier, vehicle, own, hardware.powerW());
    for (Vm vm : own) {
      vm.server = server;
    }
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

  Server coveringAt(Vehicle vehicle, double timeS) {
    return edge(coverage.rsuAt(mobility.xM(vehicle.id, timeS), mobility.yM(vehicle.id, timeS)));
  }

  boolean linkedAt(Vehicle one, Vehicle other, double timeS) {
    return Geometry.linked(
        mobility.aheadM(mobility.xM(one.id, timeS), mobility.xM(other.id, timeS)),
        mobility.yM(other.id, timeS) - mobility.yM(one.id, timeS), scenario.v2vRangeM);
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
      vehicle.xM = mobility.xM(vehicle.id, timeS);
      vehicle.yM = mobility.yM(vehicle.id, timeS);
      vehicle.speedMps = mobility.speedMps(vehicle.id, timeS);
      vehicle.rsu = edge(coverage.rsuAt(vehicle.xM, vehicle.yM));
      if (vehicle.id < scenario.taskVehicles) {
        vehicle.rsu.covered++;
      }
    }
  }
}
