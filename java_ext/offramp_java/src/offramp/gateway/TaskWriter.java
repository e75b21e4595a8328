package offramp.gateway;

import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import offramp.model.Simulation;
import offramp.model.Vehicle;
import offramp.model.radio.Links;
import offramp.model.workload.Task;

/** Writes the rows of the state: the deciding vehicles and their tasks. */
final class TaskWriter {
  private final ByteBuffer active;
  private final ByteBuffer onRoad;
  private final IntBuffer task;
  private final IntBuffer vehicle;
  private final IntBuffer application;
  private final DoubleBuffer inputBits;
  private final DoubleBuffer outputBits;
  private final DoubleBuffer lengthGi;
  private final DoubleBuffer deadlineS;
  private final DoubleBuffer agentDraw;
  private final DoubleBuffer selectorDraw;
  private final FloatBuffer xM;
  private final FloatBuffer yM;
  private final FloatBuffer speedMps;
  private final DoubleBuffer powerW;
  private final IntBuffer ownServer;
  private final IntBuffer rsu;
  private final IntBuffer rsuServer;
  private final DoubleBuffer v2iGain;
  private final DoubleBuffer v2iRateBps;
  private final DoubleBuffer dwellS;

  TaskWriter(SharedArrays arrays) {
    active = arrays.flags("state.active");
    onRoad = arrays.flags("state.on_road");
    task = arrays.ints("state.task");
    vehicle = arrays.ints("state.vehicle");
    application = arrays.ints("state.application");
    inputBits = arrays.doubles("state.input_bits");
    outputBits = arrays.doubles("state.output_bits");
    lengthGi = arrays.doubles("state.length_gi");
    deadlineS = arrays.doubles("state.deadline_s");
    agentDraw = arrays.doubles("state.luck");
    selectorDraw = arrays.doubles("state.selector_luck");
    xM = arrays.floats("state.x_m");
    yM = arrays.floats("state.y_m");
    speedMps = arrays.floats("state.speed_mps");
    powerW = arrays.doubles("state.power_w");
    ownServer = arrays.ints("state.own_server");
    rsu = arrays.ints("state.rsu");
    rsuServer = arrays.ints("state.rsu_server");
    v2iGain = arrays.doubles("state.v2i_gain");
    v2iRateBps = arrays.doubles("state.v2i_rate_bps");
    dwellS = arrays.doubles("state.dwell_s");
  }

  /** A row with no task still shows its vehicle. */
  void write(int row, Vehicle owner, Task request, Simulation simulation) {
    Links links = simulation.links;
    boolean present = request != null;
    active.put(row, (byte) (present ? 1 : 0));
    task.put(row, present ? request.id : -1);
    application.put(row, present ? request.type : 0);
    inputBits.put(row, present ? request.inputBits : 0);
    outputBits.put(row, present ? request.outputBits : 0);
    lengthGi.put(row, present ? request.lengthGi : 0);
    deadlineS.put(row, present ? request.deadlineS : 0);
    agentDraw.put(row, present ? request.agentDraw : 0);
    selectorDraw.put(row, present ? request.selectorDraw : 0);
    vehicle.put(row, owner.id);
    onRoad.put(row, (byte) (owner.onRoad ? 1 : 0));
    xM.put(row, (float) owner.xM);
    yM.put(row, (float) owner.yM);
    speedMps.put(row, (float) owner.speedMps());
    powerW.put(row, owner.powerW);
    ownServer.put(row, owner.server == null ? -1 : owner.server.id);
    rsu.put(row, owner.rsu == null ? -1 : owner.rsu.id);
    rsuServer.put(row, owner.rsu == null ? -1 : simulation.world.computingFor(owner.rsu).id);
    v2iGain.put(row, links.v2iGain(owner, request));
    v2iRateBps.put(row, links.v2iRateBps(owner, request));
    dwellS.put(row, links.dwellS(owner));
  }
}
