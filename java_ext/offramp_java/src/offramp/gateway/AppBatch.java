package offramp.gateway;

import java.io.IOException;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.ToIntBiFunction;
import offramp.episode.Application;

/** Independent simulations of one EdgeCloudSim application, stepped together. */
public final class AppBatch extends MappedBatch {
  private static final Isolated<Application> APPLICATIONS =
      new Isolated<>(Application.class, "offramp.attach.AttachedApplication");

  private final String classPath;
  private final AppArrays arrays;
  private final AppOutcomeWriter outcomes;
  private final Application[] applications;
  private final AppEpisode[] episodes;
  private final AtomicInteger running = new AtomicInteger();
  private final Semaphore allStopped = new Semaphore(0);

  public AppBatch(String lines, String file, String classPath) throws IOException {
    super(lines, file);
    this.classPath = classPath;
    arrays = new AppArrays(shared);
    outcomes = settings.flag("record") ? new AppRecordWriter(shared) : new AppOutcomeWriter(shared);
    episodes = new AppEpisode[shared.size("envs")];
    applications = new Application[episodes.length];
    for (int env = 0; env < episodes.length; env++) {
      applications[env] = APPLICATIONS.borrow(classPath);
    }
  }

  @Override
  int run(Command command) throws InterruptedException {
    if (command == Command.RESET) {
      reset();
      return 0;
    }
    return step();
  }

  /** Gives every simulation a new episode, which begins with the next step. */
  private void reset() throws InterruptedException {
    abandon();
    for (int env = 0; env < episodes.length; env++) {
      applications[env] = APPLICATIONS.forNextEpisode(classPath, applications[env]);
      episodes[env] = new AppEpisode(env, applications[env], settings, arrays, this::stopped);
    }
    Heap.trim();
  }

  /** Hands each decision of these episodes, with the task and the manager, to {@code chooser}. */
  public synchronized void callBack(ToIntBiFunction<Object, Object> chooser) {
    for (AppEpisode episode : episodes) {
      episode.callback = chooser;
    }
  }

  private void stopped() {
    if (running.decrementAndGet() == 0) {
      allStopped.release();
    }
  }

  /** Runs every unfinished episode to its next pause; returns the number of tasks that ended. */
  private int step() {
    running.set(1);
    for (int env = 0; env < episodes.length; env++) {
      arrays.clearRecord(env);
      if (!episodes[env].work.over()) {
        running.incrementAndGet();
        episodes[env].resume();
      }
    }
    stopped();
    allStopped.acquireUninterruptibly();
    for (int env = 0; env < episodes.length; env++) {
      Throwable failure = episodes[env].work.failure();
      if (failure != null) {
        throw new IllegalStateException("the application stopped", failure);
      }
      arrays.setOver(env, episodes[env].work.over());
    }
    return drain();
  }

  /** Writes outcomes that did not fit, and returns how many were left before it did. */
  public synchronized int drain() {
    return outcomes.drain(episodes.length, env -> episodes[env].outcomes);
  }

  public Map<String, Double> loggedTotals(int env) {
    return episodes[env].work.result();
  }

  private void abandon() throws InterruptedException {
    for (AppEpisode episode : episodes) {
      if (episode != null) {
        episode.work.abandon();
      }
    }
  }

  @Override
  void release() throws InterruptedException {
    abandon();
    APPLICATIONS.giveBack(classPath, applications);
  }
}
