package offramp.edgecloudsim;

import edu.boun.edgecloudsim.edge_client.Task;
import java.lang.reflect.Constructor;
import java.util.List;
import org.cloudbus.cloudsim.Host;
import org.cloudbus.cloudsim.UtilizationModel;
import org.cloudbus.cloudsim.UtilizationModelFull;
import org.cloudbus.cloudsim.VmScheduler;
import org.cloudbus.cloudsim.provisioners.BwProvisioner;
import org.cloudbus.cloudsim.provisioners.RamProvisioner;

/**
 * Makes objects of the classes that orchestrators cast to, but that a build of one application may
 * lack. No orchestrator of such a build can ask for them, so CloudSim's own classes then serve.
 */
final class OptionalClasses {
  private static final Class<? extends Host> VEHICLE_MACHINE =
      find("mobile_processing_unit.MobileHost", Host.class, Host.class);
  private static final Class<? extends UtilizationModel> CPU_SHARE =
      find("CpuUtilizationModel_Custom", UtilizationModel.class, UtilizationModelFull.class);

  private OptionalClasses() {}

  private static <T> Class<? extends T> find(
      String name, Class<T> type, Class<? extends T> otherwise) {
    try {
      return Class.forName(Task.class.getPackageName() + "." + name).asSubclass(type);
    } catch (ClassNotFoundException absent) {
      return otherwise;
    }
  }

  static Datacenters.MachineMaker<Host> vehicleMachine(int vehicle) {
    return (id, ram, bw, storage, cores, scheduler) -> {
      Constructor<? extends Host> make = VEHICLE_MACHINE.getConstructor(int.class,
          RamProvisioner.class, BwProvisioner.class, long.class, List.class, VmScheduler.class);
      Host machine = make.newInstance(id, ram, bw, storage, cores, scheduler);
      if (VEHICLE_MACHINE != Host.class) {
        VEHICLE_MACHINE.getMethod("setMobileDeviceId", int.class).invoke(machine, vehicle);
      }
      return machine;
    };
  }

  /** Gives the task the model from which an orchestrator predicts its share of a VM. */
  static void addCpuShare(Task task) {
    try {
      task.setUtilizationModelCpu(CPU_SHARE.getConstructor().newInstance());
      if (CPU_SHARE != UtilizationModelFull.class) {
        CPU_SHARE.getMethod("setTask", Task.class).invoke(task.getUtilizationModelCpu(), task);
      }
    } catch (ReflectiveOperationException error) {
      throw new IllegalStateException(CPU_SHARE.getName() + " is not as in EdgeCloudSim", error);
    }
  }
}
