package offramp.model.compute;

import offramp.model.Range;
import offramp.model.Settings;

/** The hardware of one kind of server. {@code powerW} is that of a core while it computes. */
public record Hardware(Range gips, int vms, int cores, double powerW, Discipline discipline) {
  /** Stands where a scenario has no cloud. */
  public static final Hardware NONE = new Hardware(new Range(0, 0), 0, 1, 0, Discipline.SHARED);

  /** Reads a server's section, in a scenario that has this discipline. */
  public static Hardware of(Settings from, Discipline discipline) {
    return new Hardware(from.range("gips"), from.count("vms"), from.count("cores"),
        from.number("power_w"), discipline);
  }

  /** Three-tier Eq. 4 and 7: power times the time at nominal speed. */
  public double computeJ(double workGi, double coreGips) {
    return powerW * workGi / coreGips;
  }
}
