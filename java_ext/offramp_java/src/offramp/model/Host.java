package offramp.model;

import java.util.Map;
import offramp.model.workload.Part;
import offramp.model.workload.Task;

/**
 * The clock and the processors that a simulation runs on.
 *
 * <p>Within one instant a host first reports finished computations, then finished transfers in the
 * order of their parts' ids.
 */
public interface Host {
  /** Forgets any earlier episode and begins this one at time 0. */
  void start(Simulation simulation);

  /** Reports all that happens up to and including {@code timeS}. */
  void runUntil(double timeS);

  /** Runs until every placed task has ended. */
  void runToEnd();

  /** Calls {@link Offloading#transferred} at {@code endS}. */
  void transfer(Part part, double endS);

  /** Runs the part on its VM, not before its arrival, then calls {@link Offloading#executed}. */
  void execute(Part part);

  /** What is left of a part that was given to {@link #execute}. */
  double remainingGi(Part part);

  /** The policy that the scenario names for this episode. */
  default Orchestrator orchestrator() {
    throw new UnsupportedOperationException("this host runs no orchestrator");
  }

  default void ended(Task task) {}

  /** The host's own count of the last finished episode, if it keeps one. */
  default Map<String, Double> loggedTotals() {
    return Map.of();
  }
}
