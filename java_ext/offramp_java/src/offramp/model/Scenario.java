package offramp.model;

import java.util.List;
import offramp.model.compute.Discipline;
import offramp.model.compute.Hardware;
import offramp.model.mobility.Area;
import offramp.model.mobility.RingRoad;
import offramp.model.mobility.Road;
import offramp.model.mobility.Trace;
import offramp.model.mobility.TraceRoad;
import offramp.model.radio.Channel;
import offramp.model.radio.CircleCoverage;
import offramp.model.radio.Collaboration;
import offramp.model.radio.Coverage;
import offramp.model.radio.Fibre;
import offramp.model.radio.RoadsideUnit;
import offramp.model.radio.RsuIndex;
import offramp.model.radio.StretchCoverage;
import offramp.model.workload.TaskType;

/** One scenario's settings. Python's {@code Scenario} documents them; null means switched off. */
public final class Scenario {
  public static final double BITS_PER_KB = 8000;

  /** All of them. A key that only one class needs is read there, from this. */
  public final Settings settings;
  public final int taskVehicles;
  public final int vehicles;
  public final int slots;
  public final double slotS;
  public final boolean reserved;
  public final boolean stockTiming;
  /** Whether every vehicle makes every type of task. */
  public final boolean mixed;
  /** The host's own orchestrator, where one decides in place of an agent. */
  public final Settings orchestrator;
  /** Whether QoE and energy are modelled. */
  public final boolean scored;
  public final Road road;
  public final Area area;
  public final List<RoadsideUnit> rsus;
  public final RsuIndex rsuIndex;
  public final Coverage coverage;
  /** Whether a vehicle can be where no RSU serves it. */
  final boolean gaps;
  public final int parkedVehicles;
  public final List<double[]> parkedAtM;
  /** Vehicles from this one on may compute for others. */
  public final int firstHelper;
  public final Range powerW;
  public final Channel v2i;
  public final Channel v2v;
  public final boolean v2iFades;
  public final boolean v2vFades;
  public final double v2vRangeM;
  public final Fibre man;
  public final Fibre wan;
  public final Hardware cloud;
  public final Hardware service;
  public final Hardware local;
  public final List<TaskType> taskTypes;
  public final Collaboration collaboration;
  final Range batteryStart;
  final double batteryJ;

  /** With no trace, the road is a loop. */
  public Scenario(Settings from, Trace trace) {
    settings = from;
    taskVehicles = from.count("vehicles");
    vehicles = taskVehicles + from.count("service_vehicles");
    slots = from.count("slots");
    slotS = from.number("slot_s");
    Discipline discipline = Discipline.of(from);
    reserved = discipline == Discipline.RESERVED;
    stockTiming = from.text("timing").equals("stock");
    mixed = from.text("application_mix").equals("all");
    orchestrator = from.has("orchestrator") ? from.section("orchestrator") : null;
    scored = from.has("utility");
    road = trace == null ? new RingRoad(from.section("road"))
                         : new TraceRoad(trace, from.section("replay"), slots * slotS);
    area = road.area();
    rsus = from.list("sites", unit -> RoadsideUnit.of(unit, discipline));
    rsuIndex = new RsuIndex(rsus, area, from.count("selection.candidates"));
    gaps = from.flag("circles");
    coverage = gaps ? new CircleCoverage(rsus, area, rsuIndex) : new StretchCoverage(rsus, area);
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
    cloud = hardware("cloud", discipline);
    service = hardware("service", discipline);
    local = hardware("local", discipline);
    taskTypes = TaskType.listed(from);
    collaboration =
        from.has("collaboration") ? Collaboration.of(from.section("collaboration")) : null;
    firstHelper = collaboration != null && collaboration.idleVehicles() ? 0 : taskVehicles;
    batteryStart = from.range("battery.start");
    batteryJ = from.has("battery.capacity_j") ? from.number("battery.capacity_j")
                                              : Double.POSITIVE_INFINITY;
  }

  private Hardware hardware(String key, Discipline discipline) {
    return settings.has(key) ? Hardware.of(settings.section(key), discipline) : null;
  }

  public double slotStartS(int slot) {
    return Clock.snap(slot * slotS);
  }

  public int taskTypeOf(int vehicle) {
    return vehicle % taskTypes.size();
  }
}
