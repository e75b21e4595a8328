package offramp.gateway;

import java.io.File;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import offramp.model.Host;

/**
 * Lends EdgeCloudSim hosts. All of that simulator's state is static, so each host has a class
 * loader of its own. Returned hosts are lent again, because their code is already compiled.
 */
final class IsolatedHosts {
  private static final Map<String, Deque<Host>> IDLE = new HashMap<>();

  private IsolatedHosts() {}

  static synchronized Host borrow(String classPath)
      throws MalformedURLException, ReflectiveOperationException {
    Deque<Host> idle = IDLE.computeIfAbsent(classPath, key -> new ArrayDeque<>());
    if (!idle.isEmpty()) {
      return idle.pop();
    }
    String[] entries = classPath.split(File.pathSeparator);
    URL[] urls = new URL[entries.length];
    for (int index = 0; index < urls.length; index++) {
      urls[index] = new File(entries[index]).toURI().toURL();
    }
    ClassLoader loader = new URLClassLoader(urls, IsolatedHosts.class.getClassLoader());
    return loader.loadClass("offramp.edgecloudsim.EdgeCloudSimHost")
        .asSubclass(Host.class)
        .getConstructor()
        .newInstance();
  }

  static synchronized void giveBack(String classPath, Host host) {
    IDLE.get(classPath).push(host);
  }
}
