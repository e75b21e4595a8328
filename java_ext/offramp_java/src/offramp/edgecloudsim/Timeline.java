package offramp.edgecloudsim;

import edu.boun.edgecloudsim.core.SimSettings;
import offramp.model.Scenario;
import org.cloudbus.cloudsim.core.CloudSim;

/** CloudSim's clock as the model reads it. Subclassing gives a view of the event queues. */
final class Timeline extends CloudSim {
  /** The model's time 0. EdgeCloudSim's devices are idle before it. */
  private static final double START_S = SimSettings.CLIENT_ACTIVITY_START_TIME;

  private Timeline() {}

  static double nowS() {
    return clock() - START_S;
  }

  static double onCloudSimClock(double timeS) {
    return START_S + timeS;
  }

  /** When the last slot ends, on CloudSim's clock. */
  static double endOf(Scenario scenario) {
    return onCloudSimClock(scenario.slotStartS(scenario.slots));
  }

  static double delayUntil(double timeS) {
    return Math.max(0, onCloudSimClock(timeS) - clock());
  }

  /** Whether any entity still has an event in this instant. */
  static boolean instantContinues() {
    return deferred.size() > 0
        || future.size() > 0 && future.iterator().next().eventTime() == clock();
  }
}
