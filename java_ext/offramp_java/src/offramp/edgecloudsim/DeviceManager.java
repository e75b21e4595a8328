package offramp.edgecloudsim;

import edu.boun.edgecloudsim.core.SimManager;
import edu.boun.edgecloudsim.edge_client.MobileDeviceManager;
import edu.boun.edgecloudsim.edge_orchestrator.EdgeOrchestrator;
import edu.boun.edgecloudsim.utils.TaskProperty;
import java.util.HashMap;
import java.util.Map;
import offramp.linked.StockState;
import offramp.model.workload.Part;
import offramp.model.workload.Task;
import org.cloudbus.cloudsim.UtilizationModel;
import org.cloudbus.cloudsim.UtilizationModelFull;
import org.cloudbus.cloudsim.Vm;
import org.cloudbus.cloudsim.core.CloudSim;
import org.cloudbus.cloudsim.core.CloudSimTags;
import org.cloudbus.cloudsim.core.SimEvent;

/** The broker: carries parts over the network as CloudSim events, and submits them to VMs. */
final class DeviceManager extends MobileDeviceManager {
  private static final int TRANSFERRED = 7000;
  private static final int EXPIRED = 7003;

  private final Datacenters datacenters;
  /** The cloudlets of the tasks in flight, by the index of their part. */
  private final Map<Task, PartCloudlet[]> cloudlets = new HashMap<>();
  private Instants instants;

  DeviceManager(Datacenters datacenters) throws Exception {
    this.datacenters = datacenters;
  }

  void reportTo(Instants instants) {
    this.instants = instants;
  }

  @Override
  public void initialize() {}

  @Override
  public UtilizationModel getCpuUtilizationModel() {
    return new UtilizationModelFull();
  }

  @Override
  public void submitTask(TaskProperty request) {
    throw new UnsupportedOperationException("the model makes the tasks");
  }

  /** The VMs are already on their hosts. */
  @Override
  protected void createVmsInDatacenter(int first) {}

  /** A task enters the log when its first part is met, which is at its decision. */
  private PartCloudlet[] cloudletsOf(Task task) {
    return cloudlets.computeIfAbsent(task, placed -> {
      TaskLog.created(placed);
      return new PartCloudlet[Task.MAX_PARTS];
    });
  }

  PartCloudlet cloudletOf(Part part) {
    PartCloudlet[] own = cloudletsOf(part.task);
    int index = part.index();
    if (own[index] == null) {
      own[index] = introduce(new PartCloudlet(part));
      own[index].setAssociatedDatacenterId(
          SimManager.getInstance().getEdgeOrchestrator().getDeviceToOffload(own[index]));
    }
    return own[index];
  }

  /** A task that has no placement yet, as an orchestrator is shown it. */
  edu.boun.edgecloudsim.edge_client.Task wholeTask(Task task) {
    UtilizationModel full = new UtilizationModelFull();
    var whole = new edu.boun.edgecloudsim.edge_client.Task(task.vehicle, task.id,
        PartCloudlet.millions(task.lengthGi), 1, PartCloudlet.kilobytes(task.inputBits),
        PartCloudlet.kilobytes(task.outputBits), full, full, full);
    whole.setTaskType(task.type);
    OptionalClasses.addCpuShare(whole);
    return introduce(whole);
  }

  private <T extends edu.boun.edgecloudsim.edge_client.Task> T introduce(T cloudlet) {
    cloudlet.setUserId(getId());
    cloudlet.setSubmittedLocation(SimManager.getInstance().getMobilityModel().getLocation(
        cloudlet.getMobileDeviceId(), CloudSim.clock()));
    return cloudlet;
  }

  void transfer(Part part) {
    TaskLog.transferring(cloudletOf(part));
    schedule(getId(), Timeline.delayUntil(part.dueS), TRANSFERRED,
        new Instants.Transfer(part, part.dueS));
  }

  void expire(Task task) {
    schedule(getId(), Timeline.delayUntil(task.expiresS), EXPIRED, task);
  }

  void execute(Part part) {
    PartCloudlet cloudlet = cloudletOf(part);
    EdgeOrchestrator orchestrator = SimManager.getInstance().getEdgeOrchestrator();
    Vm vm = orchestrator.getVmToOffload(cloudlet, cloudlet.getAssociatedDatacenterId());
    cloudlet.setVmId(vm.getId());
    cloudlet.setAssociatedVmId(vm.getId());
    cloudlet.setAssociatedHostId(vm.getHost().getId());
    TaskLog.assigned(cloudlet);
    if (vm.getHost().getDatacenter() instanceof ExactDatacenter exact) {
      exact.submit(cloudlet, vm);
    } else {
      schedule(vm.getHost().getDatacenter().getId(), datacenters.stockDelayS(part),
          CloudSimTags.CLOUDLET_SUBMIT, cloudlet);
    }
  }

  void cancel(Part part) {
    Vm vm = datacenters.vmOf(part);
    if (vm.getHost().getDatacenter() instanceof ExactDatacenter exact) {
      exact.cancel(part, vm);
      return;
    }
    // A stock datacenter must count the work done so far, and afterwards plan its next finish.
    int stock = vm.getHost().getDatacenter().getId();
    double delayS = datacenters.stockDelayS(part);
    schedule(stock, delayS, CloudSimTags.VM_DATACENTER_EVENT);
    schedule(stock, delayS, CloudSimTags.CLOUDLET_CANCEL, cloudletOf(part));
    schedule(stock, delayS + 2 * StockState.GAP_S, CloudSimTags.VM_DATACENTER_EVENT);
  }

  void ended(Task task) {
    if (cloudlets.remove(task) == null) {
      TaskLog.created(task);
    }
    TaskLog.ended(task);
  }

  @Override
  protected void processCloudletReturn(SimEvent event) {
    instants.executed(((PartCloudlet) event.getData()).part);
  }

  /** Stock datacenters also confirm each cancellation, which needs no answer. */
  @Override
  protected void processOtherEvent(SimEvent event) {
    if (event.getTag() == TRANSFERRED) {
      instants.transferred((Instants.Transfer) event.getData());
    } else if (event.getTag() == EXPIRED) {
      instants.expired((Task) event.getData());
    }
  }
}
