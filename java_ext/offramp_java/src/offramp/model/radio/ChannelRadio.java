package offramp.model.radio;

import java.util.List;
import offramp.model.Scenario;

/** Every RSU uses every channel, and all uploads on one channel interfere, however far apart. */
final class ChannelRadio extends SharedRadio {
  /** A sum that has fallen to this share of its peak is mostly rounding, and is made afresh. */
  private static final double FADED = 1e-5;

  ChannelRadio(Scenario scenario, Transfers transfers) {
    super(scenario, transfers, scenario.v2i.channels());
  }

  @Override
  int groupOf(Upload upload) {
    return upload.channel;
  }

  @Override
  double rateBps(Upload upload, double weights) {
    return upload.interferenceW == 0
        ? upload.part.soloRateBps
        : channel.rateBps(channel.soloHz(), upload.part.signalW, upload.interferenceW);
  }

  private static void listen(Upload upload, List<Upload> group) {
    upload.interferenceW = 0;
    for (Upload other : group) {
      upload.interferenceW += other == upload ? 0 : other.heardW(upload.rsu);
    }
    upload.loudestW = upload.interferenceW;
  }

  @Override
  void joining(Upload upload, List<Upload> others) {
    listen(upload, others);
    for (Upload other : others) {
      other.interferenceW += upload.heardW(other.rsu);
      other.loudestW = Math.max(other.loudestW, other.interferenceW);
    }
  }

  @Override
  void left(Upload upload, List<Upload> others) {
    for (Upload other : others) {
      other.interferenceW -= upload.heardW(other.rsu);
      if (other.interferenceW <= FADED * other.loudestW) {
        listen(other, others);
      }
    }
  }
}
