package offramp.episode;

import java.util.concurrent.Callable;
import java.util.concurrent.Semaphore;

/**
 * Work that can stop in mid-call. An application asks for a target from deep inside an event, so it
 * needs a thread of its own to wait in.
 */
public final class Coroutine<T> {
  /** An error, because EdgeCloudSim answers an exception with {@code System.exit}. */
  private static final class Abandoned extends Error {
    private static final long serialVersionUID = 1;
  }

  private final Semaphore turn = new Semaphore(0);
  private final Runnable onStop;
  private final Thread thread;
  private boolean abandoned;
  private boolean over;
  private T result;
  private Throwable failure;

  /** Begins at the first {@link #resume}. Calls {@code onStop} at each pause and at its end. */
  public Coroutine(Callable<T> work, ClassLoader loader, Runnable onStop) {
    this.onStop = onStop;
    thread = new Thread(() -> run(work), "offramp application");
    thread.setContextClassLoader(loader);
    thread.setDaemon(true);
    thread.start();
  }

  private void run(Callable<T> work) {
    try {
      awaitTurn();
      result = work.call();
    } catch (Throwable thrown) {
      failure = thrown;
    }
    over = true;
    if (!abandoned) {
      onStop.run();
    }
  }

  private void awaitTurn() {
    turn.acquireUninterruptibly();
    if (abandoned) {
      throw new Abandoned();
    }
  }

  /** For the work itself to call. */
  public void pause() {
    onStop.run();
    awaitTurn();
  }

  public void resume() {
    turn.release();
  }

  public void abandon() throws InterruptedException {
    abandoned = true;
    turn.release();
    thread.join();
  }

  public boolean over() {
    return over;
  }

  public T result() {
    return result;
  }

  public Throwable failure() {
    return failure;
  }
}
