package offramp.edgecloudsim;

import edu.boun.edgecloudsim.core.SimSettings;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;
import offramp.linked.StockState;
import offramp.model.Scenario;
import offramp.model.Tier;
import offramp.model.compute.Hardware;
import offramp.model.mobility.Area;
import offramp.model.radio.RoadsideUnit;
import offramp.model.workload.TaskType;

/** Describes a scenario in the three files that {@code SimSettings} reads. */
final class ConfigFiles {
  /** Properties that must be there, but have no counterpart in a scenario or are set later. */
  private static final String[] ZERO = {"warm_up_period", "vm_load_check_interval",
      "location_check_interval", "wlan_bandwidth", "attractiveness_L1_mean_waiting_time",
      "attractiveness_L2_mean_waiting_time", "attractiveness_L3_mean_waiting_time"};

  /** In the table of applications. The download and the length follow it. */
  private static final int UPLOAD_COLUMN = 5;

  private ConfigFiles() {}

  static String scenarioName(Scenario scenario) {
    return scenario.orchestrator == null ? "OFFRAMP"
                                         : scenario.orchestrator.text("simulation_scenario");
  }

  static String policyName(Scenario scenario) {
    return scenario.orchestrator == null ? "AGENT" : scenario.orchestrator.text("policy");
  }

  static void load(Scenario scenario) throws IOException, ReflectiveOperationException {
    Path folder = Files.createTempDirectory("offramp-settings");
    Path[] files = {folder.resolve("properties"), folder.resolve("edge"), folder.resolve("apps")};
    try {
      try (OutputStream file = Files.newOutputStream(files[0])) {
        properties(scenario).store(file, null);
      }
      Files.writeString(files[1], edgeDevices(scenario));
      Files.writeString(files[2], applications(scenario));
      StockState.loadSettings(files[0], files[1], files[2]);
      setRates(scenario);
      setZeros(scenario);
    } finally {
      for (Path file : files) {
        Files.deleteIfExists(file);
      }
      Files.delete(folder);
    }
  }

  /** The properties take whole Mbit/s, which would make a slow link 0. */
  private static void setRates(Scenario scenario) throws ReflectiveOperationException {
    double wlanBps = scenario.v2i.soloRateBps(scenario.powerW.mean(), rangeM(scenario) / 2);
    Map<String, Double> ratesBps =
        Map.of("WLAN", wlanBps, "MAN", scenario.man.rateBps(), "WAN", scenario.wan.rateBps());
    for (Map.Entry<String, Double> link : ratesBps.entrySet()) {
      set("BANDWITH_" + link.getKey(), (int) Math.rint(link.getValue() / 1000));
    }
  }

  /** v5.1 refuses files with no cloud or with a size of 0, so those have a 1 in these places. */
  private static void setZeros(Scenario scenario) throws ReflectiveOperationException {
    set("MIPS_FOR_CLOUD_VM", (int) mips(scenario.cloud));
    if (scenario.cloud == null) {
      set("NUM_OF_HOST_ON_CLOUD_DATACENTER", 0);
      set("NUM_OF_VM_ON_CLOUD_HOST", 0);
    }
    double[][] table = SimSettings.getInstance().getTaskLookUpTable();
    for (int index = 0; index < table.length; index++) {
      TaskType type = scenario.taskTypes.get(index);
      table[index][UPLOAD_COLUMN] = type.inputKb().mean();
      table[index][UPLOAD_COLUMN + 1] = type.outputKb().mean();
      table[index][UPLOAD_COLUMN + 2] = type.lengthGi().mean() * 1000;
    }
  }

  private static void set(String field, int value) throws ReflectiveOperationException {
    StockState.field(SimSettings.class, field).setInt(SimSettings.getInstance(), value);
  }

  private static double rangeM(Scenario scenario) {
    return scenario.rsus.stream().mapToDouble(RoadsideUnit::radiusM).max().orElseThrow();
  }

  private static long mips(Hardware hardware) {
    return hardware == null ? 0 : PartCloudlet.millions(hardware.gips().mean());
  }

  private static void describe(Map<String, Object> values, String tier, Hardware vm) {
    values.put("mips_for_" + tier + "_vm", mips(vm));
    values.put("core_for_" + tier + "_vm", vm == null ? 1 : vm.cores());
    values.put("ram_for_" + tier + "_vm", 1);
    values.put("storage_for_" + tier + "_vm", 1);
  }

  /** With this one entry, which v5.1 refuses if it is empty. An orchestrator gets the true name. */
  private static String asList(String name) {
    String entry = name.replace(',', ' ');
    return entry.isBlank() ? "UNNAMED" : entry;
  }

  private static Properties properties(Scenario scenario) {
    Map<String, Object> values = new HashMap<>();
    for (String key : ZERO) {
      values.put(key, 0);
    }
    values.put("simulation_time", Timeline.endOf(scenario) / 60);
    values.put("simulation_scenarios", asList(scenarioName(scenario)));
    values.put("orchestrator_policies", asList(policyName(scenario)));
    values.put("min_number_of_mobile_devices", scenario.vehicles);
    values.put("max_number_of_mobile_devices", scenario.vehicles);
    values.put("mobile_device_counter_size", 1);
    values.put("wlan_range", (int) Math.rint(rangeM(scenario)));
    values.put("wan_propagation_delay", scenario.wan.latencyS());
    values.put("lan_internal_delay", scenario.man.latencyS());
    values.put("number_of_host_on_cloud_datacenter", 1);
    values.put("number_of_vm_on_cloud_host", scenario.cloud == null ? 1 : scenario.cloud.vms());
    describe(values, "cloud", scenario.cloud);
    values.put("mips_for_cloud_vm", 1);
    describe(values, "mobile", scenario.local == null ? scenario.service : scenario.local);
    Area area = scenario.area;
    values.put("western_bound", area.leftM());
    values.put("eastern_bound", area.leftM() + area.widthM());
    values.put("southern_bound", area.bottomM());
    values.put("northern_bound", area.bottomM() + area.heightM());
    Properties properties = new Properties();
    values.forEach((key, value) -> properties.setProperty(key, value.toString()));
    return properties;
  }

  private static String tag(String name, Object content) {
    return "<" + name + ">" + content + "</" + name + ">";
  }

  private static String machine(int cores, long mips) {
    return tag("core", cores) + tag("mips", mips) + tag("ram", cores) + tag("storage", cores);
  }

  private static String edgeDevices(Scenario scenario) {
    StringBuilder xml = new StringBuilder();
    for (int wlan = 0; wlan < scenario.servedRsus.length; wlan++) {
      RoadsideUnit unit = scenario.rsus.get(scenario.servedRsus[wlan]);
      Hardware edge = unit.hardware();
      String vm = "<VM vmm='Xen'>" + machine(edge.cores(), mips(edge)) + "</VM>";
      String host = tag("host",
          machine(edge.vms() * edge.cores(), mips(edge)) + tag("VMs", vm.repeat(edge.vms())));
      xml.append("<datacenter arch='x86' os='Linux' vmm='Xen'>")
          .append(tag("costPerBw", 0) + tag("costPerSec", 0))
          .append(tag("costPerMem", 0) + tag("costPerStorage", 0))
          .append(tag("location",
              tag("x_pos", Math.round(unit.xM())) + tag("y_pos", Math.round(unit.yM()))
                  + tag("wlan_id", wlan) + tag("attractiveness", 0)))
          .append(tag("hosts", host))
          .append("</datacenter>");
    }
    return tag("edge_devices", xml);
  }

  /** Only an orchestrator reads the names. Each character is written as its number. */
  private static String name(Scenario scenario, int application) {
    String name = scenario.orchestrator == null
        ? ""
        : scenario.orchestrator.text("application_names." + application);
    return (name.isEmpty() ? "APPLICATION_" + application : name)
        .codePoints()
        .mapToObj(letter -> "&#" + Math.max(' ', letter) + ";")
        .collect(Collectors.joining());
  }

  private static String applications(Scenario scenario) {
    StringBuilder xml = new StringBuilder();
    int index = 0;
    for (TaskType type : scenario.taskTypes) {
      double[] sharePct = type.vmSharePct();
      xml.append("<application name='" + name(scenario, index++) + "'>")
          .append(tag("usage_percentage", 100.0 / scenario.taskTypes.size()))
          .append(tag("prob_cloud_selection", 0) + tag("required_core", 1))
          .append(tag("poisson_interarrival", type.intervalS()))
          .append(tag("active_period", scenario.slotStartS(scenario.slots)) + tag("idle_period", 0))
          .append(tag("data_upload", 1) + tag("data_download", 1) + tag("task_length", 1))
          .append(tag("vm_utilization_on_cloud", sharePct[Tier.CLOUD.ordinal()]))
          .append(tag("vm_utilization_on_edge", sharePct[Tier.EDGE.ordinal()]))
          .append(tag("vm_utilization_on_mobile", sharePct[Tier.VEHICLE.ordinal()]))
          .append(tag("delay_sensitivity", type.sensitivity()))
          .append(tag("max_delay_requirement", type.deadlineS().mean()))
          .append("</application>");
    }
    return tag("applications", xml);
  }
}
