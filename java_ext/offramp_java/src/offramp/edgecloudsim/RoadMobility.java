package offramp.edgecloudsim;

import edu.boun.edgecloudsim.mobility.MobilityModel;
import edu.boun.edgecloudsim.utils.Location;
import offramp.model.Coverage;
import offramp.model.World;

/** The model's traffic, with each RSU as a WLAN. */
final class RoadMobility extends MobilityModel {
  private final World world;

  RoadMobility(World world) {
    super(world.scenario.vehicles, world.scenario.slotStartS(world.scenario.slots));
    this.world = world;
  }

  static Location placeOf(Coverage coverage, int rsu) {
    return new Location(0, rsu, (int) coverage.rsuXM(rsu), (int) coverage.rsuYM(rsu));
  }

  @Override
  public void initialize() {}

  /** Stock orchestrators find a device's host by comparing places, so this is its RSU's place. */
  @Override
  public Location getLocation(int deviceId, double time) {
    double timeS = Math.max(0, time - Timeline.onCloudSimClock(0));
    return placeOf(world.coverage,
        world.coverage.rsuAt(
            world.mobility.xM(deviceId, timeS), world.mobility.yM(deviceId, timeS)));
  }
}
