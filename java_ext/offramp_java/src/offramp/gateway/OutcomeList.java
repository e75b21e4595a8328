package offramp.gateway;

import java.nio.DoubleBuffer;
import java.nio.IntBuffer;
import java.util.List;
import java.util.function.IntFunction;

/** The tasks that have ended, in one list for the whole batch. Subclasses write their facts. */
abstract class OutcomeList<T> {
  final IntBuffer step;
  final IntBuffer task;
  final IntBuffer vehicle;
  final IntBuffer application;
  final IntBuffer status;
  final DoubleBuffer createdS;
  final DoubleBuffer finishedS;
  final DoubleBuffer deadlineS;
  final DoubleBuffer qoe;
  private final IntBuffer env;

  OutcomeList(SharedArrays arrays) {
    env = arrays.ints("outcomes.env");
    step = arrays.ints("outcomes.step");
    task = arrays.ints("outcomes.task");
    vehicle = arrays.ints("outcomes.vehicle");
    application = arrays.ints("outcomes.application");
    status = arrays.ints("outcomes.status");
    createdS = arrays.doubles("outcomes.created_s");
    finishedS = arrays.doubles("outcomes.finished_s");
    deadlineS = arrays.doubles("outcomes.deadline_s");
    qoe = arrays.doubles("outcomes.qoe");
  }

  abstract void write(int at, T ended);

  /** Moves as many outcomes as fit out of the simulations, and returns how many there were. */
  final int drain(int simulations, IntFunction<List<T>> outcomesOf) {
    int waiting = 0;
    for (int index = 0; index < simulations; index++) {
      List<T> ended = outcomesOf.apply(index);
      int fitting = Math.max(0, Math.min(ended.size(), task.limit() - waiting));
      for (int next = 0; next < fitting; next++) {
        env.put(waiting + next, index);
        write(waiting + next, ended.get(next));
      }
      waiting += ended.size();
      ended.subList(0, fitting).clear();
    }
    return waiting;
  }
}
