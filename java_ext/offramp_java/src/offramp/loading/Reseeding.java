package offramp.loading;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Turns a class's unseeded random numbers into those of {@code offramp.linked.Seeded}. A JVM has
 * one {@code Math.random} for all its simulations, so seeding that would not do.
 */
final class Reseeding {
  private static final String SEEDED = "offramp/linked/Seeded";
  private static final Set<String> SHARED_GENERATOR = Set.of("java/lang/Math.random()D",
      "java/lang/StrictMath.random()D", "java/util/Collections.shuffle(Ljava/util/List;)V");
  /** For each constructor, the method of {@code Seeded} that takes its place. */
  private static final Map<String, String> UNSEEDED = Map.of("java/util/Random.<init>()V",
      "newRandom", "java/util/SplittableRandom.<init>()V", "newSplittableRandom");
  private static final String DATE = "java/util/Date.<init>()V";
  private static final Set<String> CLOCKS =
      Set.of("java/lang/System.currentTimeMillis()J", "java/lang/System.nanoTime()J");
  private static final Pattern TAKES_SEED =
      Pattern.compile(".*(Random|Twister|/Well).*\\.(<init>|setSeed)\\((J|I|Ljava/util/Date;)\\)V");

  private static final byte NOTHING = 0;
  private static final byte DUPLICATE = 0x59;
  private static final byte LONG_TO_INT = (byte) 0x88;
  private static final byte CALL = (byte) 0xb6;
  private static final byte CALL_CONSTRUCTOR = (byte) 0xb7;
  private static final byte CALL_STATIC = (byte) 0xb8;
  private static final byte NEW = (byte) 0xbb;
  private static final int CALL_BYTES = 3;
  /** {@code new X()} compiles to NEW, DUPLICATE and CALL_CONSTRUCTOR. */
  private static final int NEW_BYTES = 7;

  private final ConstantPool pool;
  private final byte[] code;

  private Reseeding(ConstantPool pool) {
    this.pool = pool;
    code = pool.rest;
  }

  static byte[] applyTo(byte[] classFile) {
    ConstantPool pool;
    try {
      pool = new ConstantPool(classFile);
    } catch (IndexOutOfBoundsException | IllegalArgumentException damaged) {
      return classFile; // The JVM says what is wrong with it.
    }
    pool.replaceInTexts("java/util/concurrent/ThreadLocalRandom", SEEDED);
    for (int index = 1; index < pool.size(); index++) {
      if (SHARED_GENERATOR.contains(pool.method(index))) {
        pool.moveMethod(index, SEEDED);
      }
    }
    Reseeding reseeding = new Reseeding(pool);
    for (int at = 0; at + NEW_BYTES < pool.rest.length; at++) {
      reseeding.mend(at);
    }
    return pool.classFile();
  }

  private String called(int at, byte how) {
    return at + CALL_BYTES <= code.length && code[at] == how
        ? pool.method(ConstantPool.number(code, at + 1))
        : "";
  }

  /** Whether these instructions give the value before them to a generator as its seed. */
  private boolean seeds(int at) {
    int call = code[at] == LONG_TO_INT ? at + 1 : at;
    return TAKES_SEED.matcher(called(call, CALL_CONSTRUCTOR) + called(call, CALL)).matches();
  }

  private void mend(int at) {
    if (code[at] == NEW && code[at + 3] == DUPLICATE) {
      String made = called(at + 4, CALL_CONSTRUCTOR);
      if (UNSEEDED.containsKey(made)) {
        replace(at, NEW_BYTES, UNSEEDED.get(made), "L" + made.split("\\.")[0] + ";");
      } else if (made.equals(DATE) && seeds(at + NEW_BYTES)) {
        replace(at, NEW_BYTES, "newDate", "Ljava/util/Date;");
      }
    } else if (CLOCKS.contains(called(at, CALL_STATIC)) && seeds(at + CALL_BYTES)) {
      replace(at, CALL_BYTES, "newSeed", "J");
    }
  }

  /** The call is padded to the same length, so every jump stays right. */
  private void replace(int at, int bytes, String method, String result) {
    Arrays.fill(code, at, at + bytes, NOTHING);
    ByteBuffer.wrap(code)
        .put(at, CALL_STATIC)
        .putChar(at + 1, (char) pool.addMethod(SEEDED, method, "()" + result));
  }
}
