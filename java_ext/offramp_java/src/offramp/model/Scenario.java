package offramp.model;

import java.util.List;
import java.util.stream.IntStream;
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
import offramp.model.workload.Objective;
import offramp.model.workload.TaskTable;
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
  /** Whether a task is dropped at its deadline. */
  final boolean drops;
  public final boolean stockTiming;
  /** Whether every vehicle makes every type of task. */
  public final boolean mixed;
  /** The host's own orchestrator, where one decides in place of an agent. */
  public final Settings orchestrator;
  /** Whether QoE is modelled. */
  public final boolean scored;
  public final Objective objective;
  public final Road road;
  public final Area area;
  public final List<RoadsideUnit> rsus;
  /** The indices of the RSUs that have a server, in order. */
  public final int[] servedRsus;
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
  public final double v2vRangeM;
  public final Fibre man;
  public final Fibre wan;
  public final Hardware cloud;
  public final Hardware service;
  public final Hardware local;
  public final List<TaskType> taskTypes;
  public final TaskTable taskTable;
  public final Collaboration collaboration;
  final Range batteryStart;
  final double batteryJ;

  /** With no trace, the road is a loop. With no table, the tasks are drawn. */
  public Scenario(Settings from, Trace trace, TaskTable taskTable) {
    settings = from;
    this.taskTable = taskTable;
    taskVehicles = from.count("vehicles");
    vehicles = taskVehicles + from.count("service_vehicles");
    slots = from.count("slots");
    slotS = from.number("slot_s");
    drops = from.text("late").equals("drop");
    stockTiming = from.text("timing").equals("stock");
    mixed = from.text("application_mix").equals("all");
    orchestrator = from.has("orchestrator") ? from.section("orchestrator") : null;
    scored = from.has("utility");
    objective = from.has("objective") ? Objective.of(from.section("objective")) : null;
    road = trace == null ? new RingRoad(from.section("road"))
                         : new TraceRoad(trace, from.section("replay"), slots, slotS);
    area = road.area();
    rsus = from.list("sites", RoadsideUnit::of);
    servedRsus =
        IntStream.range(0, rsus.size()).filter(rsu -> rsus.get(rsu).relay() == rsu).toArray();
    rsuIndex = new RsuIndex(rsus, servedRsus, area, from.count("selection.candidates"));
    gaps = from.flag("circles");
    coverage = gaps ? new CircleCoverage(rsus, area, rsuIndex) : new StretchCoverage(rsus, area);
    parkedVehicles = from.count("parked_vehicles");
    parkedAtM = from.list("parked_at_m", place -> place.numbers("xy"));
    Settings radio = from.section("radio");
    powerW = radio.range("power_w");
    v2i = Channel.of(radio, "v2i");
    v2v = Channel.of(radio, "v2v");
    v2vRangeM = radio.number("v2v_range_m");
    man = Fibre.of(from.section("man"));
    wan = Fibre.of(from.section("wan"));
    cloud = hardware("cloud");
    service = hardware("service");
    local = hardware("local");
    taskTypes = TaskType.listed(from);
    collaboration =
        from.has("collaboration") ? Collaboration.of(from.section("collaboration")) : null;
    firstHelper = collaboration != null && collaboration.idleVehicles() ? 0 : taskVehicles;
    batteryStart = from.range("battery.start");
    batteryJ = from.numberOr("battery.capacity_j", Double.POSITIVE_INFINITY);
  }

  private Hardware hardware(String key) {
    return settings.has(key) ? Hardware.of(settings.section(key)) : null;
  }

  public double slotStartS(int slot) {
    return Clock.snap(slot * slotS);
  }

  /** A time on the clock's grid. One that only rounding parts from a slot's start becomes that. */
  public double onGrid(double timeS) {
    double startS = Clock.snap(Math.rint(timeS / slotS) * slotS);
    return Math.abs(startS - timeS) <= Clock.SLACK_S / 2 ? startS : Clock.snap(timeS);
  }

  public int taskTypeOf(int vehicle) {
    return vehicle % taskTypes.size();
  }
}
