package offramp.gateway;

import java.io.File;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;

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

  synchronized T borrow(String classPath)
      throws MalformedURLException, ReflectiveOperationException {
    Deque<T> free = idle.computeIfAbsent(classPath, key -> new ArrayDeque<>());
    if (!free.isEmpty()) {
      return free.pop();
    }
    String[] entries = classPath.split(File.pathSeparator);
    URL[] urls = new URL[entries.length];
    for (int index = 0; index < urls.length; index++) {
      urls[index] = new File(entries[index]).toURI().toURL();
    }
    ClassLoader loader = new URLClassLoader(urls, Isolated.class.getClassLoader());
    return loader.loadClass(className).asSubclass(type).getConstructor().newInstance();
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
