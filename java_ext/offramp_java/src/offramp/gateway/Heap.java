package offramp.gateway;

/**
 * Frees what earlier episodes left behind. On JDK 25 the serial collector would rather grow the
 * heap, up to a quarter of the machine's memory, than collect its old generation.
 */
final class Heap {
  private static final long SLACK_BYTES = 128L << 20;
  private static long liveBytes;

  private Heap() {}

  private static long usedBytes() {
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }

  /** Collects once the heap has doubled, so that the cost stays in proportion to the work. */
  static synchronized void trim() {
    if (usedBytes() > 2 * liveBytes + SLACK_BYTES) {
      System.gc();
      liveBytes = usedBytes();
    }
  }
}
