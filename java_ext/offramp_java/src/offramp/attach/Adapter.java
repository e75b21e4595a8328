package offramp.attach;

import edu.boun.edgecloudsim.core.ScenarioFactory;
import edu.boun.edgecloudsim.core.SimManager;
import edu.boun.edgecloudsim.edge_client.Task;
import edu.boun.edgecloudsim.edge_orchestrator.EdgeOrchestrator;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToIntFunction;
import offramp.model.Settings;
import offramp.model.Tier;

/** What differs between applications. This one serves those that use only the core interfaces. */
public class Adapter {
  /** Answers {@code getDeviceToOffload}, given the application's own way of doing so. */
  public interface Choice {
    int target(Task task, ToIntFunction<Task> own);
  }

  /** Does what the application's {@code main} does between reading its settings and starting. */
  public void prepare(Settings settings) throws Exception {}

  public EdgeOrchestrator orchestrator(ScenarioFactory factory, Settings settings, Choice choice) {
    return new ChoosingOrchestrator(factory.getEdgeOrchestrator(), choice);
  }

  /** Estimates the network delay to each target, with no side effect: infinite if it is cut off. */
  public void probe(Task task, List<Target> targets, double[] delayS) {
    for (int index = 0; index < delayS.length; index++) {
      Target target = targets.get(index);
      if (target.tier() != Tier.LOCAL) {
        delayS[index] = orCutOff(SimManager.getInstance().getNetworkModel().getUploadDelay(
            task.getMobileDeviceId(), target.id(), task));
      }
    }
  }

  /**
   * Estimates the delay to each target and back, given the answers of {@link #probe}. The way back
   * is probed as an upload of the result, since only uploads are known to have no side effect.
   */
  public void roundTrip(Task task, List<Target> targets, double[] probedS, double[] delayS) {
    Task result = new Task(task.getMobileDeviceId(), task.getCloudletId(), task.getCloudletLength(),
        task.getNumberOfPes(), task.getCloudletOutputSize(), task.getCloudletFileSize(),
        task.getUtilizationModelCpu(), task.getUtilizationModelRam(), task.getUtilizationModelBw());
    result.setTaskType(task.getTaskType());
    result.setSubmittedLocation(task.getSubmittedLocation());
    Arrays.fill(delayS, 0);
    probe(result, targets, delayS);
    for (int index = 0; index < delayS.length; index++) {
      delayS[index] += probedS[index];
    }
  }

  /** EdgeCloudSim's network models answer 0 or less for a saturated link. */
  protected static double orCutOff(double delayS) {
    return delayS > 0 ? delayS : Double.POSITIVE_INFINITY;
  }
}
