package offramp.edgecloudsim;

import edu.boun.edgecloudsim.core.SimSettings;
import edu.boun.edgecloudsim.edge_client.mobile_processing_unit.MobileServerManager;
import edu.boun.edgecloudsim.edge_client.mobile_processing_unit.MobileVM;
import java.util.ArrayList;
import java.util.List;
import offramp.model.Tier;
import offramp.model.Vehicle;
import offramp.model.World;
import org.cloudbus.cloudsim.Host;
import org.cloudbus.cloudsim.VmAllocationPolicy;
import org.cloudbus.cloudsim.VmAllocationPolicySimple;

/** One datacenter, with a machine in each vehicle that has a processor. */
final class VehicleServers extends MobileServerManager {
  private final World world;
  private final Datacenters datacenters;

  VehicleServers(World world, Datacenters datacenters) {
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
    List<Host> machines = new ArrayList<>();
    for (Vehicle vehicle : world.vehicles) {
      if (vehicle.server != null) {
        machines.add(
            datacenters.machine(vehicle.server, OptionalClasses.vehicleMachine(vehicle.id)));
      }
    }
    if (!machines.isEmpty()) {
      localDatacenter = datacenters.datacenter(
          "Vehicles", machines, getVmAllocationPolicy(machines, SimSettings.MOBILE_DATACENTER_ID));
    }
  }

  @Override
  public void createVmList(int brokerId) {
    for (Vehicle vehicle : world.vehicles) {
      vmList.add(
          vehicle.server == null ? null : datacenters.vms(vehicle.server, brokerId, MobileVM::new));
    }
  }

  @Override
  public double getAvgUtilization() {
    return Datacenters.meanLoadPct(world, Tier.VEHICLE);
  }

  @Override
  public void terminateDatacenters() {}
}
