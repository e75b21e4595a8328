package offramp.model.radio;

import offramp.model.workload.Part;

/** An upload starts at once, and keeps the rate that it then gets. */
record FixedRates(Channel channel, Transfers transfers) implements Radio {
  private double rateBps(Part part) {
    int uploads = part.receiver.uploads;
    boolean lessNoise = channel.shared() && channel.noiseWPerHz() > 0;
    return lessNoise ? channel.rateBps(channel.bandwidthHz() / uploads, part.signalW, 0)
                     : channel.rateBps(part.soloRateBps, uploads);
  }

  @Override
  public void add(Part part, double nowS) {
    part.sendS = nowS;
    transfers.plan(part, nowS, part.inputBits() / rateBps(part));
  }

  @Override
  public void remove(Part part, double nowS) {
    Transfers.refundUnsent(part, nowS);
  }
}
