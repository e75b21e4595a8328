package offramp.edgecloudsim;

import java.util.ArrayList;
import java.util.List;
import offramp.model.Scenario;
import offramp.model.World;
import offramp.model.compute.Discipline;
import offramp.model.compute.Server;
import offramp.model.workload.Part;
import org.cloudbus.cloudsim.CloudletScheduler;
import org.cloudbus.cloudsim.CloudletSchedulerSpaceShared;
import org.cloudbus.cloudsim.CloudletSchedulerTimeShared;
import org.cloudbus.cloudsim.Datacenter;
import org.cloudbus.cloudsim.DatacenterCharacteristics;
import org.cloudbus.cloudsim.Host;
import org.cloudbus.cloudsim.Pe;
import org.cloudbus.cloudsim.ResCloudlet;
import org.cloudbus.cloudsim.Vm;
import org.cloudbus.cloudsim.VmAllocationPolicy;
import org.cloudbus.cloudsim.VmScheduler;
import org.cloudbus.cloudsim.core.CloudSimTags;
import org.cloudbus.cloudsim.core.SimEntity;
import org.cloudbus.cloudsim.provisioners.BwProvisioner;
import org.cloudbus.cloudsim.provisioners.BwProvisionerSimple;
import org.cloudbus.cloudsim.provisioners.PeProvisionerSimple;
import org.cloudbus.cloudsim.provisioners.RamProvisioner;
import org.cloudbus.cloudsim.provisioners.RamProvisionerSimple;

/**
 * Builds CloudSim's hardware for the model's servers, with exact or stock timing. Only processors
 * are modelled, so each VM takes one unit of memory, bandwidth and storage. What CloudSim calls a
 * host is here called a machine.
 */
final class Datacenters {
  interface MachineMaker<H extends Host> {
    H make(int id, RamProvisioner ram, BwProvisioner bw, long storage, List<Pe> cores,
        VmScheduler scheduler) throws ReflectiveOperationException;
  }

  interface VmMaker<V extends Vm> {
    V make(int id, int userId, double mips, int cores, int ram, long bw, long storage, String vmm,
        CloudletScheduler scheduler);
  }

  private final Scenario scenario;
  private final Vm[] vmsByModelId;
  private final List<offramp.model.compute.Vm> modelsByVmId = new ArrayList<>();
  private final double[] lastSubmitS;
  private final List<Datacenter> stockDatacenters = new ArrayList<>();
  private final Host[] machinesByServer;
  private int machinesMade;

  Datacenters(World world) {
    scenario = world.scenario;
    vmsByModelId = new Vm[world.vms.size()];
    machinesByServer = new Host[world.servers.size()];
    lastSubmitS = new double[world.vms.size()];
  }

  <H extends Host> H machine(Server server, MachineMaker<H> maker)
      throws ReflectiveOperationException {
    int room = server.vms.length;
    List<Pe> cores = new ArrayList<>();
    for (int core = 0; core < room * server.cores; core++) {
      // A core reports whole MIPS, and a VM that asks for more is never created.
      cores.add(new Pe(core, new PeProvisionerSimple(Math.ceil(server.gips * 1000))));
    }
    H machine = maker.make(machinesMade++, new RamProvisionerSimple(room),
        new BwProvisionerSimple(room), room, cores, new OwnCores(cores));
    machinesByServer[server.id] = machine;
    return machine;
  }

  Datacenter datacenter(String name, List<? extends Host> machines, VmAllocationPolicy policy)
      throws Exception {
    DatacenterCharacteristics free =
        new DatacenterCharacteristics("x86", "Linux", "Xen", machines, 0, 0, 0, 0, 0);
    if (!scenario.stockTiming) {
      return new ExactDatacenter(name, free, policy);
    }
    Datacenter stock = new Datacenter(name, free, policy, List.of(), 0);
    stockDatacenters.add(stock);
    return stock;
  }

  /** As in EdgeCloudSim, ids run in the order edge, cloud, vehicles. */
  <V extends Vm> List<V> vms(Server server, int brokerId, VmMaker<V> maker) {
    List<V> made = new ArrayList<>();
    for (offramp.model.compute.Vm modelled : server.vms) {
      V vm = maker.make(modelsByVmId.size(), brokerId, server.gips * 1000, server.cores, 1, 1, 1,
          "Xen", scheduler(modelled));
      vmsByModelId[modelled.id] = vm;
      modelsByVmId.add(modelled);
      install(vm, machinesByServer[server.id]);
      made.add(vm);
    }
    return made;
  }

  /** Creating VMs by events takes CloudSim a time that grows with the square of their number. */
  private static void install(Vm vm, Host machine) {
    if (!machine.getDatacenter().getVmAllocationPolicy().allocateHostForVm(vm, machine)) {
      throw new IllegalStateException("VM " + vm.getId() + " does not fit its machine");
    }
    machine.getDatacenter().getVmList().add(vm);
    vm.setBeingInstantiated(false);
    vm.updateVmProcessing(0, machine.getVmScheduler().getAllocatedMipsForVm(vm));
  }

  private CloudletScheduler scheduler(offramp.model.compute.Vm vm) {
    if (!scenario.stockTiming) {
      return new ExactScheduler(scenario, vm);
    }
    return vm.server.hardware.discipline() == Discipline.SHARED
        ? new CloudletSchedulerTimeShared()
        : new CloudletSchedulerSpaceShared();
  }

  offramp.model.compute.Vm modelOf(Vm vm) {
    return modelsByVmId.get(vm.getId());
  }

  Vm vmOf(Part part) {
    return vmsByModelId[part.vm.id];
  }

  /**
   * Stock schedulers know no earliest start, so a booking is held back until its turn and input.
   */
  double stockDelayS(Part part) {
    lastSubmitS[part.vm.id] = Math.max(lastSubmitS[part.vm.id], part.arrivalS);
    return Timeline.delayUntil(lastSubmitS[part.vm.id]);
  }

  double stockRemainingGi(PartCloudlet cloudlet) {
    CloudletScheduler scheduler = vmOf(cloudlet.part).getCloudletScheduler();
    for (ResCloudlet running : scheduler.<ResCloudlet>getCloudletExecList()) {
      if (running.getCloudlet() == cloudlet) {
        return running.getRemainingCloudletLength() / 1000.0;
      }
    }
    return cloudlet.part.lengthGi;
  }

  /** A stock datacenter can skip the update that would end its last cloudlet, and never retry. */
  void wakeStockDatacenters(SimEntity sender) {
    for (Datacenter datacenter : stockDatacenters) {
      sender.schedule(datacenter.getId(), 0, CloudSimTags.VM_DATACENTER_EVENT);
    }
  }

  private static double load(Server server, double slotS) {
    double sum = 0;
    for (offramp.model.compute.Vm vm : server.vms) {
      sum += vm.load() > 0 ? vm.load() : ExactScheduler.busy(vm, slotS);
    }
    return sum / Math.max(1, server.vms.length);
  }

  static double meanLoadPct(World world, offramp.model.Tier tier) {
    return 100
        * world.servers.stream()
              .filter(server -> server.tier == tier && server.vms.length > 0)
              .mapToDouble(server -> load(server, world.scenario.slotS))
              .average()
              .orElse(0);
  }
}
