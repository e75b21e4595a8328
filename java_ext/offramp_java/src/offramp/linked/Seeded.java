package offramp.linked;

import java.util.Collections;
import java.util.Date;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;

/**
 * The random numbers of one simulation that the user's code would have taken from the clock. {@code
 * offramp.loading.Reseeding} sends that code here, also in place of {@code ThreadLocalRandom}.
 */
public final class Seeded extends Random {
  private static final long serialVersionUID = 1;
  private static final Seeded STREAM = new Seeded();

  private Seeded() {
    super(0);
  }

  public static Seeded current() {
    return STREAM;
  }

  public static double random() {
    return STREAM.nextDouble();
  }

  public static void shuffle(List<?> list) {
    Collections.shuffle(list, STREAM);
  }

  public static long newSeed() {
    return STREAM.nextLong();
  }

  public static Random newRandom() {
    return new Random(newSeed());
  }

  public static SplittableRandom newSplittableRandom() {
    return new SplittableRandom(newSeed());
  }

  public static Date newDate() {
    return new Date(newSeed());
  }
}
