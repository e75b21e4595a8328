package offramp.gateway;

import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import offramp.model.Part;
import offramp.model.Server;
import offramp.model.Simulation;

/** Writes each server's load and, where the layout has room, the work bound for it. */
final class ServerWriter {
  private final int jobs;
  private final DoubleBuffer gips;
  private final DoubleBuffer load;
  private final DoubleBuffer backlogS;
  private final IntBuffer lastSlotPicks;
  private final IntBuffer picks;
  private final IntBuffer uploads;
  private final IntBuffer covered;
  private final FloatBuffer battery;
  private final IntBuffer jobCount;
  private final DoubleBuffer jobWorkGi;
  private final DoubleBuffer jobArrivalS;
  private final DoubleBuffer jobShare;

  ServerWriter(SharedArrays arrays) {
    jobs = arrays.size("jobs");
    gips = arrays.doubles("state.gips");
    load = arrays.doubles("state.load");
    backlogS = arrays.doubles("state.backlog_s");
    lastSlotPicks = arrays.ints("state.last_slot_picks");
    picks = arrays.ints("state.picks");
    uploads = arrays.ints("state.uploads");
    covered = arrays.ints("state.covered");
    battery = arrays.floats("state.battery");
    jobCount = arrays.ints("state.job_count");
    jobWorkGi = arrays.doubles("state.job_work_gi");
    jobArrivalS = arrays.doubles("state.job_arrival_s");
    jobShare = arrays.doubles("state.job_share");
  }

  void write(int env, Simulation simulation) {
    int at = env * simulation.world.servers.size();
    for (Server server : simulation.world.servers) {
      gips.put(at, server.gips);
      load.put(at, server.load());
      backlogS.put(at, server.backlogS(simulation.nowS()));
      lastSlotPicks.put(at, server.lastSlotPicks);
      picks.put(at, server.picks);
      uploads.put(at, server.uploads);
      covered.put(at, server.covered);
      battery.put(at, server.vehicle == null ? 1 : (float) server.vehicle.battery);
      if (jobs > 0) {
        writeJobs(at, server, simulation);
      }
      jobCount.put(at, server.parts.size());
      at++;
    }
  }

  /** Parts beyond the room are added to the last entry, so that the totals stay right. */
  private void writeJobs(int at, Server server, Simulation simulation) {
    for (int stale = 0; stale < Math.min(jobs, jobCount.get(at)); stale++) {
      jobWorkGi.put(at * jobs + stale, 0);
      jobArrivalS.put(at * jobs + stale, 0);
      jobShare.put(at * jobs + stale, 0);
    }
    int index = 0;
    for (Part part : server.parts) {
      int job = at * jobs + Math.min(index++, jobs - 1);
      double workGi =
          part.stage == Part.Stage.COMPUTE ? simulation.host.remainingGi(part) : part.lengthGi;
      jobWorkGi.put(job, jobWorkGi.get(job) + workGi);
      jobArrivalS.put(job, Math.max(0, part.arrivalS - simulation.nowS()));
      jobShare.put(job, jobShare.get(job) + part.vmSharePct / 100);
    }
  }
}
