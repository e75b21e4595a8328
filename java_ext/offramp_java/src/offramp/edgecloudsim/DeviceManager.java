package offramp.edgecloudsim;

import edu.boun.edgecloudsim.core.SimManager;
import edu.boun.edgecloudsim.edge_client.CpuUtilizationModel_Custom;
import edu.boun.edgecloudsim.edge_client.MobileDeviceManager;
import edu.boun.edgecloudsim.edge_orchestrator.EdgeOrchestrator;
import edu.boun.edgecloudsim.utils.TaskProperty;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import offramp.model.Offloading;
import offramp.model.Part;
import offramp.model.Task;
import org.cloudbus.cloudsim.UtilizationModel;
import org.cloudbus.cloudsim.UtilizationModelFull;
import org.cloudbus.cloudsim.Vm;
import org.cloudbus.cloudsim.core.CloudSim;
import org.cloudbus.cloudsim.core.CloudSimTags;
import org.cloudbus.cloudsim.core.SimEvent;

/**
 * The broker: carries parts over the network as CloudSim events and submits them to VMs.
 *
 * <p>CloudSim runs simultaneous events in the order of entity ids. What arrives in one instant is
 * therefore held until the instant is over, and then given to the model in the model's order.
 */
final class DeviceManager extends MobileDeviceManager {
  private static final int TRANSFERRED = 7000;
  private static final int PAUSE = 7001;
  /** Does nothing, but keeps the clock at this instant for one more tick. */
  private static final int HOLD = 7002;

  private final Offloading offloading;
  private final Datacenters datacenters;
  private final Map<Part, PartCloudlet> cloudlets = new HashMap<>();
  private final List<Part> executed = new ArrayList<>();
  private final List<Part> transferred = new ArrayList<>();
  private boolean pauseDue;
  private boolean paused;

  DeviceManager(Offloading offloading, Datacenters datacenters) throws Exception {
    this.offloading = offloading;
    this.datacenters = datacenters;
  }

  @Override
  public void initialize() {}

  @Override
  public UtilizationModel getCpuUtilizationModel() {
    return new CpuUtilizationModel_Custom();
  }

  @Override
  public void submitTask(TaskProperty request) {
    TaskLog.created((SlotLoadGenerator.Request) request);
  }

  /** The stock broker offers every VM to one datacenter after another. */
  @Override
  protected void createVmsInDatacenter(int first) {
    List<Vm> vms = getVmList();
    for (Vm vm : vms) {
      sendNow(datacenters.homeOf(vm).getId(), CloudSimTags.VM_CREATE_ACK, vm);
    }
    setVmsRequested(vms.size());
    setVmsAcks(0);
  }

  PartCloudlet cloudletOf(Part part) {
    return cloudlets.computeIfAbsent(part, this::newCloudlet);
  }

  private PartCloudlet newCloudlet(Part part) {
    PartCloudlet cloudlet = introduce(new PartCloudlet(part, new CpuUtilizationModel_Custom()));
    cloudlet.setAssociatedDatacenterId(
        SimManager.getInstance().getEdgeOrchestrator().getDeviceToOffload(cloudlet));
    return cloudlet;
  }

  /** A task that has no placement yet, as an orchestrator is shown it. */
  edu.boun.edgecloudsim.edge_client.Task wholeTask(Task task) {
    UtilizationModel full = new UtilizationModelFull();
    var whole = new edu.boun.edgecloudsim.edge_client.Task(task.vehicle, task.id,
        PartCloudlet.millions(task.lengthGi), 1, PartCloudlet.kilobytes(task.inputBits),
        PartCloudlet.kilobytes(task.outputBits), new CpuUtilizationModel_Custom(), full, full);
    whole.setTaskType(task.application);
    return introduce(whole);
  }

  private <T extends edu.boun.edgecloudsim.edge_client.Task> T introduce(T cloudlet) {
    ((CpuUtilizationModel_Custom) cloudlet.getUtilizationModelCpu()).setTask(cloudlet);
    cloudlet.setUserId(getId());
    cloudlet.setSubmittedLocation(SimManager.getInstance().getMobilityModel().getLocation(
        cloudlet.getMobileDeviceId(), CloudSim.clock()));
    return cloudlet;
  }

  void transfer(Part part, double endS) {
    TaskLog.transferring(cloudletOf(part));
    schedule(getId(), Timeline.delayUntil(endS), TRANSFERRED, part);
  }

  void execute(Part part) {
    PartCloudlet cloudlet = cloudletOf(part);
    EdgeOrchestrator orchestrator = SimManager.getInstance().getEdgeOrchestrator();
    Vm vm = orchestrator.getVmToOffload(cloudlet, cloudlet.getAssociatedDatacenterId());
    cloudlet.setVmId(vm.getId());
    cloudlet.setAssociatedVmId(vm.getId());
    cloudlet.setAssociatedHostId(vm.getHost().getId());
    TaskLog.assigned(cloudlet);
    schedule(vm.getHost().getDatacenter().getId(), datacenters.submitDelayS(part),
        CloudSimTags.CLOUDLET_SUBMIT, cloudlet);
  }

  void ended(Task task) {
    for (Part part : task.parts) {
      cloudlets.remove(part);
    }
    TaskLog.ended(task);
  }

  void pauseAt(double timeS) {
    paused = false;
    schedule(getId(), Timeline.delayUntil(timeS), PAUSE);
  }

  boolean paused() {
    return paused;
  }

  @Override
  protected void processCloudletReturn(SimEvent event) {
    executed.add(((PartCloudlet) event.getData()).part);
  }

  @Override
  protected void processOtherEvent(SimEvent event) {
    if (event.getTag() == TRANSFERRED) {
      transferred.add((Part) event.getData());
    } else if (event.getTag() == PAUSE) {
      pauseDue = true;
    }
  }

  @Override
  public void run() {
    super.run();
    if (executed.isEmpty() && transferred.isEmpty() && !pauseDue) {
      return;
    }
    if (!Timeline.instantContinues()) {
      report();
      if (!pauseDue) {
        return;
      }
      // The report may have submitted cloudlets, which a decision must find on their VMs.
      paused = !Timeline.instantContinues();
      pauseDue = !paused;
    }
    schedule(getId(), 0, HOLD);
  }

  private void report() {
    double nowS = Timeline.nowS();
    for (Part part : executed) {
      TaskLog.executed(part);
      offloading.executed(part, nowS);
    }
    executed.clear();
    transferred.sort(Comparator.comparingInt(part -> part.id));
    for (Part part : transferred) {
      offloading.transferred(part, nowS);
    }
    transferred.clear();
  }
}
