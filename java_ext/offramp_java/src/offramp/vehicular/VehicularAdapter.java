package offramp.vehicular;

import edu.boun.edgecloudsim.applications.sample_app5.VehicularEdgeOrchestrator;
import edu.boun.edgecloudsim.applications.sample_app5.VehicularNetworkModel;
import edu.boun.edgecloudsim.applications.sample_app5.WekaWrapper;
import edu.boun.edgecloudsim.core.ScenarioFactory;
import edu.boun.edgecloudsim.core.SimManager;
import edu.boun.edgecloudsim.core.SimSettings.NETWORK_DELAY_TYPES;
import edu.boun.edgecloudsim.edge_client.Task;
import edu.boun.edgecloudsim.edge_orchestrator.EdgeOrchestrator;
import java.nio.file.Path;
import java.util.List;
import offramp.attach.Adapter;
import offramp.attach.Target;
import offramp.model.Settings;

/** sample_app5 casts to its own orchestrator, has its own probes, and loads Weka models. */
public final class VehicularAdapter extends Adapter {
  @Override
  public void prepare(Settings settings) {
    if (settings.text("policy").equals("AI_BASED")) {
      // Weka would otherwise make a folder in the user's home.
      System.setProperty("WEKA_HOME", settings.text("scratch"));
      Path models = Path.of(settings.text("properties")).resolveSibling("weka");
      WekaWrapper.getInstance().initialize(
          "MultilayerPerceptron", "LinearRegression", models + "/");
    }
  }

  @Override
  public EdgeOrchestrator orchestrator(ScenarioFactory factory, Settings settings, Choice choice) {
    return new VehicularEdgeOrchestrator(
        settings.count("vehicles"), settings.text("policy"), settings.text("simulation_scenario")) {
      @Override
      public int getDeviceToOffload(Task task) {
        return choice.target(task, super::getDeviceToOffload);
      }
    };
  }

  @Override
  public void probe(Task task, List<Target> targets, double[] delayS) {
    double wlanS = bothWaysS(NETWORK_DELAY_TYPES.WLAN_DELAY, task);
    for (int index = 0; index < delayS.length; index++) {
      int id = targets.get(index).id();
      if (id == VehicularEdgeOrchestrator.CLOUD_DATACENTER_VIA_GSM) {
        delayS[index] = bothWaysS(NETWORK_DELAY_TYPES.GSM_DELAY, task);
      } else if (id == VehicularEdgeOrchestrator.CLOUD_DATACENTER_VIA_RSU) {
        delayS[index] = wlanS + bothWaysS(NETWORK_DELAY_TYPES.WAN_DELAY, task);
      } else {
        delayS[index] = wlanS;
      }
    }
  }

  /** Its probe has both ways already. */
  @Override
  public void roundTrip(Task task, List<Target> targets, double[] probedS, double[] delayS) {
    System.arraycopy(probedS, 0, delayS, 0, delayS.length);
  }

  private static double bothWaysS(NETWORK_DELAY_TYPES link, Task task) {
    VehicularNetworkModel network =
        (VehicularNetworkModel) SimManager.getInstance().getNetworkModel();
    return orCutOff(network.estimateUploadDelay(link, task))
        + orCutOff(network.estimateDownloadDelay(link, task));
  }
}
