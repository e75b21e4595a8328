package offramp.gateway;

import offramp.episode.Request;
import offramp.model.workload.Phase;

/** Writes the outcomes of attached applications, with as much of a record as their log has. */
final class AppRecordWriter extends AppOutcomeWriter {
  private final RecordColumns common;

  AppRecordWriter(SharedArrays arrays) {
    super(arrays);
    common = new RecordColumns(arrays);
  }

  @Override
  void write(int at, Request ended) {
    super.write(at, ended);
    common.writeSizes(at, ended.inputBits, ended.outputBits, ended.lengthGi);
    common.write(at, Phase.WAIT, Double.NaN);
    common.write(at, Phase.UPLOAD, ended.uploadS);
    common.write(at, Phase.BACKHAUL, ended.backhaulS);
    common.write(at, Phase.QUEUE, Double.NaN);
    common.write(at, Phase.COMPUTE, Double.NaN);
    common.write(at, Phase.RETURN, ended.returnS);
  }
}
