package offramp.episode;

import java.util.Map;
import offramp.model.Settings;

/** An EdgeCloudSim application in a class loader of its own. */
public interface Application {
  /** Runs a whole episode on the caller's thread, and returns the totals of the stock logger. */
  Map<String, Double> run(Settings settings, long seed, Decider decider) throws Exception;
}
