package offramp.model;

import java.util.Map;
import offramp.model.workload.Part;
import offramp.model.workload.Task;

/**
 * The clock that a simulation runs on. It tells the model when computations and transfers end.
 *
 * <p>Every host keeps one order within an instant. First it takes all computations that end off
 * their processors. Then it reports them, from the highest VM id down, and then the transfers that
 * end, in the order of their parts' ids, and last the tasks that expire, by their ids. One report
 * may replan or cancel what a later one of the same instant would have said, and that one is then
 * left out.
 */
public interface Host {
  /** Forgets any earlier episode and begins this one at time 0. */
  void start(Simulation simulation);

  /** Reports all that happens up to and including {@code timeS}. */
  void runUntil(double timeS);

  /** Runs until every placed task has ended. */
  void runToEnd();

  /**
   * Calls {@link Offloading#transferred} at the part's {@code dueS}, which is later than now, if
   * that is still its {@code dueS} then. So a new call replans a transfer, and a {@code dueS} of
   * {@link Clock#NEVER} cancels it.
   */
  void transfer(Part part);

  /**
   * Calls {@link Offloading#expired} at a placed task's {@code expiresS}, which is later than now.
   */
  void expire(Task task);

  /** The part has joined its VM's processor. Calls {@link Offloading#executed} when it ends. */
  void execute(Part part);

  /** The part has left its VM's processor before its end. */
  void cancel(Part part);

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
