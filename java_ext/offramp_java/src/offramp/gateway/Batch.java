package offramp.gateway;

import java.io.IOException;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import offramp.engine.Engine;
import offramp.model.Host;
import offramp.model.Scenario;
import offramp.model.Simulation;
import offramp.model.mobility.Trace;
import offramp.model.workload.Task;
import offramp.model.workload.TaskTable;

/** Independent simulations of one scenario, stepped together. */
public final class Batch extends MappedBatch {
  private static final Isolated<Host> HOSTS =
      new Isolated<>(Host.class, "offramp.edgecloudsim.EdgeCloudSimHost");

  private final Scenario scenario;
  private final Simulation.Pace pace;
  private final String classPath;
  private final int threads;
  private final Host[] hosts;
  private final Simulation[] simulations;
  private final OrderReader orders;
  private final StateWriter state;
  private final OutcomeWriter outcomes;

  /** An empty {@code classPath} selects the built-in host. */
  public Batch(String lines, String file, String classPath) throws IOException {
    super(lines, file);
    this.classPath = classPath;
    Trace trace = settings.has("layout.trace") ? traceIn(shared) : null;
    TaskTable table = settings.has("layout.table") ? tableIn(shared) : null;
    scenario = new Scenario(settings.section("scenario"), trace, table);
    pace = new Simulation.Pace(settings.flag("per_task"), settings.flag("deadline_first"));
    threads = settings.count("threads");
    orders = new OrderReader(shared);
    state = new StateWriter(shared);
    outcomes = settings.flag("record")
        ? new RecordWriter(shared, scenario, settings.section("usable_controls"))
        : new OutcomeWriter(shared, scenario);
    simulations = new Simulation[shared.size("envs")];
    hosts = new Host[simulations.length];
    for (int env = 0; env < hosts.length; env++) {
      hosts[env] = classPath.isEmpty() ? new Engine() : HOSTS.borrow(classPath);
    }
  }

  /** Python fills these arrays before the first reset. */
  private static Trace traceIn(SharedArrays arrays) {
    return new Trace(arrays.ints("trace.first"), arrays.doubles("trace.time_s"),
        arrays.doubles("trace.x_m"), arrays.doubles("trace.y_m"), arrays.doubles("trace.leaves_s"));
  }

  private static TaskTable tableIn(SharedArrays arrays) {
    return new TaskTable(arrays.doubles("table.time"), arrays.ints("table.vehicle"),
        arrays.ints("table.application"), arrays.doubles("table.input_kb"),
        arrays.doubles("table.output_kb"), arrays.doubles("table.length_gi"),
        arrays.doubles("table.deadline_s"));
  }

  /** There is a row for each task vehicle, or one row when tasks are decided one at a time. */
  static int rowOf(Task task, int rows) {
    return rows == 1 ? 0 : task.vehicle;
  }

  @Override
  int run(Command command) {
    if (command == Command.RESET) {
      reset();
      return 0;
    }
    return step(command == Command.RANKED_STEP);
  }

  /** Starts the episodes that the orders mark. */
  private void reset() {
    forEach(env -> {
      if (orders.restarts(env)) {
        hosts[env] = HOSTS.forNextEpisode(classPath, hosts[env]);
        simulations[env] =
            new Simulation(scenario, pace, hosts[env], orders.seed(env), orders.episode(env));
        state.write(env, simulations[env]);
      }
    });
    writeJobs(0);
    Heap.trim();
  }

  /**
   * Steps every unfinished simulation, and returns the number of tasks that ended. A host's own
   * orchestrator needs no orders, so it plays many slots in one step.
   */
  private int step(boolean ranked) {
    int ended;
    if (threads == 1) {
      // Each simulation's outcomes are written at once, while they are in the processor's cache.
      ended = outcomes.drain(simulations.length, env -> {
        step(env, simulations[env], ranked);
        return simulations[env].offloading.outcomes;
      });
    } else {
      forEach(env -> step(env, simulations[env], ranked));
      ended = drain();
    }
    writeJobs(0);
    return ended;
  }

  private void step(int env, Simulation simulation, boolean ranked) {
    if (simulation.over()) {
      return;
    }
    if (scenario.orchestrator == null) {
      orders.place(env, simulation, ranked);
      simulation.advance();
    } else {
      simulation.playOut(simulation.host.orchestrator());
    }
    state.write(env, simulation);
    if (simulation.over()) {
      simulation.runToEnd();
    }
  }

  /** Writes outcomes that did not fit, and returns how many were left before it did. */
  public synchronized int drain() {
    return outcomes.drain(simulations.length, env -> simulations[env].offloading.outcomes);
  }

  /** Writes a page of the list of jobs. A reset and a step have written the first. */
  public synchronized void writeJobs(int page) {
    state.jobs.writePage(page);
  }

  public double meanOnRoad(long seed) {
    return Simulation.meanOnRoad(scenario, seed);
  }

  public Map<String, Double> loggedTotals(int env) {
    return hosts[env].loggedTotals();
  }

  @Override
  void release() {
    if (!classPath.isEmpty()) {
      HOSTS.giveBack(classPath, hosts);
    }
  }

  private void forEach(IntConsumer work) {
    IntStream chunks = IntStream.range(0, threads);
    (threads > 1 ? chunks.parallel() : chunks).forEach(chunk -> {
      int end = (chunk + 1) * hosts.length / threads;
      for (int env = chunk * hosts.length / threads; env < end; env++) {
        work.accept(env);
      }
    });
  }
}
