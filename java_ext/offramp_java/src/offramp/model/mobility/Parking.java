package offramp.model.mobility;

import java.util.SplittableRandom;
import offramp.model.Scenario;

/** The road's traffic, followed by the vehicles that stand still. */
public final class Parking implements Mobility {
  private final int moving;
  private final Mobility traffic;
  private final double[][] placesM;

  public Parking(Scenario scenario, boolean heldOut, SplittableRandom random) {
    moving = scenario.vehicles - scenario.parkedVehicles;
    traffic = scenario.road.traffic(moving, heldOut, random);
    placesM = new double[scenario.parkedVehicles][];
    for (int index = 0; index < placesM.length; index++) {
      placesM[index] = index < scenario.parkedAtM.size() ? scenario.parkedAtM.get(index)
                                                         : scenario.road.anyPlaceM(random);
    }
  }

  @Override
  public void locate(int vehicle, double timeS, Place into) {
    if (vehicle < moving) {
      traffic.locate(vehicle, timeS, into);
    } else {
      double[] placeM = placesM[vehicle - moving];
      into.set(placeM[0], placeM[1], 0, 0, Double.POSITIVE_INFINITY);
    }
  }
}
