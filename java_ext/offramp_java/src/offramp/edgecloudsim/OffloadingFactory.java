package offramp.edgecloudsim;

import edu.boun.edgecloudsim.cloud_server.CloudServerManager;
import edu.boun.edgecloudsim.core.ScenarioFactory;
import edu.boun.edgecloudsim.edge_client.MobileDeviceManager;
import edu.boun.edgecloudsim.edge_client.mobile_processing_unit.MobileServerManager;
import edu.boun.edgecloudsim.edge_orchestrator.EdgeOrchestrator;
import edu.boun.edgecloudsim.edge_server.EdgeServerManager;
import edu.boun.edgecloudsim.mobility.MobilityModel;
import edu.boun.edgecloudsim.network.NetworkModel;
import edu.boun.edgecloudsim.task_generator.LoadGeneratorModel;
import offramp.model.Simulation;

/** The parts of the extension, as {@code SimManager} asks for them. */
record OffloadingFactory(Simulation simulation, Datacenters datacenters)
    implements ScenarioFactory {
  @Override
  public LoadGeneratorModel getLoadGeneratorModel() {
    return new VehicleLoad(simulation.scenario);
  }

  @Override
  public EdgeOrchestrator getEdgeOrchestrator() {
    return new AgentOrchestrator(datacenters);
  }

  @Override
  public MobilityModel getMobilityModel() {
    return new RoadMobility(simulation.world);
  }

  @Override
  public NetworkModel getNetworkModel() {
    return new RoadNetwork(simulation);
  }

  @Override
  public EdgeServerManager getEdgeServerManager() {
    return new EdgeServers(simulation.world, datacenters);
  }

  @Override
  public CloudServerManager getCloudServerManager() {
    return new CloudServers(simulation.world, datacenters);
  }

  @Override
  public MobileServerManager getMobileServerManager() {
    return new VehicleServers(simulation.world, datacenters);
  }

  @Override
  public MobileDeviceManager getMobileDeviceManager() throws Exception {
    return new DeviceManager(datacenters);
  }
}
