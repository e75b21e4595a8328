package offramp.gateway;

import java.nio.DoubleBuffer;
import java.nio.IntBuffer;
import java.util.function.Consumer;
import offramp.model.Simulation;
import offramp.model.compute.Server;
import offramp.model.radio.Upload;
import offramp.model.workload.Part;
import offramp.model.workload.Task;

/**
 * Lists the parts that run at each server or are on their way, in one list for the whole batch.
 * The list has no limit, so the file holds a page of it at a time.
 */
final class JobWriter {
  /** Python's {@code JobFact} up to the time until the deadline. Details may follow. */
  private static final int BASIC_FACTS = 6;

  private final int width;
  private final DoubleBuffer page;
  private final IntBuffer listed;
  /** Each simulation's jobs at its latest decision. */
  private final DoubleBuffer[] noted;

  JobWriter(SharedArrays arrays) {
    width = arrays.size("job_facts");
    page = arrays.doubles("job_page.facts");
    listed = arrays.ints("job_page.listed");
    noted = new DoubleBuffer[page.limit() == 0 ? 0 : arrays.size("envs")];
    for (int env = 0; env < noted.length; env++) {
      noted[env] = DoubleBuffer.allocate(0);
    }
  }

  void note(int env, Simulation simulation) {
    if (noted.length == 0) {
      return;
    }
    int needed = 0;
    for (Server server : simulation.world.servers) {
      needed += width * server.parts.size();
    }
    if (noted[env].capacity() < needed) {
      noted[env] = DoubleBuffer.allocate(2 * needed);
    }
    DoubleBuffer facts = noted[env].clear();
    Consumer<Part> put = part -> put(facts, part, simulation);
    for (Server server : simulation.world.servers) {
      server.parts.forEach(put);
    }
    facts.flip();
  }

  private void put(DoubleBuffer facts, Part part, Simulation simulation) {
    boolean running = part.stage == Part.Stage.COMPUTE;
    facts.put(running ? simulation.host.remainingGi(part) : part.lengthGi);
    facts.put(Math.max(0, part.arrivalS - simulation.nowS()));
    facts.put(part.vmSharePct / 100);
    Task task = part.task;
    facts.put(task.id).put(task.vehicle);
    facts.put(task.createdS + task.deadlineS - simulation.nowS());
    if (width > BASIC_FACTS) {
      putDetails(facts, part, simulation.nowS());
    }
  }

  /** In the order of Python's {@code JobFact}. */
  private static void putDetails(DoubleBuffer facts, Part part, double nowS) {
    facts.put(part.weight).put(part.receiver == null ? -1 : part.receiver.id);
    Upload upload = part.upload;
    if (upload == null) {
      facts.put(0).put(0).put(0).put(0).put(0);
    } else {
      facts.put(upload.unsentBits(nowS)).put(upload.powerW).put(part.signalW);
      facts.put(upload.weight).put(upload.channel);
    }
  }

  /** Writes the page with this number, counted from 0. */
  void writePage(int number) {
    long skipped = (long) number * page.limit();
    int written = 0;
    int jobs = 0;
    for (DoubleBuffer facts : noted) {
      int from = (int) Math.min(skipped, facts.limit());
      int count = Math.min(facts.limit() - from, page.limit() - written);
      page.put(written, facts.array(), from, count);
      skipped -= from;
      written += count;
      jobs += facts.limit() / width;
    }
    listed.put(0, jobs);
  }
}
