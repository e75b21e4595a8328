package kiosk;

import edu.boun.edgecloudsim.core.SimSettings;
import edu.boun.edgecloudsim.edge_client.Task;
import edu.boun.edgecloudsim.utils.PoissonDistr;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;

/** Tosses a coin in each of the ways that people do without a seed. */
final class Dice extends Alternating {
  /** Loaded only by the policies that remember something. */
  private static final class Memory {
    static final Random COIN = new Random();
    static int tosses;
  }

  private static final class Table {
    static final int[] COUNTS = {0};
  }

  private final Random timed = new Random(System.currentTimeMillis());
  private PoissonDistr poisson;

  Dice(String policy, String scenario) {
    super(policy, scenario);
    // This is how a class finds a file beside itself.
    Dice.class.getProtectionDomain().getCodeSource().getLocation().getPath();
  }

  private boolean heads() {
    switch (policy) {
      case "DICE_MATH":
        return Math.random() < 0.5;
      case "DICE_NEW":
        return new Random().nextBoolean();
      case "DICE_SPLITTABLE":
        return new SplittableRandom().nextBoolean();
      case "DICE_THREAD":
        ThreadLocalRandom local = ThreadLocalRandom.current();
        return local.nextInt(3, 5) == 3;
      case "DICE_SHUFFLE":
        List<Boolean> sides = new ArrayList<>(List.of(true, false));
        Collections.shuffle(sides);
        return sides.get(0);
      case "DICE_CLOCK":
        return timed.nextBoolean();
      case "DICE_POISSON":
        poisson = poisson == null ? new PoissonDistr(3) : poisson;
        return poisson.sample() < 3;
      case "DICE_STATIC":
        return Memory.COIN.nextBoolean();
      case "DICE_COUNTER":
        return Memory.tosses++ < 100;
      case "DICE_TABLE":
        return Table.COUNTS[0]++ < 100;
      default:
        return new SecureRandom().nextBoolean();
    }
  }

  @Override
  public int getDeviceToOffload(Task task) {
    return heads() ? SimSettings.CLOUD_DATACENTER_ID : SimSettings.GENERIC_EDGE_DEVICE_ID;
  }
}
