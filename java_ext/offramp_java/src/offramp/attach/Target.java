package offramp.attach;

import edu.boun.edgecloudsim.core.SimSettings;
import java.util.Locale;
import offramp.model.Settings;
import offramp.model.Tier;

/** A legal answer of {@code getDeviceToOffload}. Its link's rate is 0 where it is not known. */
public record Target(int id, Tier tier, double linkKbps) {
  static Target of(Settings from) {
    SimSettings settings = SimSettings.getInstance();
    double linkKbps = !from.has("link")   ? 0
        : from.text("link").equals("wan") ? settings.getWanBandwidth()
                                          : settings.getGsmBandwidth();
    return new Target(
        from.count("id"), Tier.valueOf(from.text("tier").toUpperCase(Locale.ROOT)), linkKbps);
  }
}
