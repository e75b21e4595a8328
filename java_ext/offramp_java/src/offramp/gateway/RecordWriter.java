package offramp.gateway;

import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.util.Arrays;
import offramp.model.Scenario;
import offramp.model.Settings;
import offramp.model.Status;
import offramp.model.workload.Control;
import offramp.model.workload.Part;
import offramp.model.workload.Phase;
import offramp.model.workload.Task;

/** Writes the outcomes of the model's tasks, each with its full record. */
final class RecordWriter extends OutcomeWriter {
  private static final Phase[] PHASES = Phase.values();

  /** {@code usable} is whether the scenario has any use for the control. */
  private record ControlColumn(Control control, boolean usable, DoubleBuffer values) {}

  private final RecordColumns common;
  private final FloatBuffer xM;
  private final FloatBuffer yM;
  private final IntBuffer rsu;
  private final DoubleBuffer uploadRateBps;
  private final int parts;
  private final IntBuffer partServer;
  private final DoubleBuffer partShare;
  private final DoubleBuffer partFinishedS;
  private final IntBuffer lastPart;
  private final IntBuffer failedPart;
  private final IntBuffer failedPhase;
  private final DoubleBuffer foreseenS;
  private final DoubleBuffer vmHeldShare;
  private final ControlColumn[] controls;

  RecordWriter(SharedArrays arrays, Scenario scenario, Settings usable) {
    super(arrays, scenario);
    common = new RecordColumns(arrays);
    xM = arrays.floats("outcomes.x_m");
    yM = arrays.floats("outcomes.y_m");
    rsu = arrays.ints("outcomes.rsu");
    uploadRateBps = arrays.doubles("outcomes.upload_rate_bps");
    parts = arrays.size("parts");
    partServer = arrays.ints("outcomes.part_server");
    partShare = arrays.doubles("outcomes.part_share");
    partFinishedS = arrays.doubles("outcomes.part_finished_s");
    lastPart = arrays.ints("outcomes.last_part");
    failedPart = arrays.ints("outcomes.failed_part");
    failedPhase = arrays.ints("outcomes.failed_phase");
    foreseenS = arrays.doubles("outcomes.foreseen_s");
    vmHeldShare = arrays.doubles("outcomes.vm_held_share");
    controls = Arrays.stream(Control.values())
                   .map(one
                       -> new ControlColumn(one, usable.flag(one.key()),
                           arrays.doubles("outcomes.control_" + one.key())))
                   .toArray(ControlColumn[] ::new);
  }

  @Override
  void write(int at, Task ended) {
    super.write(at, ended);
    common.writeSizes(at, ended.inputBits, ended.outputBits, ended.lengthGi);
    xM.put(at, ended.xM);
    yM.put(at, ended.yM);
    rsu.put(at, ended.rsu == null ? -1 : ended.rsu.id);
    uploadRateBps.put(at, ended.uploadRateBps());
    foreseenS.put(at, ended.foreseenS);
    vmHeldShare.put(at, ended.vmHeldShare);
    for (ControlColumn column : controls) {
      column.values.put(at, column.usable ? column.control.inEffect(ended, scenario) : Double.NaN);
    }
    Part last = ended.lastPart();
    double fromS = ended.createdS;
    for (Phase phase : PHASES) {
      double untilS = phase.endS(last, fromS);
      common.write(at, phase, untilS - fromS);
      fromS = untilS;
    }
    writeParts(at, ended, last);
  }

  private void writeParts(int at, Task ended, Part last) {
    for (int cell = at * parts; cell < (at + 1) * parts; cell++) {
      partServer.put(cell, -1);
      partShare.put(cell, 0);
      partFinishedS.put(cell, Double.NaN);
    }
    boolean placed = ended.status != Status.DECLINED;
    lastPart.put(at, placed ? last.index() : -1);
    Part failed = placed ? ended.failedPart : null;
    Phase failedIn = failed == null ? null : Phase.lastOf(failed);
    failedPart.put(at, failed == null ? -1 : failed.index());
    failedPhase.put(at, failedIn == null ? -1 : failedIn.ordinal());
    if (placed) {
      for (Part part : ended.parts) {
        int cell = at * parts + part.index();
        partServer.put(cell, part.server == null ? -1 : part.server.id);
        partShare.put(cell, part.share);
        partFinishedS.put(cell, part.endS);
      }
    }
  }
}
