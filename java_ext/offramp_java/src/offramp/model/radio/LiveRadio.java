package offramp.model.radio;

import offramp.model.Scenario;

/** An RSU's bandwidth is divided among its uploads under way, by their weights. */
class LiveRadio extends SharedRadio {
  LiveRadio(Scenario scenario, Transfers transfers) {
    super(scenario, transfers, scenario.rsus.size());
  }

  @Override
  final int groupOf(Upload upload) {
    return upload.rsu;
  }

  @Override
  final double rateBps(Upload upload, double weights) {
    return upload.weight == weights
        ? upload.part.soloRateBps
        : channel.rateBps(channel.bandwidthHz() * upload.weight / weights, upload.part.signalW, 0);
  }
}
