package offramp.attach;

import edu.boun.edgecloudsim.core.SimManager;
import java.util.ArrayList;
import java.util.List;
import offramp.model.Tier;
import org.cloudbus.cloudsim.Datacenter;
import org.cloudbus.cloudsim.Vm;

/** The VMs of a tier that one device can use: their cores together, and a core's mean speed. */
record Processors(int cores, double mips) {
  static Processors of(Tier tier, int device) {
    SimManager manager = SimManager.getInstance();
    List<Vm> vms = new ArrayList<>();
    if (tier == Tier.EDGE) {
      int hosts = 0;
      for (Datacenter datacenter : manager.getEdgeServerManager().getDatacenterList()) {
        hosts += datacenter.getHostList().size();
      }
      for (int host = 0; host < hosts; host++) {
        vms.addAll(manager.getEdgeServerManager().getVmList(host));
      }
    } else if (tier == Tier.CLOUD) {
      int hosts = manager.getCloudServerManager().getDatacenter().getHostList().size();
      for (int host = 0; host < hosts; host++) {
        vms.addAll(manager.getCloudServerManager().getVmList(host));
      }
    } else {
      vms.addAll(manager.getMobileServerManager().getVmList(device));
    }
    int cores = 0;
    double mips = 0;
    for (Vm vm : vms) {
      cores += vm.getNumberOfPes();
      mips += vm.getNumberOfPes() * vm.getMips();
    }
    return new Processors(Math.max(cores, 1), Math.max(mips / Math.max(cores, 1), 1));
  }
}
