package offramp.attach;

import edu.boun.edgecloudsim.core.SimManager;
import edu.boun.edgecloudsim.core.SimSettings;
import edu.boun.edgecloudsim.edge_client.Task;
import java.util.List;
import offramp.episode.Misfit;
import offramp.episode.Request;
import offramp.model.Tier;
import org.cloudbus.cloudsim.Vm;
import org.cloudbus.cloudsim.core.CloudSim;

/**
 * What an agent sees: the task, what a stock orchestrator can ask at this moment, and the agent's
 * own past choices. Python's {@code Application.features} names the values. Forecasts may follow
 * them.
 */
final class Observer {
  /** Columns of {@code SimSettings}' table of applications. */
  static final int DEADLINE = 13;
  private static final int USAGE_PCT = 0;
  private static final int INTERARRIVAL = 2;
  private static final int ACTIVE = 3;
  private static final int IDLE = 4;
  private static final int INPUT = 5;
  private static final int OUTPUT = 6;
  private static final int LENGTH = 7;

  private static final int COMMON_FEATURES = 7;
  private static final int TARGET_FEATURES = 3;
  private static final double MEMORY_S = 0.25;
  /** The delay that reads as one half. */
  private static final double HALF_DELAY_S = 0.25;

  private final double[][] kinds = SimSettings.getInstance().getTaskLookUpTable();
  private final double[] largest = new double[DEADLINE + 1];
  private final List<Target> targets;
  private final Adapter prober;
  private final boolean[] offered = new boolean[Tier.values().length];
  private final Forecaster forecaster;
  private final float[] loads = new float[Tier.values().length];
  private final int features;
  private final float[] seen;
  private final double[] delayS;
  /** By target: the kilobytes lately sent each way, and those that would fill its link. */
  private final double[] upKb;
  private final double[] downKb;
  private final double[] fullKb;
  private double lastS;

  /** With no {@code prober}, the delays read 0. */
  Observer(List<Target> targets, Adapter prober, int vehicles, boolean forecasts) {
    this.targets = targets;
    this.prober = prober;
    forecaster = forecasts ? new Forecaster(targets, prober) : null;
    features = COMMON_FEATURES + TARGET_FEATURES * targets.size();
    seen = new float[features + (forecasts ? Forecaster.VALUES * targets.size() : 0)];
    delayS = new double[targets.size()];
    upKb = new double[targets.size()];
    downKb = new double[targets.size()];
    fullKb = new double[targets.size()];
    double workloadKbPerS = 0;
    for (double[] kind : kinds) {
      for (int column = 0; column < largest.length; column++) {
        largest[column] = Math.max(largest[column], kind[column]);
      }
      workloadKbPerS += vehicles * kind[USAGE_PCT] / 100 * kind[ACTIVE]
          / (kind[ACTIVE] + kind[IDLE]) / kind[INTERARRIVAL] * Math.max(kind[INPUT], kind[OUTPUT]);
    }
    for (int index = 0; index < fullKb.length; index++) {
      Target target = targets.get(index);
      offered[target.tier().ordinal()] = true;
      fullKb[index] = MEMORY_S * (target.linkKbps() > 0 ? target.linkKbps() / 8 : workloadKbPerS);
    }
  }

  private static float share(double part, double whole) {
    return whole > 0 ? (float) (part / whole) : 0;
  }

  private float load(Tier tier, Task task) {
    if (!offered[tier.ordinal()]) {
      return 0;
    }
    SimManager manager = SimManager.getInstance();
    return share(switch (tier) {
      case EDGE -> manager.getEdgeServerManager().getAvgUtilization();
      case CLOUD -> manager.getCloudServerManager().getAvgUtilization();
      default -> meanLoadPct(manager.getMobileServerManager().getVmList(task.getMobileDeviceId()));
    }, 100);
  }

  private static double meanLoadPct(List<? extends Vm> vms) {
    if (vms == null || vms.isEmpty()) {
      throw new Misfit("The application gives its devices no VM, so it cannot have the target "
          + "`local`. Take that out of `targets`.");
    }
    double sum = 0;
    for (Vm vm : vms) {
      sum += vm.getCloudletScheduler().getTotalUtilizationOfCpu(CloudSim.clock());
    }
    return sum / vms.size();
  }

  /** The array is reused by the next call. */
  float[] observe(Task task) {
    seen[0] = share(task.getCloudletLength(), largest[LENGTH]);
    seen[1] = share(task.getCloudletFileSize(), largest[INPUT]);
    seen[2] = share(task.getCloudletOutputSize(), largest[OUTPUT]);
    seen[3] = share(kinds[task.getTaskType()][DEADLINE], largest[DEADLINE]);
    seen[4] = load(Tier.EDGE, task);
    seen[5] = load(Tier.CLOUD, task);
    seen[6] = load(Tier.LOCAL, task);
    if (prober != null) {
      prober.probe(task, targets, delayS);
    }
    double kept = Math.exp((lastS - CloudSim.clock()) / MEMORY_S);
    lastS = CloudSim.clock();
    for (int index = 0; index < delayS.length; index++) {
      upKb[index] *= kept;
      downKb[index] *= kept;
      int at = COMMON_FEATURES + TARGET_FEATURES * index;
      seen[at] = 1 - share(HALF_DELAY_S, HALF_DELAY_S + delayS[index]);
      seen[at + 1] = share(upKb[index] + task.getCloudletFileSize(), fullKb[index]);
      seen[at + 2] = share(downKb[index] + task.getCloudletOutputSize(), fullKb[index]);
    }
    if (forecaster != null) {
      loads[Tier.EDGE.ordinal()] = seen[4];
      loads[Tier.CLOUD.ordinal()] = seen[5];
      loads[Tier.LOCAL.ordinal()] = seen[6];
      forecaster.write(task, delayS, loads, seen, features);
    }
    return seen;
  }

  void sent(Task task, int target) {
    upKb[target] += task.getCloudletFileSize();
    downKb[target] += task.getCloudletOutputSize();
    if (forecaster != null) {
      forecaster.sent(task, target);
    }
  }

  void ended(Request request) {
    if (forecaster != null) {
      forecaster.ended(request);
    }
  }
}
