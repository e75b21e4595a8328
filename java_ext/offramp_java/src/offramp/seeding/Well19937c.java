package org.apache.commons.math3.random;

import edu.boun.edgecloudsim.utils.SimUtils;

/**
 * Comes before Commons Math's class of this name on the class path. Its distributions make one with
 * no seed, which would then come from the wall clock; here it comes from EdgeCloudSim's generator.
 * With an explicit seed, the numbers are the library's.
 */
public class Well19937c extends Well19937a {
  private static final long serialVersionUID = 1;

  public Well19937c() {
    super(SimUtils.RNG.nextLong());
  }

  public Well19937c(int seed) {
    super(seed);
  }

  public Well19937c(long seed) {
    super(seed);
  }

  public Well19937c(int[] seed) {
    super(seed);
  }

  /** WELL19937c is WELL19937a with Matsumoto-Kurita tempering. */
  @Override
  protected int next(int bits) {
    int word = super.next(Integer.SIZE);
    word ^= word << 7 & 0xe46e1700;
    word ^= word << 15 & 0x9b868000;
    return word >>> Integer.SIZE - bits;
  }
}
