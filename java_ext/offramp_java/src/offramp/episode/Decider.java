package offramp.episode;

/** What a running application calls. */
public interface Decider {
  /** Numbers the decision that is due. Returns false if the application's own policy takes it. */
  boolean takes(Request request);

  /** The index of a target. {@code task} and {@code manager} are EdgeCloudSim's objects. */
  int choose(Request request, float[] observation, Object task, Object manager);

  /** Whether observations end in forecasts. If so, the application's own policy is watched. */
  boolean forecasts();

  /** The application's own policy has chosen the request's target. */
  void watched(Request request, float[] observation);

  /** Whether a request that has ended is to have its sizes and logged delays. */
  boolean records();

  void ended(Request request);
}
