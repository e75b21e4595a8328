package offramp.edgecloudsim;

import java.util.List;
import org.cloudbus.cloudsim.Pe;
import org.cloudbus.cloudsim.Vm;
import org.cloudbus.cloudsim.VmScheduler;

/**
 * Gives each VM the cores that it asks for; its machine was built with enough. CloudSim's
 * space-shared scheduler does the same, in a time that grows with the square of the machine's
 * cores.
 */
final class OwnCores extends VmScheduler {
  OwnCores(List<Pe> cores) {
    super(cores);
  }

  @Override
  public boolean allocatePesForVm(Vm vm, List<Double> mipsShare) {
    getMipsMap().put(vm.getUid(), mipsShare);
    setAvailableMips(getAvailableMips() - mipsShare.size() * vm.getMips());
    return true;
  }

  @Override
  public void deallocatePesForVm(Vm vm) {
    setAvailableMips(getAvailableMips() + getMipsMap().remove(vm.getUid()).size() * vm.getMips());
  }
}
