package offramp.model.compute;

import java.util.Locale;
import offramp.model.Settings;

/** How a VM orders its work. Python's {@code Discipline} has the same order. */
public enum Discipline {
  SHARED,
  RESERVED,
  FIFO,
  EDF;

  static Discipline of(Settings from) {
    return valueOf(from.text("discipline").toUpperCase(Locale.ROOT));
  }

  public Processor newProcessor(double gips, int cores) {
    return switch (this) {
      case SHARED -> new SharedProcessor(gips, cores);
      case RESERVED -> new ReservedProcessor(gips, cores);
      case FIFO, EDF -> new QueueProcessor(gips, cores, this == EDF);
    };
  }
}
