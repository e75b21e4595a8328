package offramp.model.workload;

import java.util.Arrays;

/** What a decision can set for a task. Python's {@code CONTROLS} declares each, in lower case. */
public enum Control {
  /** The fraction of the vehicle's transmit power. */
  POWER(1);

  /** The values, by ordinal, of a decision that sets none. */
  static final double[] UNSET = Arrays.stream(values()).mapToDouble(one -> one.unset).toArray();

  private final double unset;

  Control(double unset) {
    this.unset = unset;
  }
}
