package drivers;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import offramp.model.Host;
import offramp.model.Scenario;
import offramp.model.Settings;
import offramp.model.Simulation;
import offramp.model.Status;
import offramp.model.Vehicle;
import offramp.model.compute.Server;
import offramp.model.workload.Part;
import offramp.model.workload.Task;

/** Runs an episode on a host, and replans and cancels tasks under way. */
public final class Meddler implements Host {
  private final List<Task> placed = new ArrayList<>();
  private final StringBuilder log = new StringBuilder();
  private Host host;
  private Simulation simulation;
  /** Null until {@link #playAtRandom}. */
  private SplittableRandom random;

  public Meddler open(ClassLoader loader, String hostClass, String settings)
      throws ReflectiveOperationException {
    host = loader.loadClass(hostClass).asSubclass(Host.class).getConstructor().newInstance();
    Scenario scenario = new Scenario(Settings.parse(settings), null, null);
    new Simulation(scenario, new Simulation.Pace(false, false), this, 0, 0);
    return this;
  }

  /** Sends the tasks of time 0 to one server, and starts them. */
  public void placeAll(int server) {
    for (Task task : simulation.waiting()) {
      place(task, new int[] {server}, new double[] {1});
    }
    simulation.offloading.launch(0);
  }

  private void place(Task task, int[] servers, double[] shares) {
    simulation.place(task, servers, shares);
    placed.add(task);
  }

  public void replanTask(int task, double nowS, double leftS) {
    host.runUntil(nowS);
    simulation.offloading.transfers.plan(placed.get(task).parts[0], nowS, leftS);
  }

  public void cancelTask(int task, double nowS) {
    host.runUntil(nowS);
    simulation.offloading.cancel(placed.get(task), Status.DEADLINE, nowS);
  }

  /** Places tasks at random. Whenever one ends, another is cancelled or has its upload moved. */
  public void playAtRandom(long seed) {
    random = new SplittableRandom(seed);
    while (!simulation.over()) {
      for (Task task : simulation.waiting()) {
        int own = simulation.world.vehicles[task.vehicle].server.id;
        int other = random.nextInt(simulation.world.servers.size());
        double kept = other == own ? 1 : random.nextInt(3) / 2.0;
        place(task, new int[] {own, other}, new double[] {kept, 1 - kept});
      }
      simulation.advance();
    }
  }

  private void meddle(double nowS) {
    placed.removeIf(task -> task.openParts == 0);
    if (placed.isEmpty()) {
      return;
    }
    Task task = placed.get(random.nextInt(placed.size()));
    Part part = task.parts[task.parts.length - 1];
    if (part.stage == Part.Stage.RADIO && random.nextInt(3) > 0) {
      log.append("replan " + (part.dueS == nowS ? "DUE" : "RADIO") + "\n");
      simulation.offloading.transfers.plan(part, nowS, random.nextInt(3) / 8.0);
    } else if (random.nextBoolean()) {
      log.append("cancel " + part.stage + "\n");
      simulation.offloading.cancel(task, Status.DEADLINE, nowS);
    }
  }

  /** Runs to the end, and returns a line for each thing that happened, in order. */
  public String finish() {
    host.runToEnd();
    double left = simulation.offloading.inFlight();
    for (Server server : simulation.world.servers) {
      left += server.parts.size() + Math.abs(server.uploads) + Math.abs(server.load());
      left += server.reserved ? 0 : server.backlogS(0);
    }
    for (Vehicle vehicle : simulation.world.vehicles) {
      log.append("battery " + vehicle.battery + "\n");
    }
    return log + "left " + left;
  }

  @Override
  public void ended(Task task) {
    host.ended(task);
    log.append(
        "ended " + task.id + " " + task.status + " " + task.finishedS + " " + task.energyJ + "\n");
    if (random != null) {
      meddle(task.finishedS);
    }
  }

  @Override
  public void start(Simulation simulation) {
    this.simulation = simulation;
    host.start(simulation);
  }

  @Override
  public void runUntil(double timeS) {
    host.runUntil(timeS);
  }

  @Override
  public void runToEnd() {
    host.runToEnd();
  }

  @Override
  public void transfer(Part part) {
    host.transfer(part);
  }

  @Override
  public void expire(Task task) {
    host.expire(task);
  }

  @Override
  public void execute(Part part) {
    host.execute(part);
  }

  @Override
  public void cancel(Part part) {
    host.cancel(part);
  }

  @Override
  public double remainingGi(Part part) {
    return host.remainingGi(part);
  }
}
