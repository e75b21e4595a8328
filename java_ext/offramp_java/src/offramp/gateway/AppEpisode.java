package offramp.gateway;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.ToIntBiFunction;
import offramp.episode.Application;
import offramp.episode.Coroutine;
import offramp.episode.Decider;
import offramp.episode.Perceptron;
import offramp.episode.Request;
import offramp.model.Settings;

/** One episode of an application. It pauses when Python must decide, or after a run of steps. */
final class AppEpisode implements Decider {
  /** Who chooses: the application, Python, the network at its likeliest, or by its odds. */
  enum Mode { STOCK, PYTHON, LIKELIEST, DRAWN }

  final List<Request> outcomes = new ArrayList<>();
  final Coroutine<Map<String, Double>> work;
  ToIntBiFunction<Object, Object> callback;

  private final int env;
  private final AppArrays arrays;
  private final Mode mode;
  private final boolean records;
  private final boolean forecasts;
  private final Perceptron network;
  private final SplittableRandom agentRandom;
  private int step;
  private int sincePause;

  AppEpisode(int env, Application application, Settings from, AppArrays arrays, Runnable onStop) {
    this.env = env;
    this.arrays = arrays;
    long seed = arrays.seed(env);
    mode = Mode.valueOf(from.text("mode"));
    records = from.flag("record");
    forecasts = from.flag("forecasts");
    network = from.has("widths") ? new Perceptron(from.counts("widths")) : null;
    agentRandom = new SplittableRandom(seed).split();
    work = new Coroutine<>(()
                               -> application.run(from.section("application"), seed, this),
        application.getClass().getClassLoader(), onStop);
  }

  void resume() {
    if (network != null) {
      network.load(arrays.weights);
    }
    sincePause = 0;
    work.resume();
  }

  @Override
  public boolean takes(Request request) {
    if (mode != Mode.PYTHON && sincePause == arrays.steps) {
      work.pause();
    }
    sincePause++;
    request.step = step++;
    return mode != Mode.STOCK;
  }

  @Override
  public int choose(Request request, float[] observation, Object task, Object manager) {
    if (callback != null) {
      return callback.applyAsInt(task, manager);
    }
    if (mode == Mode.LIKELIEST) {
      return network.likeliest(observation);
    }
    if (mode == Mode.DRAWN) {
      int target = network.draw(observation, agentRandom.nextDouble());
      arrays.record(env, sincePause - 1, observation, target, network.logProb());
      return target;
    }
    arrays.ask(env, request, observation, agentRandom.nextDouble());
    work.pause();
    return arrays.answer(env);
  }

  @Override
  public boolean forecasts() {
    return forecasts;
  }

  @Override
  public void watched(Request request, float[] observation) {
    arrays.record(env, sincePause - 1, observation, request.target, 0);
  }

  @Override
  public boolean records() {
    return records;
  }

  @Override
  public void ended(Request request) {
    outcomes.add(request);
  }
}
