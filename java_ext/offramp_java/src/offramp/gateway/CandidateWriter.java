package offramp.gateway;

import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import offramp.model.Simulation;
import offramp.model.Vehicle;
import offramp.model.World;
import offramp.model.radio.Links;
import offramp.model.radio.Nearest;
import offramp.model.workload.Task;

/** Writes each row's candidate servers: the nearest that fit, in the order of their ids. */
final class CandidateWriter {
  private final int edges;
  private final int helpers;
  private final IntBuffer edgeServer;
  private final FloatBuffer edgeDistanceM;
  private final IntBuffer helperCount;
  private final IntBuffer helperServer;
  private final FloatBuffer helperDistanceM;
  private final DoubleBuffer helperRateBps;
  private final DoubleBuffer helperContactS;

  CandidateWriter(SharedArrays arrays) {
    edges = arrays.size("edges");
    helpers = arrays.size("helpers");
    edgeServer = arrays.ints("state.edge_server");
    edgeDistanceM = arrays.floats("state.edge_distance_m");
    helperCount = arrays.ints("state.helper_count");
    helperServer = arrays.ints("state.helper_server");
    helperDistanceM = arrays.floats("state.helper_distance_m");
    helperRateBps = arrays.doubles("state.helper_rate_bps");
    helperContactS = arrays.doubles("state.helper_contact_s");
    for (int at = 0; at < helperServer.limit(); at++) {
      helperServer.put(at, -1);
    }
  }

  Nearest newEdgeList() {
    return new Nearest(edges);
  }

  Nearest newHelperList() {
    return new Nearest(helpers);
  }

  /** A vehicle off the road is near none, so its row lists the first. */
  void writeEdges(int row, Vehicle owner, Simulation simulation, Nearest found) {
    if (owner.onRoad) {
      simulation.links.findEdges(owner, found);
    }
    for (int index = 0; index < edges; index++) {
      edgeServer.put(row * edges + index,
          World.edgeId(owner.onRoad ? found.id(index) : simulation.scenario.servedRsus[index]));
      edgeDistanceM.put(row * edges + index, owner.onRoad ? (float) found.distanceM(index) : 0);
    }
  }

  void writeHelpers(int row, Vehicle owner, Task task, Simulation simulation, Nearest found) {
    Links links = simulation.links;
    Vehicle[] vehicles = simulation.world.vehicles;
    links.findHelpers(owner, task, found);
    for (int index = 0; index < found.size(); index++) {
      Vehicle helper = vehicles[found.id(index)];
      putHelper(row * helpers + index, helper.server.id, found.distanceM(index),
          links.v2vRateBps(owner, helper, task), links.contactS(owner, helper));
    }
    for (int stale = found.size(); stale < helperCount.get(row); stale++) {
      putHelper(row * helpers + stale, -1, 0, 0, 0);
    }
    helperCount.put(row, found.size());
  }

  private void putHelper(int at, int server, double distanceM, double rateBps, double contactS) {
    helperServer.put(at, server);
    helperDistanceM.put(at, (float) distanceM);
    helperRateBps.put(at, rateBps);
    helperContactS.put(at, contactS);
  }
}
