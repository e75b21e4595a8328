package offramp.edgecloudsim;

import edu.boun.edgecloudsim.mobility.MobilityModel;
import edu.boun.edgecloudsim.utils.Location;
import java.util.Arrays;
import offramp.model.World;
import offramp.model.mobility.Place;
import offramp.model.radio.RoadsideUnit;

/** The model's traffic, with a WLAN for each RSU that has a server and those that relay to it. */
final class RoadMobility extends MobilityModel {
  private final World world;

  RoadMobility(World world) {
    super(world.scenario.vehicles, Timeline.endOf(world.scenario));
    this.world = world;
  }

  static Location placeOf(World world, int rsu) {
    RoadsideUnit unit = world.scenario.rsus.get(rsu);
    return location(world, rsu, unit.xM(), unit.yM());
  }

  private static Location location(World world, int rsu, double xM, double yM) {
    int wlan = Arrays.binarySearch(world.scenario.servedRsus, rsu);
    return new Location(0, wlan, (int) Math.round(xM), (int) Math.round(yM));
  }

  @Override
  public void initialize() {}

  /** The vehicle's own place, in whole metres. Its WLAN is its RSU or, in a gap, the nearest. */
  @Override
  public Location getLocation(int deviceId, double time) {
    double timeS = Math.max(0, time - Timeline.onCloudSimClock(0));
    Place place = world.placeAt(deviceId, timeS);
    return location(world, world.servedRsuAt(place), place.xM, place.yM);
  }
}
