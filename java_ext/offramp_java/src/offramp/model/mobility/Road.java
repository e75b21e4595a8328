package offramp.model.mobility;

import java.util.SplittableRandom;

/** A source of traffic, which all the simulations of a batch share. */
public interface Road {
  Area area();

  /** {@code seed} is the episode's, which tells training from evaluation. */
  Mobility traffic(int vehicles, long seed, SplittableRandom random);

  /** The x and y of a random place on the road. */
  double[] anyPlaceM(SplittableRandom random);
}
