package kiosk;

import edu.boun.edgecloudsim.cloud_server.*;
import edu.boun.edgecloudsim.core.ScenarioFactory;
import edu.boun.edgecloudsim.edge_client.*;
import edu.boun.edgecloudsim.edge_client.mobile_processing_unit.*;
import edu.boun.edgecloudsim.edge_orchestrator.EdgeOrchestrator;
import edu.boun.edgecloudsim.edge_server.*;
import edu.boun.edgecloudsim.mobility.*;
import edu.boun.edgecloudsim.network.*;
import edu.boun.edgecloudsim.task_generator.*;

/** A user's application: people who wander between two kiosks. */
record KioskFactory(int people, double seconds, String policy, String scenario)
    implements ScenarioFactory {
  public EdgeOrchestrator getEdgeOrchestrator() {
    return policy.startsWith("DICE") ? new Dice(policy, scenario)
                                     : new Alternating(policy, scenario);
  }

  public MobileDeviceManager getMobileDeviceManager() throws Exception {
    return new DefaultMobileDeviceManager();
  }

  public NetworkModel getNetworkModel() {
    return new MM1Queue(people, scenario);
  }

  public MobilityModel getMobilityModel() {
    return new NomadicMobility(people, seconds);
  }

  public LoadGeneratorModel getLoadGeneratorModel() {
    return new IdleActiveLoadGenerator(people, seconds, scenario);
  }

  public MobileServerManager getMobileServerManager() {
    return new DefaultMobileServerManager();
  }

  public CloudServerManager getCloudServerManager() {
    return new DefaultCloudServerManager();
  }

  public EdgeServerManager getEdgeServerManager() {
    return new DefaultEdgeServerManager();
  }
}
