package offramp.model.radio;

import offramp.model.Scenario;

/**
 * An RSU takes one upload at a time, strictly in the order of their decisions. So it stays idle
 * while the first in its line waits for its vehicle to finish with another RSU.
 */
final class QueueRadio extends LiveRadio {
  QueueRadio(Scenario scenario, Transfers transfers) {
    super(scenario, transfers);
  }

  @Override
  boolean mayStart(Upload upload) {
    return byRsu[upload.rsu].uploads.peek() == upload;
  }
}
