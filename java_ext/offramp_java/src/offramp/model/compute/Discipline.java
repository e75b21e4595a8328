package offramp.model.compute;

import java.util.Locale;
import offramp.model.Settings;

/** How a VM orders its work, by the name that a scenario gives it. */
public enum Discipline {
  SHARED,
  RESERVED;

  public static Discipline of(Settings from) {
    return valueOf(from.text("discipline").toUpperCase(Locale.ROOT));
  }

  public Processor newProcessor(double gips, int cores) {
    return switch (this) {
      case SHARED -> new SharedProcessor(gips, cores);
      case RESERVED -> new ReservedProcessor(gips, cores);
    };
  }
}
