package offramp.model;

import java.util.List;
import java.util.Locale;

/** One scenario's settings. Python's {@code Scenario} documents them; null means switched off. */
public final class Scenario {
  public static final double BITS_PER_KB = 8000;

  /** When tasks arrive. */
  enum Pattern { TOGETHER, STAGGERED, PERIODIC, POISSON }

  /** A kind of task. {@code vmSharePct} is indexed by tier. */
  public record Application(Range inputKb, Range outputKb, Range lengthGi, Range deadlineS,
      double intervalS, double sensitivity, double[] vmSharePct) {
    static Application of(Settings from) {
      Settings share = from.section("vm_share_pct");
      double onVehicle = share.number("vehicle");
      return new Application(from.range("input_kb"), from.range("output_kb"),
          from.range("length_gi"), from.range("deadline_s"), from.number("interval_s"),
          from.number("sensitivity"),
          new double[] {share.number("cloud"), share.number("edge"), onVehicle, onVehicle});
    }
  }

  /** The hardware of one kind of server. */
  public record Hardware(Range gips, int vms, int cores, double powerW) {
    static Hardware of(Settings from) {
      return new Hardware(
          from.range("gips"), from.count("vms"), from.count("cores"), from.number("power_w"));
    }

    static Hardware of(Settings scenario, String key) {
      return scenario.has(key) ? of(scenario.section(key)) : null;
    }
  }

  /** A fibre link that gives every flow its full rate. */
  public record Fibre(double rateBps, double latencyS, double powerW) {
    static Fibre of(Settings from) {
      return new Fibre(from.number("rate_bps"), from.number("latency_s"), from.number("power_w"));
    }

    /** Three-tier Eq. 6, and each direction of Eq. 8. */
    public double delayS(double bits) {
      return bits / rateBps + latencyS;
    }
  }

  public final int taskVehicles;
  public final int vehicles;
  public final double taskProbability;
  public final int slots;
  public final double slotS;
  public final boolean reserved;
  public final boolean stockTiming;
  final Pattern pattern;
  final boolean slotted;
  /** Whether every vehicle runs every application. */
  final boolean mixed;
  /** The host's own orchestrator, where one decides in place of an agent. */
  public final Settings orchestrator;
  /** Whether QoE and energy are modelled. */
  public final boolean scored;
  final Road road;
  public final Area area;
  public final List<Site> sites;
  final SiteIndex siteIndex;
  final Coverage coverage;
  /** Whether a vehicle can be where no RSU serves it. */
  final boolean gaps;
  final int parkedVehicles;
  final List<double[]> parkedAtM;
  /** Vehicles from this one on may compute for others. */
  final int firstHelper;
  public final Range powerW;
  public final Channel v2i;
  public final Channel v2v;
  final boolean v2iFades;
  final boolean v2vFades;
  public final double v2vRangeM;
  public final Fibre man;
  public final Fibre wan;
  public final Hardware cloud;
  public final Hardware service;
  public final Hardware local;
  public final List<Application> applications;
  final Collaboration collaboration;
  final Range batteryStart;
  final double batteryJ;

  /** With no trace, the road is a loop. */
  public Scenario(Settings from, Trace trace) {
    taskVehicles = from.count("vehicles");
    vehicles = taskVehicles + from.count("service_vehicles");
    taskProbability = from.number("task_probability");
    slots = from.count("slots");
    slotS = from.number("slot_s");
    reserved = from.text("discipline").equals("reserved");
    stockTiming = from.text("timing").equals("stock");
    pattern = Pattern.valueOf(from.text("arrivals").toUpperCase(Locale.ROOT));
    slotted = from.flag("slotted");
    mixed = from.text("application_mix").equals("all");
    orchestrator = from.has("orchestrator") ? from.section("orchestrator") : null;
    scored = from.has("utility");
    road = trace == null ? new RingRoad(from.section("road"))
                         : new TraceRoad(trace, from.section("replay"), slots * slotS);
    area = road.area();
    sites = from.list("sites", Site::of);
    siteIndex = new SiteIndex(sites, area, from.count("selection.candidates"));
    gaps = from.flag("circles");
    coverage = gaps ? new CircleCoverage(sites, area, siteIndex) : new StretchCoverage(sites, area);
    parkedVehicles = from.count("parked_vehicles");
    parkedAtM = from.list("parked_at_m", place -> place.numbers("xy"));
    Settings radio = from.section("radio");
    powerW = radio.range("power_w");
    v2i = Channel.of(radio, "v2i");
    v2v = Channel.of(radio, "v2v");
    v2iFades = radio.text("v2i.fading").equals("rayleigh");
    v2vFades = radio.text("v2v.fading").equals("rayleigh");
    v2vRangeM = radio.number("v2v_range_m");
    man = Fibre.of(from.section("man"));
    wan = Fibre.of(from.section("wan"));
    cloud = Hardware.of(from, "cloud");
    service = Hardware.of(from, "service");
    local = Hardware.of(from, "local");
    applications = from.list("applications", Application::of);
    collaboration =
        from.has("collaboration") ? Collaboration.of(from.section("collaboration")) : null;
    firstHelper = collaboration != null && collaboration.idleVehicles() ? 0 : taskVehicles;
    batteryStart = from.range("battery.start");
    batteryJ = from.has("battery.capacity_j") ? from.number("battery.capacity_j")
                                              : Double.POSITIVE_INFINITY;
  }

  public double slotStartS(int slot) {
    return Clock.snap(slot * slotS);
  }

  /** When the vehicle that has this turn in a slot makes its task. */
  double arrivalS(int slot, int turn) {
    return pattern == Pattern.STAGGERED ? Clock.snap((slot + (double) turn / taskVehicles) * slotS)
                                        : slotStartS(slot);
  }

  public int applicationOf(int vehicle) {
    return vehicle % applications.size();
  }
}
