package offramp.model.radio;

import offramp.model.workload.Part;

/**
 * How uploads share one kind of link, in one episode. It tells {@link Transfers} when each ends: at
 * once or when its turn comes, and again whenever its rate changes.
 */
public interface Radio {
  /** A decision has chosen this radio for the part. More decisions of this instant may follow. */
  default void announce(Part part, double nowS) {}

  /** The part is ready to be sent. */
  void add(Part part, double nowS);

  /** Its upload has ended, or was cancelled at any time after it was announced. */
  void remove(Part part, double nowS);
}
