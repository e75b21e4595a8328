package offramp.gateway;

import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.IntBuffer;
import offramp.episode.Request;

/** Writes the outcomes of attached applications. */
class AppOutcomeWriter extends OutcomeList<Request> {
  private final IntBuffer target;
  private final IntBuffer tier;
  private final DoubleBuffer serviceS;
  private final ByteBuffer counted;

  AppOutcomeWriter(SharedArrays arrays) {
    super(arrays);
    target = arrays.ints("outcomes.target");
    tier = arrays.ints("outcomes.tier");
    serviceS = arrays.doubles("outcomes.service_s");
    counted = arrays.flags("outcomes.counted");
  }

  @Override
  void write(int at, Request ended) {
    target.put(at, ended.target);
    tier.put(at, ended.tier == null ? -1 : ended.tier.ordinal());
    serviceS.put(at, ended.serviceS);
    counted.put(at, (byte) (ended.counted ? 1 : 0));
    qoe.put(at, ended.qoe);
    task.put(at, ended.task);
    step.put(at, ended.step);
    vehicle.put(at, ended.vehicle);
    application.put(at, ended.application);
    status.put(at, ended.status.ordinal());
    createdS.put(at, ended.createdS);
    finishedS.put(at, ended.finishedS);
    deadlineS.put(at, ended.deadlineS);
  }
}
