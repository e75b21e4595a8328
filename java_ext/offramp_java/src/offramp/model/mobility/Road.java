package offramp.model.mobility;

import java.util.SplittableRandom;

/** A source of traffic, which all the simulations of a batch share. */
public interface Road {
  Area area();

  /** {@code heldOut} asks for the traffic that is kept for evaluation, if there is any. */
  Mobility traffic(int vehicles, boolean heldOut, SplittableRandom random);

  /** The x and y of a random place on the road. */
  double[] anyPlaceM(SplittableRandom random);
}
