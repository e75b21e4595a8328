package offramp.loading;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.security.CodeSigner;
import java.security.CodeSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.regex.Pattern;

/**
 * The class path is offramp's extension, the user's classes, the build's folder of classes, and
 * then the build's jars. All between the extension and those jars is here called the user's code.
 */
public final class SimulationLoader extends URLClassLoader {
  /** EdgeCloudSim's own static fields that are constant, or that each episode sets anew. */
  private static final Pattern HARMLESS = Pattern.compile("edu\\.boun\\.edgecloudsim\\.("
      + "core\\.Sim(Manager|Settings)\\.instance|utils\\.SimUtils\\.RNG"
      + "|utils\\.SimLogger\\.(singleton|fileLogEnabled|printLogEnabled)"
      + "|.*VmAllocationPolicy_Custom\\.createdVmNum"
      + "|.*NetworkModel\\.(experimentalW(an|lan)Delay|MAN_BW|MAN_CONTROL_.*|max(Wlan|Wan|Gsm)"
      + "Delay)"
      + "|applications\\.sample_app5\\.(WekaWrapper\\..*|GameTheoryHelper\\.PRICING_FACTOR))");

  private final List<URL> usersCode = new ArrayList<>();
  private final Queue<Class<?>> unexamined = new ArrayDeque<>();
  private boolean remembers;

  public SimulationLoader(String classPath, ClassLoader parent) throws IOException {
    super(new URL[0], parent);
    List<URL> urls = new ArrayList<>();
    for (String entry : classPath.split(File.pathSeparator)) {
      urls.add(new File(entry).toURI().toURL());
      if (new File(entry).isDirectory()) {
        usersCode.addAll(urls.subList(usersCode.size() + 1, urls.size()));
      }
    }
    urls.forEach(this::addURL);
  }

  private static boolean liesIn(URL file, URL entry) {
    return file != null
        && (file.toString().startsWith(entry.toString())
            || file.toString().startsWith("jar:" + entry + "!/"));
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    String path = name.replace('.', '/') + ".class";
    URL file = findResource(path);
    Optional<URL> home = usersCode.stream().filter(entry -> liesIn(file, entry)).findFirst();
    if (home.isEmpty()) {
      return super.findClass(name);
    }
    try (InputStream bytes = getResourceAsStream(path)) {
      byte[] code = Reseeding.applyTo(bytes.readAllBytes());
      Class<?> loaded =
          defineClass(name, code, 0, code.length, new CodeSource(home.get(), (CodeSigner[]) null));
      unexamined.add(loaded);
      return loaded;
    } catch (IOException error) {
      throw new ClassNotFoundException(name, error);
    }
  }

  private static boolean keepsState(Field field) {
    Class<?> type = field.getType();
    boolean constant = Modifier.isFinal(field.getModifiers())
        && (type.isPrimitive() || type.isEnum() || type == String.class);
    boolean stock =
        HARMLESS.matcher(field.getDeclaringClass().getName() + "." + field.getName()).matches();
    return Modifier.isStatic(field.getModifiers()) && !field.isSynthetic() && !constant && !stock;
  }

  /** Whether the user's code has static fields, which could carry one episode into the next. */
  public synchronized boolean remembers() {
    try {
      while (!remembers && !unexamined.isEmpty()) {
        remembers = Arrays.stream(unexamined.remove().getDeclaredFields())
                        .anyMatch(SimulationLoader::keepsState);
      }
    } catch (LinkageError fieldOfAnAbsentClass) {
      remembers = true;
    }
    return remembers;
  }

  public void discard() {
    try {
      close();
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }
}
