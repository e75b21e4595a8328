package offramp.attach;

import edu.boun.edgecloudsim.core.ScenarioFactory;
import edu.boun.edgecloudsim.core.SimManager;
import edu.boun.edgecloudsim.core.SimSettings;
import edu.boun.edgecloudsim.utils.SimLogger;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Calendar;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.IntStream;
import offramp.episode.Application;
import offramp.episode.Decider;
import offramp.linked.StockState;
import offramp.model.Settings;
import org.cloudbus.cloudsim.Log;
import org.cloudbus.cloudsim.core.CloudSim;

/** Does what an application's {@code main} does for one run, but writes and deletes no log. */
public final class AttachedApplication implements Application {
  @Override
  public Map<String, Double> run(Settings settings, long seed, Decider decider) throws Exception {
    Log.disable();
    // An application prints why it gives up, and then calls System.exit.
    SimLogger.enablePrintLog();
    StockState.seed(seed);
    Path scratch = Path.of(settings.text("scratch"));
    configure(settings, scratch);
    Adapter adapter = Class.forName(settings.text("adapter"))
                          .asSubclass(Adapter.class)
                          .getConstructor()
                          .newInstance();
    adapter.prepare(settings);

    SimLogger.getInstance().simStarted(scratch.toString(), "offramp");
    int vehicles = settings.count("vehicles");
    List<Target> targets = IntStream.range(0, settings.count("targets"))
                               .mapToObj(index -> Target.of(settings.section("targets." + index)))
                               .toList();
    Observer observer = new Observer(
        targets, settings.flag("probe") ? adapter : null, vehicles, decider.forecasts());
    OutcomeWatch watch = new OutcomeWatch(decider, observer, settings.flag("qoe"));
    StockState.field(SimLogger.class, "taskMap").set(SimLogger.getInstance(), watch);
    Attachment choice =
        new Attachment(targets, observer, watch, decider, settings.flag("forget_tasks"));

    CloudSim.init(2, Calendar.getInstance(), false, settings.number("event_gap_s"));
    ScenarioFactory factory = withChoice(ownFactory(settings), adapter, settings, choice);
    new SimManager(factory, vehicles, settings.text("simulation_scenario"), settings.text("policy"))
        .startSimulation();
    return StockState.loggedTotals();
  }

  /** Reads the three files, with the changed properties in a copy. */
  private static void configure(Settings settings, Path scratch)
      throws IOException, ReflectiveOperationException {
    Properties properties = new Properties();
    try (InputStream original = Files.newInputStream(Path.of(settings.text("properties")))) {
      properties.load(original);
    }
    properties.putAll(settings.section("overrides").texts());
    Path copy = Files.createTempFile(scratch, "settings", ".properties");
    try (OutputStream changed = Files.newOutputStream(copy)) {
      properties.store(changed, null);
    }
    StockState.loadSettings(
        copy, Path.of(settings.text("edge_devices")), Path.of(settings.text("applications")));
    Files.delete(copy);
  }

  private static ScenarioFactory ownFactory(Settings settings) throws ReflectiveOperationException {
    Constructor<? extends ScenarioFactory> make =
        Class.forName(settings.text("factory"))
            .asSubclass(ScenarioFactory.class)
            .getDeclaredConstructor(int.class, double.class, String.class, String.class);
    make.setAccessible(true);
    return make.newInstance(settings.count("vehicles"),
        SimSettings.getInstance().getSimulationTime(), settings.text("policy"),
        settings.text("simulation_scenario"));
  }

  /** The same factory, but for its orchestrator. */
  private static ScenarioFactory withChoice(
      ScenarioFactory own, Adapter adapter, Settings settings, Adapter.Choice choice) {
    return (ScenarioFactory) Proxy.newProxyInstance(ScenarioFactory.class.getClassLoader(),
        new Class<?>[] {ScenarioFactory.class},
        (proxy, method, arguments)
            -> method.getName().equals("getEdgeOrchestrator")
            ? adapter.orchestrator(own, settings, choice)
            : method.invoke(own, arguments));
  }
}
