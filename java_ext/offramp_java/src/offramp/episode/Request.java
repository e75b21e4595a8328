package offramp.episode;

import offramp.model.Scenario;
import offramp.model.Tier;

/** An application's task, from its creation to its outcome. */
public final class Request {
  /** Python's {@code AppStatus} has the same order. */
  public enum Status { COMPLETED, NO_LINK, VM_FULL, HANDOVER, UNFINISHED }

  public final int task;
  public final double createdS;
  public int vehicle;
  public int application;
  public double lengthGi;
  public double inputBits;
  public double outputBits;
  public double deadlineS;

  /** Both stay -1 if the application ends the task without asking for a target. */
  public int step = -1;
  public int target = -1;

  public Status status;
  public Tier tier;
  public double finishedS;
  public double serviceS;
  /** The logged delays: up the radio, up the MAN and WAN, and all the way down. */
  public double uploadS = Double.NaN;
  public double backhaulS = Double.NaN;
  public double returnS = Double.NaN;
  public double qoe;
  /** Whether the stock logger counts it in its totals. */
  public boolean counted;

  public Request(int task, double createdS) {
    this.task = task;
    this.createdS = createdS;
  }

  /** From EdgeCloudSim's units, which are kilobytes and millions of instructions. */
  public void setSizes(double inputKb, double outputKb, double lengthMi) {
    inputBits = inputKb * Scenario.BITS_PER_KB;
    outputBits = outputKb * Scenario.BITS_PER_KB;
    lengthGi = lengthMi / 1000;
  }
}
