package offramp.attach;

import edu.boun.edgecloudsim.core.SimSettings;
import edu.boun.edgecloudsim.utils.SimLogger;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.AbstractMap;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import offramp.episode.Decider;
import offramp.episode.Request;
import offramp.episode.Request.Status;
import offramp.linked.StockState;
import offramp.model.Tier;
import org.cloudbus.cloudsim.core.CloudSim;

/**
 * Takes the place of {@code SimLogger}'s private map of open tasks. Every ending removes its task
 * from that map, also those that the application never tells its orchestrator about.
 */
final class OutcomeWatch extends AbstractMap<Integer, Object> {
  private static final MethodHandle STATUS = getter("status", SimLogger.TASK_STATUS.class);
  private static final MethodHandle DEVICE = getter("deviceId", int.class);
  private static final MethodHandle TYPE = getter("taskType", int.class);
  private static final MethodHandle VM_TYPE = getter("vmType", int.class);
  private static final MethodHandle START = getter("taskStartTime", double.class);
  private static final MethodHandle END = getter("taskEndTime", double.class);
  private static final MethodHandle QOE = getter("QoE", double.class);
  private static final MethodHandle WARMING_UP = getter("isInWarmUpPeriod", boolean.class);
  private static final MethodHandle LENGTH = getter("taskLenght", int.class);
  private static final MethodHandle INPUT = getter("taskInputType", int.class);
  private static final MethodHandle OUTPUT = getter("taskOutputSize", int.class);
  private static final MethodHandle[] UPLOAD = delays("Upload", "lan", "gsm");
  private static final MethodHandle[] BACKHAUL = delays("Upload", "man", "wan");
  private static final MethodHandle[] RETURN = delays("Download", "lan", "gsm", "man", "wan");

  /** Our record of a task, and the logger's. An application may make either first. */
  private static final class Open {
    final Request request;
    Object logged;

    Open(int task) {
      request = new Request(task, CloudSim.clock());
    }
  }

  private final Map<Integer, Open> open = new HashMap<>();
  private final double[][] kinds = SimSettings.getInstance().getTaskLookUpTable();
  private final Decider decider;
  private final Observer observer;
  private final boolean scored;

  OutcomeWatch(Decider decider, Observer observer, boolean scored) {
    this.observer = observer;
    this.decider = decider;
    this.scored = scored;
  }

  private static MethodHandle getter(String name, Class<?> type) {
    try {
      Class<?> item = Class.forName(SimLogger.class.getPackageName() + ".LogItem");
      return MethodHandles.lookup()
          .unreflectGetter(StockState.field(item, name))
          .asType(MethodType.methodType(type, Object.class));
    } catch (ReflectiveOperationException error) {
      throw new IllegalStateException("this SimLogger does not keep a task's " + name, error);
    }
  }

  private static MethodHandle[] delays(String direction, String... links) {
    return Arrays.stream(links)
        .map(link -> getter(link + direction + "Delay", double.class))
        .toArray(MethodHandle[] ::new);
  }

  private static double sumS(MethodHandle[] delays, Object logged) throws Throwable {
    double sumS = 0;
    for (MethodHandle delay : delays) {
      sumS += (double) delay.invokeExact(logged);
    }
    return sumS;
  }

  Request requestOf(int task) {
    return open.computeIfAbsent(task, Open::new).request;
  }

  @Override
  public Object put(Integer task, Object logged) {
    open.computeIfAbsent(task, Open::new).logged = logged;
    return null;
  }

  @Override
  public Object get(Object task) {
    Open found = open.get(task);
    return found == null ? null : found.logged;
  }

  @Override
  public Object remove(Object task) {
    Open ended = open.remove(task);
    report(ended);
    return ended.logged;
  }

  /** The logger clears its map at the stop, when the tasks in it are still in flight. */
  @Override
  public void clear() {
    open.values()
        .stream()
        .filter(left -> left.logged != null)
        .sorted(Comparator.comparingInt(left -> left.request.task))
        .forEach(this::report);
    open.clear();
  }

  @Override
  public Set<Entry<Integer, Object>> entrySet() {
    return open.values()
        .stream()
        .filter(left -> left.logged != null)
        .map(left -> Map.entry(left.request.task, left.logged))
        .collect(Collectors.toSet());
  }

  private void report(Open ended) {
    try {
      read(ended.logged, ended.request);
    } catch (Throwable error) {
      throw new IllegalStateException("task " + ended.request.task + " was never logged", error);
    }
    observer.ended(ended.request);
    decider.ended(ended.request);
  }

  private void read(Object logged, Request request) throws Throwable {
    request.status = statusOf((SimLogger.TASK_STATUS) STATUS.invokeExact(logged));
    boolean completed = request.status == Status.COMPLETED;
    boolean finished = request.status != Status.UNFINISHED;
    request.vehicle = (int) DEVICE.invokeExact(logged);
    request.application = (int) TYPE.invokeExact(logged);
    request.deadlineS = kinds[request.application][Observer.DEADLINE];
    request.tier = completed ? tierOf((int) VM_TYPE.invokeExact(logged)) : null;
    request.finishedS = finished ? (double) END.invokeExact(logged) : Double.NaN;
    request.serviceS =
        completed ? request.finishedS - (double) START.invokeExact(logged) : Double.NaN;
    request.qoe = !scored ? Double.NaN : completed ? (double) QOE.invokeExact(logged) / 100 : 0;
    request.counted = finished && !(boolean) WARMING_UP.invokeExact(logged);
    if (decider.records() || decider.forecasts()) {
      readRecord(logged, request);
    }
  }

  /** A delay is logged when its transfer starts, so only a completed task has spent them all. */
  private static void readRecord(Object logged, Request request) throws Throwable {
    request.setSizes((int) INPUT.invokeExact(logged), (int) OUTPUT.invokeExact(logged),
        (int) LENGTH.invokeExact(logged));
    if (request.status == Status.COMPLETED) {
      request.uploadS = sumS(UPLOAD, logged);
      request.backhaulS = sumS(BACKHAUL, logged);
      request.returnS = sumS(RETURN, logged);
    }
  }

  private static Tier tierOf(int vmType) {
    return vmType == SimSettings.VM_TYPES.CLOUD_VM.ordinal() ? Tier.CLOUD
        : vmType == SimSettings.VM_TYPES.MOBILE_VM.ordinal() ? Tier.LOCAL
                                                             : Tier.EDGE;
  }

  private static Status statusOf(SimLogger.TASK_STATUS logged) {
    return switch (logged) {
      case COMLETED -> Status.COMPLETED;
      case REJECTED_DUE_TO_VM_CAPACITY -> Status.VM_FULL;
      case UNFINISHED_DUE_TO_MOBILITY -> Status.HANDOVER;
      case REJECTED_DUE_TO_WLAN_COVERAGE, REJECTED_DUE_TO_BANDWIDTH, UNFINISHED_DUE_TO_BANDWIDTH ->
        Status.NO_LINK;
      default -> Status.UNFINISHED;
    };
  }
}
