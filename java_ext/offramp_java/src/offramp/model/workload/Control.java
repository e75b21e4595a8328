package offramp.model.workload;

import java.util.Arrays;
import java.util.Locale;
import java.util.function.Predicate;
import offramp.model.Scenario;
import offramp.model.Tier;
import offramp.model.compute.Discipline;

/** What a decision can set for a task. Python's {@code CONTROLS} declares each, in lower case. */
public enum Control {
  /** The fraction of the vehicle's transmit power. */
  POWER(1, part -> part.receiver != null),
  /** The fraction of its own processor's speed. */
  FREQUENCY(1, part -> part.tier == Tier.LOCAL),
  /** The upload's weight in its RSU's bandwidth. */
  BANDWIDTH(1, Part::usesRsu),
  /** The weight of its parts on others' shared processors. */
  COMPUTE(1, Control::sharesProcessor),
  /** The index of the upload's channel. A negative one leaves it to the radio. */
  CHANNEL(-1, Part::usesRsu) {
    @Override
    double valueFor(Task task, Scenario scenario) {
      return task.channel(scenario.v2i.channels());
    }
  };

  /** The values, by ordinal, of a decision that sets none. */
  static final double[] UNSET = Arrays.stream(values()).mapToDouble(one -> one.unset).toArray();

  private final double unset;
  private final Predicate<Part> actsOn;

  Control(double unset, Predicate<Part> actsOn) {
    this.unset = unset;
    this.actsOn = actsOn;
  }

  private static boolean sharesProcessor(Part part) {
    return part.tier != Tier.LOCAL && part.server != null
        && part.server.hardware.discipline() == Discipline.SHARED;
  }

  /** Its name in Python. */
  public String key() {
    return name().toLowerCase(Locale.ROOT);
  }

  double valueFor(Task task, Scenario scenario) {
    return task.control(this);
  }

  /** Its value for a placed task, whether set or not; NaN if it acts on none of the parts. */
  public double inEffect(Task task, Scenario scenario) {
    for (Part part : task.parts) {
      if (actsOn.test(part)) {
        return valueFor(task, scenario);
      }
    }
    return Double.NaN;
  }
}
