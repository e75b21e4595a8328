package offramp.model.workload;

import java.util.List;
import java.util.stream.IntStream;
import offramp.model.Range;
import offramp.model.Settings;

/**
 * A kind of task: an entry of the scenario's {@code applications}. {@code vmSharePct} is indexed
 * by tier.
 */
public record TaskType(int index, Range inputKb, Range outputKb, Range lengthGi, Range deadlineS,
    double intervalS, double sensitivity, double[] vmSharePct) {
  public static List<TaskType> listed(Settings scenario) {
    return IntStream.range(0, scenario.count("applications"))
        .mapToObj(index -> of(index, scenario.section("applications." + index)))
        .toList();
  }

  private static TaskType of(int index, Settings from) {
    Settings share = from.section("vm_share_pct");
    double onVehicle = share.number("vehicle");
    return new TaskType(index, from.range("input_kb"), from.range("output_kb"),
        from.range("length_gi"), from.range("deadline_s"), from.number("interval_s"),
        from.number("sensitivity"),
        new double[] {share.number("cloud"), share.number("edge"), onVehicle, onVehicle});
  }
}
