package offramp.model.workload;

import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import offramp.model.Range;
import offramp.model.Settings;

/**
 * A kind of task: an entry of the scenario's {@code applications}. {@code vmSharePct} is indexed
 * by tier. Where {@code cyclesPerBit} is not null, {@code lengthGi} only spans the lengths.
 */
public record TaskType(int index, Range inputKb, Range outputKb, Range lengthGi, Range cyclesPerBit,
    Range deadlineS, double intervalS, double sensitivity, double[] vmSharePct) {
  public static List<TaskType> listed(Settings scenario) {
    return IntStream.range(0, scenario.count("applications"))
        .mapToObj(index -> of(index, scenario.section("applications." + index)))
        .toList();
  }

  private static TaskType of(int index, Settings from) {
    Settings share = from.section("vm_share_pct");
    double onVehicle = share.number("vehicle");
    return new TaskType(index, from.range("input_kb"), from.range("output_kb"),
        from.range("length_gi"), from.has("cycles_per_bit") ? from.range("cycles_per_bit") : null,
        from.range("deadline_s"), from.number("interval_s"), from.number("sensitivity"),
        new double[] {share.number("cloud"), share.number("edge"), onVehicle, onVehicle});
  }

  double drawLengthGi(double inputBits, SplittableRandom random) {
    return cyclesPerBit == null ? lengthGi.draw(random)
                                : inputBits * cyclesPerBit.draw(random) / 1e9;
  }

  /** The same kind, for one task whose sizes are known. */
  TaskType fixedAt(double inputKb, double outputKb, double lengthGi, double deadlineS) {
    return new TaskType(index, Range.only(inputKb), Range.only(outputKb), Range.only(lengthGi),
        null, Range.only(deadlineS), intervalS, sensitivity, vmSharePct);
  }
}
