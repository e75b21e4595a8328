package offramp.model.radio;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;
import offramp.model.Clock;
import offramp.model.Energy;
import offramp.model.Scenario;
import offramp.model.workload.Part;

/**
 * A radio to the RSUs whose rates change whenever an upload starts or ends. A vehicle sends one
 * upload at a time, in the order of their decisions, and pays for each when it is over.
 *
 * <p>Uploads that affect each other's rates form a group. The host is told only of a group's next
 * end, since that end changes all the others.
 */
public abstract class SharedRadio implements Radio {
  /** The uploads of a vehicle or an RSU that have not ended, in the order of their decisions. */
  static final class Line {
    final ArrayDeque<Upload> uploads = new ArrayDeque<>(2);
    private int waiting;
    private double waitingBits;

    private void countWaiting(Upload upload, int by) {
      waiting += by;
      waitingBits = waiting == 0 ? 0 : Math.max(0, waitingBits + by * upload.part.inputBits());
    }
  }

  final Channel channel;
  final Line[] byRsu;
  private final Line[] byVehicle;
  private final Transfers transfers;
  private final List<List<Upload>> groups;
  /** The groups whose rates are out of date. */
  private final BitSet stale = new BitSet();

  SharedRadio(Scenario scenario, Transfers transfers, int groupCount) {
    this.transfers = transfers;
    channel = scenario.v2i;
    byRsu = Stream.generate(Line::new).limit(scenario.rsus.size()).toArray(Line[] ::new);
    byVehicle = Stream.generate(Line::new).limit(scenario.taskVehicles).toArray(Line[] ::new);
    groups = Stream.<List<Upload>>generate(ArrayList::new).limit(groupCount).toList();
  }

  abstract int groupOf(Upload upload);

  /** {@code weights} is the sum over the upload's group. */
  abstract double rateBps(Upload upload, double weights);

  /** Whether its RSU would take an upload that its vehicle is ready to send. */
  boolean mayStart(Upload upload) {
    return true;
  }

  /** The upload is about to join these others. */
  void joining(Upload upload, List<Upload> others) {}

  /** The upload has left these others. */
  void left(Upload upload, List<Upload> others) {}

  /** The uploads under way, by group. */
  public final List<List<Upload>> underWay() {
    return groups;
  }

  /** The bits of the uploads to an RSU that have not begun. */
  public final double waitingBitsAt(int rsu) {
    return byRsu[rsu].waitingBits;
  }

  /** All the bits that a vehicle has yet to send. */
  public final double unsentBitsOf(int vehicle, double nowS) {
    Upload first = byVehicle[vehicle].uploads.peek();
    boolean sending = first != null && first.underWay();
    return byVehicle[vehicle].waitingBits + (sending ? first.unsentBits(nowS) : 0);
  }

  private Line lineOf(Upload upload) {
    return byVehicle[upload.part.task.vehicle];
  }

  private void countWaiting(Upload upload, int by) {
    lineOf(upload).countWaiting(upload, by);
    byRsu[upload.rsu].countWaiting(upload, by);
  }

  @Override
  public final void announce(Part part, double nowS) {
    Upload upload = new Upload(part, channel.channels());
    part.upload = upload;
    lineOf(upload).uploads.add(upload);
    byRsu[upload.rsu].uploads.add(upload);
    countWaiting(upload, 1);
    startIfFree(upload, nowS);
  }

  private void startIfFree(Upload upload, double nowS) {
    if (upload != null && !upload.underWay() && lineOf(upload).uploads.peek() == upload
        && mayStart(upload)) {
      List<Upload> group = groups.get(groupOf(upload));
      countWaiting(upload, -1);
      upload.part.sendS = nowS;
      joining(upload, group);
      group.add(upload);
      stale.set(groupOf(upload));
    }
  }

  @Override
  public final void add(Part part, double nowS) {
    replan(nowS);
  }

  @Override
  public final void remove(Part part, double nowS) {
    Upload upload = part.upload;
    part.upload = null;
    lineOf(upload).uploads.remove(upload);
    byRsu[upload.rsu].uploads.remove(upload);
    if (upload.underWay()) {
      List<Upload> group = groups.get(groupOf(upload));
      group.remove(upload);
      left(upload, group);
      stale.set(groupOf(upload));
      part.uploadS = nowS - part.sendS;
      Energy.chargeUpload(part, part.uploadS);
    } else {
      countWaiting(upload, -1);
    }
    startIfFree(lineOf(upload).uploads.peek(), nowS);
    startIfFree(byRsu[upload.rsu].uploads.peek(), nowS);
    replan(nowS);
  }

  private void replan(double nowS) {
    for (int group = stale.nextSetBit(0); group >= 0; group = stale.nextSetBit(group + 1)) {
      replan(groups.get(group), nowS);
    }
    stale.clear();
  }

  private void replan(List<Upload> group, double nowS) {
    double weights = 0;
    for (Upload upload : group) {
      if (upload.part.dueS == nowS) {
        return; // It ends in this instant too, and the group is planned when it has left.
      }
      weights += upload.weight;
    }
    double firstS = Clock.NEVER;
    for (Upload upload : group) {
      double endS = upload.continueAt(rateBps(upload, weights), nowS);
      upload.part.uploadS = endS - upload.part.sendS;
      transfers.planFibre(upload.part, endS);
      firstS = Math.min(firstS, endS);
    }
    for (Upload upload : group) {
      transfers.endUploadAt(upload.part, upload.part.uploadEndS == firstS ? firstS : Clock.NEVER);
    }
  }
}
