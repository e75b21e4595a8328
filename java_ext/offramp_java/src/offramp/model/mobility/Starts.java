package offramp.model.mobility;

import java.util.SplittableRandom;

/** The times at which an episode may start: the low and the high end of one range after another. */
record Starts(double[] endsS) {
  /** Uniformly from all the ranges together. */
  double draw(SplittableRandom random) {
    double totalS = 0;
    for (int low = 0; low < endsS.length; low += 2) {
      totalS += endsS[low + 1] - endsS[low];
    }
    double backS = totalS * random.nextDouble();
    int low = endsS.length - 2;
    for (; low > 0 && backS > endsS[low + 1] - endsS[low]; low -= 2) {
      backS -= endsS[low + 1] - endsS[low];
    }
    return Math.max(endsS[low], endsS[low + 1] - backS);
  }
}
