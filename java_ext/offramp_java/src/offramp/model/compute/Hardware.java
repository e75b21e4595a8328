package offramp.model.compute;

import offramp.model.Range;
import offramp.model.Settings;

/** The hardware of one kind of server. */
public record Hardware(Range gips, int vms, int cores, double powerW) {
  public static Hardware of(Settings from) {
    return new Hardware(
        from.range("gips"), from.count("vms"), from.count("cores"), from.number("power_w"));
  }

  public static Hardware of(Settings scenario, String key) {
    return scenario.has(key) ? of(scenario.section(key)) : null;
  }
}
