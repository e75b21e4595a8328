package offramp.edgecloudsim;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import offramp.linked.StockState;
import offramp.model.Scenario;
import offramp.model.Site;
import offramp.model.Tier;

/** Describes a scenario in the three files that {@code SimSettings} reads. */
final class ConfigFiles {
  static final String SCENARIO = "OFFRAMP";
  static final String POLICY = "AGENT";

  /** The host ends the episode when its last task has ended, so no stock timer may come first. */
  private static final String PROPERTIES = """
      simulation_time=1e20
      vm_load_check_interval=1e20
      warm_up_period=0
      location_check_interval=0
      file_log_enabled=false
      min_number_of_mobile_devices=%1$d
      max_number_of_mobile_devices=%1$d
      mobile_device_counter_size=1
      wlan_bandwidth=0
      man_bandwidth=%2$d
      wan_bandwidth=%3$d
      wan_propagation_delay=%4$s
      lan_internal_delay=%5$s
      number_of_host_on_cloud_datacenter=1
      number_of_vm_on_cloud_host=%6$d
      mips_for_cloud_vm=%7$d
      mips_for_mobile_vm=%8$d
      core_for_cloud_vm=%11$d
      core_for_mobile_vm=%12$d
      ram_for_cloud_vm=1
      ram_for_mobile_vm=1
      storage_for_cloud_vm=1
      storage_for_mobile_vm=1
      simulation_scenarios=%9$s
      orchestrator_policies=%10$s
      attractiveness_L1_mean_waiting_time=0
      attractiveness_L2_mean_waiting_time=0
      attractiveness_L3_mean_waiting_time=0
      """;

  private ConfigFiles() {}

  static void load(Scenario scenario) throws IOException, ReflectiveOperationException {
    Path folder = Files.createTempDirectory("offramp-settings");
    Path[] files = {folder.resolve("properties"), folder.resolve("edge"), folder.resolve("apps")};
    try {
      Files.writeString(files[0], properties(scenario));
      Files.writeString(files[1], edgeDevices(scenario));
      Files.writeString(files[2], applications(scenario));
      StockState.loadSettings(files[0], files[1], files[2]);
    } finally {
      for (Path file : files) {
        Files.deleteIfExists(file);
      }
      Files.delete(folder);
    }
  }

  private static long mips(Scenario.Hardware hardware) {
    return hardware == null ? 0 : PartCloudlet.millions(hardware.gips().mean());
  }

  private static int cores(Scenario.Hardware hardware) {
    return hardware == null ? 1 : hardware.cores();
  }

  private static String properties(Scenario scenario) {
    return String.format(Locale.ROOT, PROPERTIES, scenario.vehicles,
        Math.round(scenario.man.rateBps() / 1e6), Math.round(scenario.wan.rateBps() / 1e6),
        scenario.wan.latencyS(), scenario.man.latencyS(),
        scenario.cloud == null ? 0 : scenario.cloud.vms(), mips(scenario.cloud),
        mips(scenario.service), SCENARIO, POLICY, cores(scenario.cloud), cores(scenario.service));
  }

  private static String tag(String name, Object content) {
    return "<" + name + ">" + content + "</" + name + ">";
  }

  private static String machine(int cores, long mips) {
    return tag("core", cores) + tag("mips", mips) + tag("ram", cores) + tag("storage", cores);
  }

  private static String edgeDevices(Scenario scenario) {
    StringBuilder xml = new StringBuilder();
    for (int rsu = 0; rsu < scenario.sites.size(); rsu++) {
      Site site = scenario.sites.get(rsu);
      Scenario.Hardware edge = site.hardware();
      String vm = "<VM vmm='Xen'>" + machine(edge.cores(), mips(edge)) + "</VM>";
      String host = tag("host",
          machine(edge.vms() * edge.cores(), mips(edge)) + tag("VMs", vm.repeat(edge.vms())));
      xml.append("<datacenter arch='x86' os='Linux' vmm='Xen'>")
          .append(tag("costPerBw", 0) + tag("costPerSec", 0))
          .append(tag("costPerMem", 0) + tag("costPerStorage", 0))
          .append(tag("location",
              tag("x_pos", (int) site.xM()) + tag("y_pos", (int) site.yM()) + tag("wlan_id", rsu)
                  + tag("attractiveness", 0)))
          .append(tag("hosts", host))
          .append("</datacenter>");
    }
    return tag("edge_devices", xml);
  }

  private static String applications(Scenario scenario) {
    StringBuilder xml = new StringBuilder();
    int index = 0;
    for (Scenario.Application application : scenario.applications) {
      double[] sharePct = application.vmSharePct();
      xml.append("<application name='APPLICATION_" + index++ + "'>")
          .append(tag("usage_percentage", 100.0 / scenario.applications.size()))
          .append(tag("prob_cloud_selection", 0) + tag("required_core", 1))
          .append(tag("poisson_interarrival", application.intervalS()))
          .append(tag("active_period", scenario.slotStartS(scenario.slots)) + tag("idle_period", 0))
          .append(tag("data_upload", application.inputKb().mean()))
          .append(tag("data_download", application.outputKb().mean()))
          .append(tag("task_length", application.lengthGi().mean() * 1000))
          .append(tag("vm_utilization_on_cloud", sharePct[Tier.CLOUD.ordinal()]))
          .append(tag("vm_utilization_on_edge", sharePct[Tier.EDGE.ordinal()]))
          .append(tag("vm_utilization_on_mobile", sharePct[Tier.VEHICLE.ordinal()]))
          .append(tag("delay_sensitivity", application.sensitivity()))
          .append(tag("max_delay_requirement", application.deadlineS().mean()))
          .append("</application>");
    }
    return tag("applications", xml);
  }
}
