package offramp.gateway;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import offramp.loading.SimulationLoader;

/**
 * Lends instances of a class that drives EdgeCloudSim. All of that simulator's state is static, so
 * each has a class loader of its own. Returned ones are lent again: their code is already compiled.
 */
final class Isolated<T> {
  private final Map<String, Deque<T>> idle = new HashMap<>();
  private final Class<T> type;
  private final String className;

  Isolated(Class<T> type, String className) {
    this.type = type;
    this.className = className;
  }

  synchronized T borrow(String classPath) {
    Deque<T> free = idle.computeIfAbsent(classPath, key -> new ArrayDeque<>());
    return free.isEmpty() ? load(classPath) : free.pop();
  }

  private T load(String classPath) {
    try {
      ClassLoader loader = new SimulationLoader(classPath, Isolated.class.getClassLoader());
      return loader.loadClass(className).asSubclass(type).getConstructor().newInstance();
    } catch (IOException | ReflectiveOperationException error) {
      throw new IllegalStateException("EdgeCloudSim could not be loaded", error);
    }
  }

  /** The same instance, or a new one if the user's classes could remember its last episode. */
  T forNextEpisode(String classPath, T lent) {
    if (lent.getClass().getClassLoader() instanceof SimulationLoader loader && loader.remembers()) {
      loader.discard();
      return load(classPath);
    }
    return lent;
  }

  /** Empties {@code lent}, so that nothing is given back twice. */
  synchronized void giveBack(String classPath, T[] lent) {
    for (int index = lent.length - 1; index >= 0; index--) {
      if (lent[index] != null) {
        idle.get(classPath).push(lent[index]);
        lent[index] = null;
      }
    }
  }
}
