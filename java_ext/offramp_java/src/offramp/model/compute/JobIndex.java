package offramp.model.compute;

import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

/** Finds a processor's entry for a job. It is kept only once asked, since most runs never ask. */
final class JobIndex<J, E> {
  private final Collection<E> entries;
  private final Function<E, J> jobOf;
  private Map<J, E> byJob;

  JobIndex(Collection<E> entries, Function<E, J> jobOf) {
    this.entries = entries;
    this.jobOf = jobOf;
  }

  void added(E entry) {
    if (byJob != null) {
      byJob.put(jobOf.apply(entry), entry);
    }
  }

  void removed(J job) {
    if (byJob != null) {
      byJob.remove(job);
    }
  }

  E find(J job) {
    if (byJob == null) {
      byJob = new HashMap<>();
      entries.forEach(this::added);
    }
    E entry = byJob.get(job);
    if (entry == null) {
      throw new IllegalArgumentException("not on this processor: " + job);
    }
    return entry;
  }
}
