package offramp.model.radio;

import offramp.model.workload.Part;

/** An upload starts at once, and keeps the rate that it then gets. */
record FixedRates(Channel channel, Transfers transfers) implements Radio {
  @Override
  public void add(Part part, double nowS) {
    double rateBps = channel.rateBps(part.soloRateBps, part.receiver.uploads);
    transfers.plan(part, nowS, part.inputBits() / rateBps);
  }

  @Override
  public void remove(Part part, double nowS) {}
}
