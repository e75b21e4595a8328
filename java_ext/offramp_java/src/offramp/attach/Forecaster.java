package offramp.attach;

import edu.boun.edgecloudsim.core.SimSettings;
import edu.boun.edgecloudsim.edge_client.Task;
import edu.boun.edgecloudsim.utils.Location;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import offramp.episode.Request;
import offramp.episode.Request.Status;
import offramp.episode.Trend;
import offramp.model.Tier;
import org.cloudbus.cloudsim.core.CloudSim;

/**
 * Predicts how a task would fare at each target, from what a stock orchestrator can ask now and
 * from how earlier tasks ended. Python's {@code FORECASTS} names the values.
 */
final class Forecaster {
  static final int VALUES = 12;

  /** Columns of {@code SimSettings}' table of applications. */
  private static final int EDGE_SHARE_PCT = 9;
  private static final int CLOUD_SHARE_PCT = 10;
  private static final int LOCAL_SHARE_PCT = 11;

  private static final double TRANSFER_MEMORY_S = 10;
  private static final double MEMORY_S = 3;
  private static final double USUAL_S = 0.1;
  /** Assumed of a link that cannot be probed, until tasks have crossed it: 100 Mbit/s. */
  private static final double ASSUMED_KB_PER_S = 12_500;
  /** The amounts that read as one half. */
  private static final double HALF_S = 1;
  private static final double HALF_NEIGHBOURS = 4;
  private static final double HALF_STAY_S = 200;

  /** A target as used from one access point or, if it is local, from one device. */
  private static final class Site {
    final Trend successes = new Trend(MEMORY_S, 2);
    int inFlight;
  }

  /** What is known of one target, and what it promises for the task at hand. */
  private static final class Outlook {
    final Tier tier;
    final Map<Integer, Site> sites = new HashMap<>();
    final Trend transfers = new Trend(TRANSFER_MEMORY_S, USUAL_S);
    final Trend slowdown = new Trend(MEMORY_S, USUAL_S);
    Processors processors;
    Site site;
    double aloneS;
    double linkS;
    double serviceS;
    boolean blocked;

    Outlook(Tier tier) {
      this.tier = tier;
    }
  }

  private record Sent(Outlook outlook, Site site, double aloneS, double linkS) {}

  private final double[][] kinds = SimSettings.getInstance().getTaskLookUpTable();
  private final double[] meanStayS = SimSettings.getInstance().getMobilityLookUpTable();
  private final List<Target> targets;
  private final Adapter prober;
  private final Outlook[] outlooks;
  private final double[] roundTripS;
  private final int[] inFlight = new int[Tier.values().length];
  private final Map<Integer, Sent> sent = new HashMap<>();

  /** With no {@code prober}, transfers are predicted from their sizes. */
  Forecaster(List<Target> targets, Adapter prober) {
    this.targets = targets;
    this.prober = prober;
    outlooks = targets.stream().map(target -> new Outlook(target.tier())).toArray(Outlook[] ::new);
    roundTripS = new double[outlooks.length];
  }

  private static float squashed(double amount, double half) {
    return (float) (1 - half / (half + amount));
  }

  /**
   * Writes the values of each target in turn, from {@code first} on. {@code probedS} holds the
   * probe's answer for each target, and {@code loads} the mean utilisation of each tier.
   */
  void write(Task task, double[] probedS, float[] loads, float[] seen, int first) {
    if (prober != null) {
      prober.roundTrip(task, targets, probedS, roundTripS);
    }
    double leastS = Double.POSITIVE_INFINITY;
    for (int index = 0; index < outlooks.length; index++) {
      Outlook outlook = outlooks[index];
      long kilobytes = task.getCloudletFileSize() + task.getCloudletOutputSize();
      outlook.linkS = prober != null ? roundTripS[index] : kilobytes / ASSUMED_KB_PER_S;
      predict(outlook, task, loads[outlook.tier.ordinal()], seen, first + VALUES * index);
      leastS = outlook.blocked ? leastS : Math.min(leastS, outlook.serviceS);
    }
    for (int index = 0; index < outlooks.length; index++) {
      Outlook outlook = outlooks[index];
      int end = first + VALUES * (index + 1);
      seen[end - 2] = outlook.blocked ? 0 : (float) (leastS / outlook.serviceS);
      seen[end - 1] = outlook.blocked ? 1 : squashed(outlook.serviceS - leastS, HALF_S);
    }
  }

  /** Writes the values that do not depend on the other targets. */
  private void predict(Outlook outlook, Task task, float load, float[] seen, int at) {
    double nowS = CloudSim.clock();
    boolean local = outlook.tier == Tier.LOCAL;
    Location place = task.getSubmittedLocation();
    if (local || outlook.processors == null) {
      outlook.processors = Processors.of(outlook.tier, task.getMobileDeviceId());
    }
    int where = local ? task.getMobileDeviceId() : place == null ? 0 : place.getServingWlanId();
    Site site = outlook.sites.computeIfAbsent(where, key -> new Site());
    double cores = outlook.processors.cores();
    int rivals = local ? site.inFlight : inFlight[outlook.tier.ordinal()];
    double slowdown = local ? Math.max(1, (rivals + 1) / cores) : outlook.slowdown.at(nowS).ratio();
    boolean cutOff = Double.isInfinite(outlook.linkS);
    double transferS = local ? 0
        : cutOff             ? outlook.linkS
                             : outlook.transfers.at(nowS).line(outlook.linkS);
    double fill = load + sharePct(outlook.tier, task) / 100;
    outlook.site = site;
    outlook.aloneS = task.getCloudletLength() / outlook.processors.mips();
    outlook.serviceS = outlook.aloneS * slowdown + transferS;
    outlook.blocked = cutOff || local && fill > 1 + 1e-6;

    seen[at] = squashed(outlook.aloneS, HALF_S);
    seen[at + 1] = squashed(transferS, HALF_S);
    seen[at + 2] = squashed(outlook.serviceS, HALF_S);
    seen[at + 3] = squashed(slowdown, 1);
    seen[at + 4] = squashed(rivals, cores);
    seen[at + 5] = squashed(site.inFlight, HALF_NEIGHBOURS);
    seen[at + 6] = (float) fill;
    seen[at + 7] = outlook.blocked ? 1 : 0;
    seen[at + 8] = (float) (1 - site.successes.at(nowS).ratio());
    seen[at + 9] = local ? 0 : 1 - squashed(stayS(place), HALF_STAY_S);
  }

  private double sharePct(Tier tier, Task task) {
    return kinds[task.getTaskType()][tier == Tier.EDGE ? EDGE_SHARE_PCT
            : tier == Tier.CLOUD                       ? CLOUD_SHARE_PCT
                                                       : LOCAL_SHARE_PCT];
  }

  /** The mean stay at such a place, as the properties give it. */
  private double stayS(Location place) {
    int type = place == null ? -1 : place.getPlaceTypeIndex();
    return type >= 0 && type < meanStayS.length ? meanStayS[type] : HALF_STAY_S;
  }

  /** The task of the last {@link #write} goes to this target. */
  void sent(Task task, int target) {
    Outlook outlook = outlooks[target];
    outlook.site.inFlight++;
    inFlight[outlook.tier.ordinal()]++;
    sent.put(task.getCloudletId(), new Sent(outlook, outlook.site, outlook.aloneS, outlook.linkS));
  }

  void ended(Request request) {
    Sent was = sent.remove(request.task);
    if (was == null || request.status == Status.UNFINISHED) {
      return;
    }
    double nowS = CloudSim.clock();
    was.site.inFlight--;
    inFlight[was.outlook.tier.ordinal()]--;
    boolean refused = request.status == Status.NO_LINK || request.status == Status.VM_FULL;
    was.site.successes.at(nowS).add(1, refused ? 0 : 1);
    if (request.status == Status.COMPLETED) {
      double transferS = request.uploadS + request.backhaulS + request.returnS;
      was.outlook.slowdown.at(nowS).add(was.aloneS, Math.max(0, request.serviceS - transferS));
      if (Double.isFinite(was.linkS)) {
        was.outlook.transfers.at(nowS).add(was.linkS, transferS);
      }
    }
  }
}
