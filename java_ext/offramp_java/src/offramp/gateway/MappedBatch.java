package offramp.gateway;

import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import offramp.model.Settings;

/**
 * Java's end of a batch. Python's requests come as Py4J calls, as a word in the mapped file, or as
 * both. Each has a higher number than the one before, and runs once, whichever way it comes first.
 */
public abstract class MappedBatch {
  /** What a request asks for: its number modulo their count, as in Python's {@code Command}. */
  enum Command { RESET, STEP, RANKED_STEP }

  /** The doorbell's words, as in Python's {@code Word}. */
  private enum Word { WATCHED, REQUEST, TAKEN, ANSWERED, RESULT }

  private static final Command[] COMMANDS = Command.values();
  private static final VarHandle WORDS =
      MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());
  private static final long CLOSED = Long.MAX_VALUE;
  private static final int FAILED = -1;

  final Settings settings;
  final SharedArrays shared;
  /** How long the doorbell is watched after a step; 0 for never. */
  final long patienceNs;

  private final ByteBuffer doorbell;
  private final Watcher watcher;
  private volatile long latest;
  private int result;
  private Throwable failure;

  MappedBatch(String lines, String file) throws IOException {
    settings = Settings.parse(lines);
    shared = new SharedArrays(file, settings.section("layout"));
    doorbell = shared.words("doorbell.words");
    boolean secondCore = Runtime.getRuntime().availableProcessors() > 1;
    patienceNs = secondCore ? settings.count("patience_ns") : 0;
    watcher = patienceNs > 0 ? Watcher.started() : null;
  }

  /** Returns the number of tasks that ended. */
  abstract int run(Command command) throws InterruptedException;

  /** Gives back what the simulations have borrowed. */
  abstract void release() throws InterruptedException;

  /** Runs a request unless the watcher has, and gives its result or its failure. */
  public final synchronized int serve(long request) throws Throwable {
    long startedNs = System.nanoTime();
    if (runOnce(request) && watcher != null) {
      watcher.offer(this, startedNs);
    }
    if (failure != null) {
      throw failure;
    }
    return result;
  }

  /** Runs the request in the doorbell, and returns whether there was a new one. */
  final boolean answerDoorbell() {
    long request = (long) WORDS.getAcquire(doorbell, Word.REQUEST.ordinal() * Long.BYTES);
    if (request <= latest) {
      return false;
    }
    set(Word.TAKEN, request);
    synchronized (this) {
      runOnce(request);
      set(Word.RESULT, failure == null ? result : FAILED);
      set(Word.ANSWERED, request);
    }
    return true;
  }

  private boolean runOnce(long request) {
    if (request <= latest) {
      return false;
    }
    latest = request;
    failure = null;
    try {
      result = run(COMMANDS[(int) (request % COMMANDS.length)]);
    } catch (Throwable thrown) {
      failure = thrown;
    }
    return true;
  }

  final void setWatched(boolean watched) {
    set(Word.WATCHED, watched ? 1 : 0);
  }

  private void set(Word word, long value) {
    WORDS.setRelease(doorbell, word.ordinal() * Long.BYTES, value);
  }

  final boolean closed() {
    return latest == CLOSED;
  }

  public final synchronized void close() throws InterruptedException {
    latest = CLOSED;
    failure = new IllegalStateException("the environment is closed");
    release();
  }
}
