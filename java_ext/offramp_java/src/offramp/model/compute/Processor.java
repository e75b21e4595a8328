package offramp.model.compute;

/** The exact timing of one VM. Both hosts wake it at {@link #nextFinishS}. */
public interface Processor<J> {
  static <J> Processor<J> of(boolean reserved, double gips, int cores) {
    return reserved ? new ReservedProcessor<>(gips, cores) : new SharedProcessor<>(gips, cores);
  }

  /** Adds a job whose input is there at {@code arrivalS}. */
  void submit(J job, double lengthGi, double arrivalS);

  /** Infinite when idle. */
  double nextFinishS();

  /** Removes and returns the job that ends at {@link #nextFinishS}. */
  J finishNext();

  double remainingGi(J job, double nowS);
}
