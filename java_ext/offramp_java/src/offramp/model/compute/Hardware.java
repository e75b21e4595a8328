package offramp.model.compute;

import offramp.model.Range;
import offramp.model.Settings;

/** The hardware of one kind of server. One of {@code powerW} and {@code kappa} is 0. */
public record
    Hardware(Range gips, int vms, int cores, double powerW, double kappa, Discipline discipline) {
  /** Stands where a scenario has no cloud. */
  public static final Hardware NONE = new Hardware(Range.only(0), 0, 1, 0, 0, Discipline.SHARED);

  public static Hardware of(Settings from) {
    return new Hardware(from.range("gips"), from.count("vms"), from.count("cores"),
        from.number("power_w"), from.numberOr("kappa", 0), Discipline.of(from));
  }

  /** The power of a core that computes at this speed. kappa f^2 for each cycle is kappa f^3. */
  public double coreW(double coreGips) {
    double hertz = coreGips * 1e9;
    return powerW + kappa * hertz * hertz * hertz;
  }

  /** Three-tier Eq. 4 and 7: power times the time on a core of its own. */
  public double computeJ(double workGi, double coreGips, double frequency) {
    return coreW(frequency * coreGips) * workGi / coreGips;
  }
}
