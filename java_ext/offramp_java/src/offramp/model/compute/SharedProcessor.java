package offramp.model.compute;

import java.util.ArrayList;
import java.util.List;
import offramp.model.Clock;
import offramp.model.workload.Part;

/**
 * Processor sharing: the parts that have arrived progress at equal rates, each at most a core's.
 */
final class SharedProcessor implements Processor {
  /** Running totals of some of the parts. */
  private static final class Group {
    private int parts;
    private double marksGi;

    void change(int by, double markGi) {
      parts += by;
      marksGi = parts == 0 ? 0 : marksGi + by * markGi;
    }

    double leftGi(EqualSharing sharing, double nowS) {
      return parts == 0 ? 0 : Math.max(0, marksGi - parts * sharing.servedGiAt(nowS));
    }
  }

  private final EqualSharing sharing;
  /** The next to finish is last. */
  private final List<Part> running = new ArrayList<>();
  private final Group all = new Group();
  private final Group unheld = new Group();
  private double nextFinishS = Clock.NEVER;

  SharedProcessor(double gips, int cores) {
    sharing = new EqualSharing(gips, cores);
  }

  /** The part has joined or left. */
  private void changed(Part part, int by) {
    all.change(by, part.markGi);
    if (part.vmSharePct == 0) {
      unheld.change(by, part.markGi);
    }
    nextFinishS =
        running.isEmpty() ? Clock.NEVER : sharing.reachedS(running.get(running.size() - 1).markGi);
  }

  @Override
  public void submit(Part part, double nowS) {
    part.markGi = sharing.join(part.lengthGi, nowS);
    int place = running.size();
    while (place > 0 && running.get(place - 1).markGi <= part.markGi) {
      place--;
    }
    running.add(place, part);
    changed(part, 1);
  }

  @Override
  public double nextFinishS() {
    return nextFinishS;
  }

  @Override
  public Part finishNext() {
    sharing.leave(nextFinishS);
    Part part = running.remove(running.size() - 1);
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
    return Math.max(0, part.markGi - sharing.servedGiAt(nowS));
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
