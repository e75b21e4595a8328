package offramp.edgecloudsim;

import edu.boun.edgecloudsim.edge_server.EdgeHost;
import edu.boun.edgecloudsim.edge_server.EdgeServerManager;
import edu.boun.edgecloudsim.edge_server.EdgeVM;
import java.util.List;
import offramp.model.Tier;
import offramp.model.World;
import org.cloudbus.cloudsim.Host;
import org.cloudbus.cloudsim.VmAllocationPolicy;
import org.cloudbus.cloudsim.VmAllocationPolicySimple;

/** A datacenter with one machine at each RSU that has a server. */
final class EdgeServers extends EdgeServerManager {
  private final World world;
  private final Datacenters datacenters;

  EdgeServers(World world, Datacenters datacenters) {
    this.world = world;
    this.datacenters = datacenters;
  }

  @Override
  public void initialize() {}

  @Override
  public VmAllocationPolicy getVmAllocationPolicy(List<? extends Host> machines, int index) {
    return new VmAllocationPolicySimple(machines);
  }

  @Override
  public void startDatacenters() throws Exception {
    for (int rsu : world.scenario.servedRsus) {
      EdgeHost machine = datacenters.machine(world.edge(rsu), EdgeHost::new);
      machine.setPlace(RoadMobility.placeOf(world, rsu));
      List<EdgeHost> machines = List.of(machine);
      localDatacenters.add(
          datacenters.datacenter("Edge_" + rsu, machines, getVmAllocationPolicy(machines, rsu)));
    }
  }

  @Override
  public void createVmList(int brokerId) {
    for (int rsu : world.scenario.servedRsus) {
      vmList.add(datacenters.vms(world.edge(rsu), brokerId, EdgeVM::new));
    }
  }

  @Override
  public double getAvgUtilization() {
    return Datacenters.meanLoadPct(world, Tier.EDGE);
  }

  @Override
  public void terminateDatacenters() {}
}
