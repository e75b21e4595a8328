package offramp.model.compute;

import offramp.model.Clock;
import offramp.model.workload.Part;

/**
 * Processor sharing: the parts that have arrived divide the cores by their weights, and each gets
 * at most one. While all weights are 1, a part that joins or leaves changes no other part's mark.
 */
final class SharedProcessor implements Processor {
  /** Running totals of some of the parts. */
  private static final class Group {
    private int parts;
    private double paces;
    private double marksGi;

    void change(int by, Part part) {
      parts += by;
      paces = parts == 0 ? 0 : paces + by * part.pace;
      marksGi = parts == 0 ? 0 : marksGi + by * part.pace * part.markGi;
    }

    double leftGi(EqualSharing sharing, double nowS) {
      return parts == 0 ? 0 : Math.max(0, marksGi - paces * sharing.servedGiAt(nowS));
    }
  }

  private final EqualSharing sharing;
  private final int cores;
  private final FinishOrder running = new FinishOrder();
  private Group all = new Group();
  private Group unheld = new Group();
  /** How many of the parts have another weight than 1. */
  private int weighted;
  private double nextFinishS = Clock.NEVER;

  SharedProcessor(double gips, int cores) {
    sharing = new EqualSharing(gips, cores);
    this.cores = cores;
  }

  private void count(Part part, int by) {
    all.change(by, part);
    if (part.vmSharePct == 0) {
      unheld.change(by, part);
    }
  }

  /** The part has joined or left. */
  private void changed(Part part, int by) {
    if (weighted == 0 && part.weight == 1) {
      count(part, by);
    } else {
      weighted += part.weight == 1 ? 0 : by;
      reweigh();
    }
    Part next = running.first();
    nextFinishS = next == null ? Clock.NEVER : sharing.reachedS(next.markGi);
  }

  /** The weight that earns a whole core, when heavier parts get one each and no more. */
  private double coreWeight() {
    double level = Double.POSITIVE_INFINITY;
    for (int before = -1;;) {
      int capped = 0;
      double others = 0;
      for (Part part : running.lastFirst()) {
        capped += part.weight > level ? 1 : 0;
        others += part.weight > level ? 0 : part.weight;
      }
      if (capped <= before || capped >= cores) {
        return level;
      }
      before = capped;
      level = others / (cores - capped);
    }
  }

  /** Gives every part its new pace and mark. */
  private void reweigh() {
    double servedGi = sharing.restart();
    boolean even = weighted == 0 || running.size() <= cores;
    double coreWeight = even ? 0 : coreWeight();
    all = new Group();
    unheld = new Group();
    running.changeMarks(part -> {
      double leftGi = Math.max(0, part.markGi - servedGi) * part.pace;
      part.pace = even ? 1 : Math.min(1, part.weight / coreWeight) * sharing.jobsPerCore();
      part.markGi = leftGi / part.pace;
      count(part, 1);
    });
  }

  @Override
  public void submit(Part part, double nowS) {
    part.pace = 1;
    part.markGi = sharing.join(part.lengthGi, nowS);
    running.add(part);
    changed(part, 1);
  }

  @Override
  public double nextFinishS() {
    return nextFinishS;
  }

  @Override
  public Part finishNext() {
    sharing.leave(nextFinishS);
    Part part = running.removeFirst();
    changed(part, -1);
    return part;
  }

  @Override
  public double remove(Part part, double nowS) {
    if (!running.remove(part)) {
      return 0;
    }
    double remainingGi = remainingGi(part, nowS);
    sharing.leave(nowS);
    changed(part, -1);
    return remainingGi;
  }

  @Override
  public double remainingGi(Part part, double nowS) {
    return Math.max(0, part.markGi - sharing.servedGiAt(nowS)) * part.pace;
  }

  @Override
  public double leftGi(double nowS) {
    return all.leftGi(sharing, nowS);
  }

  @Override
  public double unheldGi(double nowS) {
    return unheld.leftGi(sharing, nowS);
  }
}
