package offramp.model.workload;

import java.util.SplittableRandom;
import offramp.model.Clock;
import offramp.model.Orchestrator;
import offramp.model.Scenario;
import offramp.model.Status;
import offramp.model.compute.Vm;

/** A request from a vehicle and, once it has ended, its outcome. */
public final class Task {
  public static final int MAX_PARTS = 3;
  private static final Part[] UNPLACED = {};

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

  /** The step of the episode at which it was placed. */
  public int step;
  /** What its decision set, by the ordinal of each {@link Control}. */
  public double[] controls = Control.UNSET;
  public Part[] parts = UNPLACED;
  public Status status = Status.COMPLETED;
  public double finishedS;
  public double energyJ;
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
    lengthGi = kind.lengthGi().draw(random);
    deadlineS = kind.deadlineS().draw(random);
    sensitivity = kind.sensitivity();
    agentDraw = agentRandom.nextDouble();
    selectorDraw = agentRandom.nextDouble();
  }

  public double control(Control control) {
    return controls[control.ordinal()];
  }

  /** The part that stands for the task where only one can be named. */
  public Part largestPart() {
    Part largest = parts[0];
    for (Part part : parts) {
      largest = part.share > largest.share ? part : largest;
    }
    return largest;
  }

  /** Three-tier Eq. 12. */
  public static double qoe(double serviceS, double deadlineS, double sensitivity) {
    if (serviceS <= deadlineS + Clock.SLACK_S) {
      return 1;
    }
    return Math.max(0, 2 - serviceS / deadlineS) * (1 - sensitivity);
  }

  public double qoe() {
    return status == Status.COMPLETED ? qoe(finishedS - createdS, deadlineS, sensitivity) : 0;
  }
}
