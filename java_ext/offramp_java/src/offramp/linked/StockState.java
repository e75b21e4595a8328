package offramp.linked;

import edu.boun.edgecloudsim.core.SimSettings;
import edu.boun.edgecloudsim.utils.SimLogger;
import edu.boun.edgecloudsim.utils.SimUtils;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** Sets and reads EdgeCloudSim's static state. */
public final class StockState {
  /** The least time between events that every bundled application gives CloudSim. */
  public static final double GAP_S = 0.01;

  /** The logger's own field names, spelling included. It has no getters for them. */
  private static final List<String> TOTALS =
      List.of("completedTask", "failedTask", "uncompletedTask", "serviceTime", "QoE",
          "completedTaskOnCloud", "completedTaskOnEdge", "completedTaskOnMobile",
          "failedTaskDueToVmCapacity", "failedTaskDuetoMobility", "refectedTaskDuetoWlanRange");

  /** The private fields that v5.1 renamed, by their names in v4.0 and v5.0. */
  private static final Map<String, String> RENAMED =
      Map.of("BANDWITH_WLAN", "bandwidthWlan", "BANDWITH_MAN", "bandwidthMan", "BANDWITH_WAN",
          "bandwidthWan", "refectedTaskDuetoWlanRange", "rejectedTaskDueToWlanRange");

  private StockState() {}

  /** The seed is scrambled, because {@code Random} starts alike for neighbouring seeds. */
  public static void seed(long seed) {
    SimUtils.RNG.setSeed(new SplittableRandom(seed).nextLong());
    Seeded.current().setSeed(new SplittableRandom(~seed).nextLong());
  }

  public static Field field(Class<?> owner, String name) throws NoSuchFieldException {
    String renamed = RENAMED.get(name);
    boolean isRenamed =
        Arrays.stream(owner.getDeclaredFields()).anyMatch(one -> one.getName().equals(renamed));
    Field field = owner.getDeclaredField(isRenamed ? renamed : name);
    field.setAccessible(true);
    return field;
  }

  public static void loadSettings(Path properties, Path edgeDevices, Path applications)
      throws ReflectiveOperationException {
    // Initialising the same instance again would add to its counts of hosts and VMs.
    field(SimSettings.class, "instance").set(null, null);
    if (!SimSettings.getInstance().initialize(
            properties.toString(), edgeDevices.toString(), applications.toString())) {
      throw new IllegalArgumentException("EdgeCloudSim refused its settings");
    }
  }

  /** The logger's sums over all applications, once it has been stopped. */
  public static Map<String, Double> loggedTotals() throws ReflectiveOperationException {
    int all = SimSettings.getInstance().getTaskLookUpTable().length;
    Map<String, Double> totals = new HashMap<>();
    for (String name : TOTALS) {
      Object sums = field(SimLogger.class, name).get(SimLogger.getInstance());
      totals.put(name, Array.getDouble(sums, all));
    }
    return totals;
  }
}
