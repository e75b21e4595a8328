package offramp.model.radio;

import offramp.model.workload.Part;

/**
 * How uploads share one kind of link, in one episode. It gives each its end through {@link
 * Transfers#plan}: at once or when its turn comes, and again whenever its rate changes.
 */
public interface Radio {
  /** The part is ready to be sent. */
  void add(Part part, double nowS);

  /** Its upload has ended, or was cancelled. */
  void remove(Part part, double nowS);
}
