package offramp.edgecloudsim;

import edu.boun.edgecloudsim.cloud_server.CloudServerManager;
import edu.boun.edgecloudsim.cloud_server.CloudVM;
import edu.boun.edgecloudsim.core.SimSettings;
import java.util.List;
import offramp.model.Tier;
import offramp.model.World;
import org.cloudbus.cloudsim.Host;
import org.cloudbus.cloudsim.VmAllocationPolicy;
import org.cloudbus.cloudsim.VmAllocationPolicySimple;

/** The cloud's datacenter, with one machine, where the scenario has a cloud. */
final class CloudServers extends CloudServerManager {
  private final World world;
  private final Datacenters datacenters;

  CloudServers(World world, Datacenters datacenters) {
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
    if (world.scenario.cloud != null) {
      List<Host> machines = List.of(datacenters.<Host>machine(world.cloud(), Host::new));
      localDatacenter = datacenters.datacenter(
          "Cloud", machines, getVmAllocationPolicy(machines, SimSettings.CLOUD_DATACENTER_ID));
    }
  }

  @Override
  public void createVmList(int brokerId) {
    vmList.add(datacenters.vms(world.cloud(), brokerId, CloudVM::new));
  }

  @Override
  public double getAvgUtilization() {
    return Datacenters.meanLoadPct(world, Tier.CLOUD);
  }

  @Override
  public void terminateDatacenters() {}
}
