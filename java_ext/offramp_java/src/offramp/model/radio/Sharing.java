package offramp.model.radio;

import java.util.Locale;
import offramp.model.Scenario;
import offramp.model.Settings;

/** How uploads share a kind of link, by the name that a scenario gives it. */
public enum Sharing {
  FIXED,
  LIVE,
  QUEUE,
  CHANNELS;

  static Sharing of(Settings from) {
    return from.has("sharing") ? valueOf(from.text("sharing").toUpperCase(Locale.ROOT)) : FIXED;
  }

  Radio newRadio(Channel channel, Scenario scenario, Transfers transfers) {
    return switch (this) {
      case FIXED -> new FixedRates(channel, transfers);
      case LIVE -> new LiveRadio(scenario, transfers);
      case QUEUE -> new QueueRadio(scenario, transfers);
      case CHANNELS -> new ChannelRadio(scenario, transfers);
    };
  }
}
