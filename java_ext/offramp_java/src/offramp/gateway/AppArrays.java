package offramp.gateway;

import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import offramp.episode.Request;

/** The decisions of attached applications in the mapped file. Each writes only its own cells. */
final class AppArrays {
  /** The most decisions that the JVM takes by itself in one call. */
  final int steps;
  final FloatBuffer weights;

  private final LongBuffer seed;
  private final IntBuffer answer;
  private final ByteBuffer over;
  private final DoubleBuffer timeS;
  private final IntBuffer step;
  private final IntBuffer task;
  private final IntBuffer vehicle;
  private final IntBuffer application;
  private final DoubleBuffer lengthGi;
  private final DoubleBuffer inputBits;
  private final DoubleBuffer outputBits;
  private final DoubleBuffer deadlineS;
  private final DoubleBuffer agentDraw;
  private final FloatBuffer observation;
  private final IntBuffer recorded;
  private final FloatBuffer recordedObservation;
  private final IntBuffer recordedAction;
  private final FloatBuffer recordedLogProb;

  AppArrays(SharedArrays arrays) {
    steps = arrays.size("steps");
    weights = arrays.floats("orders.weights");
    seed = arrays.longs("orders.seed");
    answer = arrays.ints("orders.target");
    over = arrays.flags("state.over");
    timeS = arrays.doubles("state.time_s");
    step = arrays.ints("state.step");
    task = arrays.ints("state.task");
    vehicle = arrays.ints("state.vehicle");
    application = arrays.ints("state.application");
    lengthGi = arrays.doubles("state.length_gi");
    inputBits = arrays.doubles("state.input_bits");
    outputBits = arrays.doubles("state.output_bits");
    deadlineS = arrays.doubles("state.deadline_s");
    agentDraw = arrays.doubles("state.luck");
    observation = arrays.floats("state.obs");
    recorded = arrays.ints("trajectory.count");
    recordedObservation = arrays.floats("trajectory.obs");
    recordedAction = arrays.ints("trajectory.action");
    recordedLogProb = arrays.floats("trajectory.log_prob");
  }

  long seed(int env) {
    return seed.get(env);
  }

  int answer(int env) {
    return answer.get(env);
  }

  void setOver(int env, boolean ended) {
    over.put(env, (byte) (ended ? 1 : 0));
  }

  void ask(int env, Request request, float[] seen, double uniform) {
    timeS.put(env, request.createdS);
    step.put(env, request.step);
    task.put(env, request.task);
    vehicle.put(env, request.vehicle);
    application.put(env, request.application);
    lengthGi.put(env, request.lengthGi);
    inputBits.put(env, request.inputBits);
    outputBits.put(env, request.outputBits);
    deadlineS.put(env, request.deadlineS);
    agentDraw.put(env, uniform);
    observation.put(env * seen.length, seen);
  }

  void clearRecord(int env) {
    recorded.put(env, 0);
  }

  void record(int env, int index, float[] seen, int action, float logProb) {
    int at = env * steps + index;
    recordedObservation.put(at * seen.length, seen);
    recordedAction.put(at, action);
    recordedLogProb.put(at, logProb);
    recorded.put(env, index + 1);
  }
}
