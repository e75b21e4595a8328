package offramp.model.compute;

import offramp.model.Clock;
import offramp.model.workload.Part;

/** The exact timing of one VM. Both hosts wake it at {@link #nextFinishS}. */
public interface Processor {
  /** Adds a part. Only a reserved processor is given one before its {@code arrivalS}. */
  void submit(Part part, double nowS);

  /** {@link Clock#NEVER} when idle. */
  double nextFinishS();

  /** Removes and returns the part that ends at {@link #nextFinishS}. */
  Part finishNext();

  /** Removes a part at any other time, and returns the work left of it: 0 if it has finished. */
  double remove(Part part, double nowS);

  /** The work left of a part that is here. */
  double remainingGi(Part part, double nowS);

  /** The work left of all parts. */
  double leftGi(double nowS);

  /** The same for the parts that hold no share of the VM. */
  double unheldGi(double nowS);
}
