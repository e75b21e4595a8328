package offramp.gateway;

import java.nio.DoubleBuffer;
import java.util.List;
import offramp.model.Simulation;
import offramp.model.Vehicle;
import offramp.model.World;
import offramp.model.radio.SharedRadio;
import offramp.model.radio.Upload;
import offramp.model.workload.Task;

/** Writes the queues and the interference of a radio whose rates change. RSUs go by server id. */
final class RadioWriter {
  private final int cells;
  /** The same number where uploads interfere, and else 0. */
  private final int listeners;
  private final int channels;
  private final DoubleBuffer unsentBits;
  private final DoubleBuffer rsuGain;
  private final DoubleBuffer cellBits;
  private final DoubleBuffer cellWeight;
  private final DoubleBuffer interferenceW;

  RadioWriter(SharedArrays arrays) {
    cells = arrays.size("cells");
    listeners = arrays.size("listeners");
    channels = arrays.size("channels");
    unsentBits = arrays.doubles("state.unsent_bits");
    rsuGain = arrays.doubles("state.rsu_gain");
    cellBits = arrays.doubles("state.cell_bits");
    cellWeight = arrays.doubles("state.cell_weight");
    interferenceW = arrays.doubles("state.interference_w");
  }

  private static void add(DoubleBuffer values, int at, double more) {
    values.put(at, values.get(at) + more);
  }

  void write(int env, Simulation simulation) {
    if (cells == 0) {
      return;
    }
    SharedRadio radio = simulation.offloading.transfers.sharedRadio();
    for (int rsu = 0; World.edgeId(rsu) < cells; rsu++) {
      cellBits.put(env * cells + World.edgeId(rsu), radio.waitingBitsAt(rsu));
      cellWeight.put(env * cells + World.edgeId(rsu), 0);
    }
    for (int at = 0; at < listeners * channels; at++) {
      interferenceW.put(env * listeners * channels + at, 0);
    }
    for (List<Upload> group : radio.underWay()) {
      for (Upload upload : group) {
        int cell = env * cells + World.edgeId(upload.rsu);
        add(cellBits, cell, upload.unsentBits(simulation.nowS()));
        add(cellWeight, cell, upload.weight);
        for (int rsu = 0; World.edgeId(rsu) < listeners; rsu++) {
          int listener = env * listeners + World.edgeId(rsu);
          add(interferenceW, listener * channels + upload.channel, upload.heardW(rsu));
        }
      }
    }
  }

  void writeRow(int row, Vehicle owner, Task task, Simulation simulation) {
    if (cells == 0) {
      return;
    }
    SharedRadio radio = simulation.offloading.transfers.sharedRadio();
    unsentBits.put(row, radio.unsentBitsOf(owner.id, simulation.nowS()));
    boolean heard = task != null && task.rsuGains != null;
    for (int rsu = 0; World.edgeId(rsu) < listeners; rsu++) {
      rsuGain.put(row * listeners + World.edgeId(rsu), heard ? task.rsuGains[rsu] : 0);
    }
  }
}
