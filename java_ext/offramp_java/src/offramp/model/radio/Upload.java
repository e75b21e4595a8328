package offramp.model.radio;

import offramp.model.Clock;
import offramp.model.World;
import offramp.model.workload.Control;
import offramp.model.workload.Part;

/** A part on a {@link SharedRadio}: waiting for its turn, or under way. */
public final class Upload {
  public final Part part;
  /** The index of the RSU that receives it. */
  public final int rsu;
  public final int channel;
  public final double powerW;
  /** Its weight in that RSU's bandwidth. */
  public final double weight;

  /** From all other uploads, at its RSU. */
  double interferenceW;
  /** The most that has been added up there, which limits the precision of that sum. */
  double loudestW;
  private double leftBits;
  private double rateBps;
  private double updatedS;

  Upload(Part part, int channels) {
    this.part = part;
    rsu = World.rsuOf(part.receiver);
    channel = part.task.channel(channels);
    powerW = Links.powerW(part.owner, part.task);
    weight = part.task.weight(Control.BANDWIDTH);
    leftBits = part.inputBits();
  }

  public boolean underWay() {
    return part.sendS != Clock.NEVER;
  }

  public double unsentBits(double nowS) {
    return Math.max(0, leftBits - rateBps * (nowS - updatedS));
  }

  /** The power with which it arrives at an RSU, where uploads interfere. */
  public double heardW(int atRsu) {
    return powerW * part.task.rsuGains[atRsu];
  }

  /** Goes on at a new rate, and returns when it would then end. */
  double continueAt(double newBps, double nowS) {
    leftBits = unsentBits(nowS);
    updatedS = nowS;
    rateBps = newBps;
    return Clock.after(nowS, leftBits == 0 ? 0 : leftBits / newBps);
  }
}
