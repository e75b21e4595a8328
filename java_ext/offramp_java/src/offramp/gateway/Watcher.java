package offramp.gateway;

import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;

/**
 * The JVM's one thread that watches doorbells, for as long as short steps follow each other
 * closely. Otherwise it sleeps.
 *
 * <p>Watching takes a core, and no system says reliably whether one is free. So the watcher notes
 * the time that it loses: when it is kept from running, and when it watches in vain. If that is
 * more than a small share, it rests, for twice as long as the last time.
 */
final class Watcher {
  /** With fewer steps, a watch saves less than the wait at its end costs. */
  private static final int WORTHWHILE_STEPS = 8;
  /** A thread may wake on Python's core. The system needs this long to move it to a free one. */
  private static final long SETTLING_NS = 12_000_000;
  /** It may lose one part in this many of the time that it runs. */
  private static final int LOSS_WEIGHT = 20;
  private static final long MOST_CREDIT_NS = 100_000_000;
  private static final long SHORTEST_REST_NS = 1_000_000;
  private static final long LONGEST_REST_NS = 1_000_000_000;
  private static Watcher only;

  private final Thread thread = new Thread(this::run, "offramp watcher");
  private final Queue<MappedBatch> offered = new ConcurrentLinkedQueue<>();
  private final List<MappedBatch> watched = new ArrayList<>();
  private volatile long lastStepNs = System.nanoTime();
  private volatile long restEndNs = System.nanoTime();
  private long patienceNs;
  /** Those of the latest streak. */
  private long steps;
  private long restNs;
  private long creditNs;

  private Watcher() {}

  static synchronized Watcher started() {
    if (only == null) {
      only = new Watcher();
      only.thread.setDaemon(true);
      only.thread.start();
    }
    return only;
  }

  /** Called when a batch has made a step for a Py4J call. */
  void offer(MappedBatch batch, long startedNs) {
    long nowNs = System.nanoTime();
    boolean brisk = Math.max(startedNs - lastStepNs, nowNs - startedNs) < batch.patienceNs;
    lastStepNs = nowNs;
    if (brisk && nowNs - restEndNs >= 0 && !offered.contains(batch)) {
      offered.add(batch);
      LockSupport.unpark(thread);
    }
  }

  private void run() {
    while (true) {
      LockSupport.park();
      if (!offered.isEmpty()) {
        long lostNs = watch();
        watched.forEach(batch -> batch.setWatched(false));
        watched.clear();
        charge(lostNs);
      }
    }
  }

  /** Tries for a worthwhile streak, and returns the time that was lost. */
  private long watch() {
    long wokeNs = System.nanoTime();
    long failedNs = 0;
    do {
      long lostNs = streak();
      if (steps >= WORTHWHILE_STEPS || watched.isEmpty()) {
        return failedNs + lostNs;
      }
      failedNs = System.nanoTime() - wokeNs;
    } while (failedNs < SETTLING_NS);
    return failedNs;
  }

  /** Answers doorbells until a step is late or long, and returns the time that its end lost. */
  private long streak() {
    long lookedNs = System.nanoTime();
    long activeNs = lookedNs;
    steps = 0;
    while (true) {
      boolean admitted = admitOffered();
      int answered = answerAll();
      long nowNs = System.nanoTime();
      long spentNs = nowNs - lookedNs;
      lookedNs = nowNs;
      steps += answered;
      if (answered == 0 && spentNs > patienceNs / 4) {
        return spentNs; // Another thread had this core.
      }
      if (spentNs > patienceNs) {
        return Math.min(spentNs, 2 * patienceNs); // Python has waited this long for a slow step.
      }
      if (admitted || answered > 0) {
        activeNs = nowNs;
        lastStepNs = nowNs;
      } else if (watched.isEmpty() || nowNs - activeNs > patienceNs) {
        return 0;
      }
      earn(spentNs);
      Thread.onSpinWait();
    }
  }

  private boolean admitOffered() {
    MappedBatch batch = offered.poll();
    if (batch == null) {
      return false;
    }
    if (!watched.contains(batch)) {
      watched.add(batch);
    }
    patienceNs = batch.patienceNs;
    batch.setWatched(true);
    return true;
  }

  private int answerAll() {
    int answered = 0;
    for (int index = watched.size() - 1; index >= 0; index--) {
      if (watched.get(index).closed()) {
        watched.remove(index).setWatched(false);
      } else if (watched.get(index).answerDoorbell()) {
        answered++;
      }
    }
    return answered;
  }

  private void earn(long ranNs) {
    creditNs += ranNs;
    if (creditNs >= MOST_CREDIT_NS) {
      creditNs = MOST_CREDIT_NS;
      restNs = 0;
    }
  }

  private void charge(long lostNs) {
    creditNs -= LOSS_WEIGHT * lostNs;
    if (creditNs < 0) {
      creditNs = 0;
      restNs = Math.max(SHORTEST_REST_NS, Math.min(2 * restNs, LONGEST_REST_NS));
      restEndNs = System.nanoTime() + restNs;
      offered.clear();
    }
  }
}
