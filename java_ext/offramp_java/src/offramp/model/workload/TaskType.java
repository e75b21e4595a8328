package offramp.model.workload;

import offramp.model.Range;
import offramp.model.Settings;

/**
 * A kind of task: an entry of the scenario's {@code applications}. {@code vmSharePct} is indexed
 * by tier.
 */
public record TaskType(Range inputKb, Range outputKb, Range lengthGi, Range deadlineS,
    double intervalS, double sensitivity, double[] vmSharePct) {
  public static TaskType of(Settings from) {
    Settings share = from.section("vm_share_pct");
    double onVehicle = share.number("vehicle");
    return new TaskType(from.range("input_kb"), from.range("output_kb"), from.range("length_gi"),
        from.range("deadline_s"), from.number("interval_s"), from.number("sensitivity"),
        new double[] {share.number("cloud"), share.number("edge"), onVehicle, onVehicle});
  }
}
