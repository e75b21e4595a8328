package offramp.edgecloudsim;

import edu.boun.edgecloudsim.edge_client.Task;
import offramp.model.Scenario;
import offramp.model.workload.Part;
import org.cloudbus.cloudsim.UtilizationModel;
import org.cloudbus.cloudsim.UtilizationModelFull;

/** The EdgeCloudSim task that stands for one part. */
final class PartCloudlet extends Task {
  private static final UtilizationModel FULL = new UtilizationModelFull();

  final Part part;

  PartCloudlet(Part part) {
    super(part.task.vehicle, part.id, millions(part.lengthGi), 1, kilobytes(part.inputBits()),
        kilobytes(part.outputBits()), time -> part.vmSharePct, FULL, FULL);
    this.part = part;
    setTaskType(part.task.type);
  }

  static long millions(double billions) {
    return Math.max(1, Math.round(billions * 1000));
  }

  static long kilobytes(double bits) {
    return Math.round(bits / Scenario.BITS_PER_KB);
  }
}
