package offramp.model.workload;

import java.util.SplittableRandom;
import offramp.model.Clock;
import offramp.model.Orchestrator;
import offramp.model.Scenario;
import offramp.model.Status;
import offramp.model.compute.Server;
import offramp.model.compute.Vm;

/** A request from a vehicle and, once it has ended, its outcome. */
public final class Task {
  public static final int MAX_PARTS = 3;
  private static final Part[] UNPLACED = {};
  /** A smaller weight could round a share down to 0. */
  private static final double LEAST_WEIGHT = 1e-100;

  /** Counts up through an episode, whatever the agent does. */
  public final int id;
  public final int vehicle;
  final TaskType kind;
  /** The index of its kind. */
  public final int type;
  public final double createdS;
  public final double inputBits;
  public final double outputBits;
  public final double lengthGi;
  public final double deadlineS;
  public final double sensitivity;
  /** Uniform numbers from the agent's stream: one for its action, one for its selector. */
  public final double agentDraw;
  public final double selectorDraw;

  /** The power gain to its vehicle's RSU at its decision; 0 in a gap. */
  public double v2iGain;
  /** The same to each RSU, where uploads interfere. */
  public double[] rsuGains;

  /** Where its vehicle was at its decision, and the covering RSU's server, or null. */
  public float xM;
  public float yM;
  public Server rsu;

  /** The step of the episode at which it was placed. */
  public int step;
  /** What its decision set, by the ordinal of each {@link Control}. */
  public double[] controls = Control.UNSET;
  public Part[] parts = UNPLACED;
  public Status status = Status.COMPLETED;
  /** The part that gave it that status; null while none has failed. */
  public Part failedPart;
  /** The service time that a refused booking would have had. */
  public double foreseenS = Double.NaN;
  /** The shares, from 0 to 1, that others held of a VM that had no room for it. */
  public double vmHeldShare = Double.NaN;
  public double finishedS;
  public double energyJ;
  /** The part of that which its own vehicle spent. */
  public double vehicleEnergyJ;
  /** When it is dropped if it has not ended: see {@link offramp.model.Host#expire}. */
  public double expiresS = Clock.NEVER;
  public int openParts;
  /** The VM that an orchestrator picked, or the orchestrator that is still to pick one. */
  public Vm pickedVm;
  public Orchestrator awaited;

  public Task(int id, int vehicle, TaskType kind, double createdS, SplittableRandom random,
      SplittableRandom agentRandom) {
    this.id = id;
    this.vehicle = vehicle;
    this.createdS = createdS;
    this.kind = kind;
    type = kind.index();
    inputBits = kind.inputKb().draw(random) * Scenario.BITS_PER_KB;
    outputBits = kind.outputKb().draw(random) * Scenario.BITS_PER_KB;
    lengthGi = kind.drawLengthGi(inputBits, random);
    deadlineS = kind.deadlineS().draw(random);
    sensitivity = kind.sensitivity();
    agentDraw = agentRandom.nextDouble();
    selectorDraw = agentRandom.nextDouble();
  }

  public double control(Control control) {
    return controls[control.ordinal()];
  }

  /** What servers, fibres and other vehicles spent. */
  public double serverEnergyJ() {
    return Math.max(0, energyJ - vehicleEnergyJ);
  }

  /** Of that many: the one that its decision set, or else its vehicle's own. */
  public int channel(int channels) {
    int chosen = (int) control(Control.CHANNEL);
    return chosen < 0 ? vehicle % channels : chosen;
  }

  public double weight(Control control) {
    return Math.max(LEAST_WEIGHT, control(control));
  }

  /** The part that stands for the task where only one can be named. */
  public Part largestPart() {
    Part largest = parts[0];
    for (Part part : parts) {
      largest = part.share > largest.share ? part : largest;
    }
    return largest;
  }

  /** The part that ended last. Of several, the largest, and then the first. */
  public Part lastPart() {
    Part last = parts[0];
    for (Part part : parts) {
      boolean later = part.endS == last.endS ? part.share > last.share : part.endS > last.endS;
      last = later ? part : last;
    }
    return last;
  }

  /** The bits that its ended parts sent, over the time that they spent sending; NaN for none. */
  public double uploadRateBps() {
    double sentBits = 0;
    double sendingS = 0;
    for (Part part : parts) {
      double uploadS = Phase.UPLOAD.durationS(part);
      sentBits += uploadS > 0 ? part.inputBits() - part.unsentBits : 0;
      sendingS += uploadS;
    }
    return sentBits > 0 ? sentBits / sendingS : Double.NaN;
  }

  public static boolean isLate(double serviceS, double deadlineS) {
    return serviceS > deadlineS + Clock.SLACK_S;
  }

  /** Three-tier Eq. 12. */
  public static double qoeOf(double serviceS, double deadlineS, double sensitivity) {
    if (!isLate(serviceS, deadlineS)) {
      return 1;
    }
    return Math.max(0, 2 - serviceS / deadlineS) * (1 - sensitivity);
  }

  public double qoe() {
    return status == Status.COMPLETED ? qoeOf(finishedS - createdS, deadlineS, sensitivity) : 0;
  }
}
