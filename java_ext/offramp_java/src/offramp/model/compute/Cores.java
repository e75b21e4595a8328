package offramp.model.compute;

/** When each core of a reserved VM is free. A booking takes the core that is free first. */
final class Cores {
  private final double[] freeS;
  private int next;

  Cores(int count) {
    freeS = new double[count];
  }

  double nextFreeS() {
    return freeS[next];
  }

  void bookUntil(double finishS) {
    freeS[next] = finishS;
    for (int core = 0; core < freeS.length; core++) {
      next = freeS[core] < freeS[next] ? core : next;
    }
  }
}
