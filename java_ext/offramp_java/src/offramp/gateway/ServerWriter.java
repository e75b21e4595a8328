package offramp.gateway;

import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import offramp.model.Simulation;
import offramp.model.Tier;
import offramp.model.World;
import offramp.model.compute.Server;
import offramp.model.radio.RoadsideUnit;
import offramp.model.workload.Part;
import offramp.model.workload.Task;

/** Writes each server's load, place and equipment. */
final class ServerWriter {
  private final IntBuffer tier;
  private final IntBuffer discipline;
  private final DoubleBuffer gips;
  private final IntBuffer vms;
  private final IntBuffer cores;
  private final DoubleBuffer computeW;
  private final FloatBuffer xM;
  private final FloatBuffer yM;
  private final ByteBuffer present;
  private final DoubleBuffer load;
  private final DoubleBuffer heldShare;
  private final DoubleBuffer backlogS;
  private final DoubleBuffer waitS;
  private final IntBuffer lastSlotPicks;
  private final IntBuffer picks;
  private final IntBuffer uploads;
  private final IntBuffer covered;
  private final FloatBuffer battery;
  private final IntBuffer jobCount;

  ServerWriter(SharedArrays arrays) {
    tier = arrays.ints("state.server_tier");
    discipline = arrays.ints("state.discipline");
    gips = arrays.doubles("state.gips");
    vms = arrays.ints("state.vms");
    cores = arrays.ints("state.cores");
    computeW = arrays.doubles("state.compute_w");
    xM = arrays.floats("state.server_x_m");
    yM = arrays.floats("state.server_y_m");
    present = arrays.flags("state.server_present");
    load = arrays.doubles("state.load");
    heldShare = arrays.doubles("state.held_share");
    backlogS = arrays.doubles("state.backlog_s");
    waitS = arrays.doubles("state.wait_s");
    lastSlotPicks = arrays.ints("state.last_slot_picks");
    picks = arrays.ints("state.picks");
    uploads = arrays.ints("state.uploads");
    covered = arrays.ints("state.covered");
    battery = arrays.floats("state.battery");
    jobCount = arrays.ints("state.job_count");
  }

  void write(int env, Simulation simulation) {
    int first = env * simulation.world.servers.size();
    for (Server server : simulation.world.servers) {
      if (simulation.step() == 0) {
        writeConstants(first + server.id, server, simulation);
      }
      writeChanging(first, server, simulation);
    }
  }

  /** Placing a task changes only the servers and radios of its parts, and its vehicle's battery. */
  void writeThoseOf(Task placed, int env, Simulation simulation) {
    int first = env * simulation.world.servers.size();
    writeChanging(first, simulation.world.vehicles[placed.vehicle].server, simulation);
    for (Part part : placed.parts) {
      writeChanging(first, part.server, simulation);
      writeChanging(first, part.usesBackhaul() ? part.receiver : null, simulation);
    }
  }

  private void writeChanging(int first, Server server, Simulation simulation) {
    if (server == null) {
      return;
    }
    int at = first + server.id;
    if (server.vehicle != null) {
      xM.put(at, (float) server.vehicle.xM);
      yM.put(at, (float) server.vehicle.yM);
      present.put(at, (byte) (server.vehicle.onRoad ? 1 : 0));
    }
    writeCongestion(at, server, simulation);
    lastSlotPicks.put(at, server.lastSlotPicks);
    picks.put(at, server.picks);
    uploads.put(at, server.uploads);
    covered.put(at, server.covered);
    battery.put(at, server.vehicle == null ? 1 : charge(server.vehicle.battery));
    jobCount.put(at, server.parts.size());
  }

  /** Only an empty battery may show 0, so a charge that is too small for a float is rounded up. */
  private static float charge(double battery) {
    return battery == 0 ? 0 : Math.max(Float.MIN_NORMAL, (float) battery);
  }

  /** Each running part adds to the load once: by its share or, if it holds none, by its work. */
  private void writeCongestion(int at, Server server, Simulation simulation) {
    double nowS = simulation.nowS();
    double held = server.load();
    double unheldS = server.unheldBacklogS(nowS);
    heldShare.put(at, held);
    load.put(at, unheldS == 0 ? held : Math.min(1, held + unheldS / simulation.scenario.slotS));
    backlogS.put(at, server.backlogS(nowS));
    waitS.put(at, server.reserved ? server.reservationWaitS(nowS) : unheldS);
  }

  private void writeConstants(int at, Server server, Simulation simulation) {
    tier.put(at, server.tier.ordinal());
    discipline.put(at, server.hardware.discipline().ordinal());
    gips.put(at, server.gips);
    vms.put(at, server.vms.length);
    cores.put(at, server.cores);
    computeW.put(at, server.powerW);
    present.put(at, (byte) (server.vms.length > 0 ? 1 : 0));
    if (server.tier == Tier.EDGE) {
      RoadsideUnit unit = simulation.scenario.rsus.get(World.rsuOf(server));
      xM.put(at, (float) unit.xM());
      yM.put(at, (float) unit.yM());
    }
  }
}
