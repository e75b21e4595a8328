package offramp.model.compute;

import offramp.model.workload.Part;

/** The work that is left of the parts that run on a shared VM, as running totals. */
final class SharedBacklog {
  /** Some of the running parts. */
  private static final class Group {
    private int parts;
    private double marksGi;

    void change(int by, double markGi) {
      parts += by;
      marksGi = parts == 0 ? 0 : marksGi + by * markGi;
    }
  }

  private final EqualSharing sharing;
  private final Group all = new Group();
  private final Group unheld = new Group();

  SharedBacklog(double gips, int cores) {
    sharing = new EqualSharing(gips, cores);
  }

  void add(Part part, double nowS) {
    part.markGi = sharing.join(part.lengthGi, nowS);
    count(part, 1);
  }

  void remove(Part part, double nowS) {
    sharing.leave(nowS);
    count(part, -1);
  }

  private void count(Part part, int by) {
    all.change(by, part.markGi);
    if (part.vmSharePct == 0) {
      unheld.change(by, part.markGi);
    }
  }

  private double leftGi(Group group, double nowS) {
    return group.parts == 0 ? 0
                            : Math.max(0, group.marksGi - group.parts * sharing.servedGiAt(nowS));
  }

  double leftGi(double nowS) {
    return leftGi(all, nowS);
  }

  /** Of the parts that hold no share of the VM. */
  double unheldGi(double nowS) {
    return leftGi(unheld, nowS);
  }
}
