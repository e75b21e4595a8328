package offramp.gateway;

import java.nio.DoubleBuffer;
import java.util.Arrays;
import java.util.Locale;
import offramp.model.workload.Phase;

/** The columns of a task's record that scenarios and applications have in common. */
final class RecordColumns {
  private final DoubleBuffer inputBits;
  private final DoubleBuffer outputBits;
  private final DoubleBuffer lengthGi;
  /** By the ordinal of their {@link Phase}. */
  private final DoubleBuffer[] phasesS;

  RecordColumns(SharedArrays arrays) {
    inputBits = arrays.doubles("outcomes.input_bits");
    outputBits = arrays.doubles("outcomes.output_bits");
    lengthGi = arrays.doubles("outcomes.length_gi");
    phasesS =
        Arrays.stream(Phase.values())
            .map(
                phase -> arrays.doubles("outcomes." + phase.name().toLowerCase(Locale.ROOT) + "_s"))
            .toArray(DoubleBuffer[] ::new);
  }

  void writeSizes(int at, double input, double output, double length) {
    inputBits.put(at, input);
    outputBits.put(at, output);
    lengthGi.put(at, length);
  }

  void write(int at, Phase phase, double durationS) {
    phasesS[phase.ordinal()].put(at, durationS);
  }
}
