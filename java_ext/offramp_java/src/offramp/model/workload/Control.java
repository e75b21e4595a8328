package offramp.model.workload;

import java.util.Arrays;

/** What a decision can set for a task. Python's {@code CONTROLS} declares each, in lower case. */
public enum Control {
  /** The fraction of the vehicle's transmit power. */
  POWER(1),
  /** The fraction of its own processor's speed. */
  FREQUENCY(1),
  /** The upload's weight in its RSU's bandwidth. */
  BANDWIDTH(1),
  /** The weight of its parts on others' shared processors. */
  COMPUTE(1),
  /** The index of the upload's channel. A negative one leaves it to the radio. */
  CHANNEL(-1);

  /** The values, by ordinal, of a decision that sets none. */
  static final double[] UNSET = Arrays.stream(values()).mapToDouble(one -> one.unset).toArray();

  private final double unset;

  Control(double unset) {
    this.unset = unset;
  }
}
