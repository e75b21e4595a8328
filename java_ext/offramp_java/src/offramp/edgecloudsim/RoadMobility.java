package offramp.edgecloudsim;

import edu.boun.edgecloudsim.mobility.MobilityModel;
import edu.boun.edgecloudsim.utils.Location;
import offramp.model.Site;
import offramp.model.World;

/** The model's traffic, with each RSU as a WLAN. */
final class RoadMobility extends MobilityModel {
  private final World world;

  RoadMobility(World world) {
    super(world.scenario.vehicles, world.scenario.slotStartS(world.scenario.slots));
    this.world = world;
  }

  static Location placeOf(World world, int rsu) {
    Site site = world.scenario.sites.get(rsu);
    return new Location(0, rsu, (int) site.xM(), (int) site.yM());
  }

  @Override
  public void initialize() {}

  /** Stock orchestrators find a device's host by comparing places, so this is its RSU's place. */
  @Override
  public Location getLocation(int deviceId, double time) {
    double timeS = Math.max(0, time - Timeline.onCloudSimClock(0));
    return placeOf(world, world.rsuFor(deviceId, timeS));
  }
}
