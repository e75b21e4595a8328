package offramp.model.radio;

import offramp.model.Clock;
import offramp.model.Energy;
import offramp.model.Host;
import offramp.model.Scenario;
import offramp.model.Tier;
import offramp.model.workload.Part;

/** Carries parts by radio and fibre: three-tier Eq. 3, 5 and 8. A {@link Radio} times uploads. */
public final class Transfers {
  private final Scenario scenario;
  private final Host host;
  /** Parts by tier. */
  private final int[] uploading;
  private final Radio v2i;
  private final Radio v2v;

  public Transfers(Scenario scenario, Host host, int[] uploading) {
    this.scenario = scenario;
    this.host = host;
    this.uploading = uploading;
    v2i = scenario.v2i.sharing().newRadio(scenario.v2i, scenario, this);
    v2v = scenario.v2v.sharing().newRadio(scenario.v2v, scenario, this);
  }

  /** The radio to the RSUs if its rates change, or else null. */
  public SharedRadio sharedRadio() {
    return v2i instanceof SharedRadio shared ? shared : null;
  }

  private Radio radio(Part part) {
    return part.tier == Tier.VEHICLE ? v2v : v2i;
  }

  private Fibre fibre(Part part) {
    return part.tier == Tier.CLOUD ? scenario.wan : scenario.man;
  }

  private void count(Part part, int change) {
    if (part.receiver != null) {
      part.receiver.uploads += change;
      uploading[part.tier.ordinal()] += change;
    }
  }

  /** Counts an upload from its decision on, so that those of one instant share alike. */
  public void announce(Part part) {
    count(part, 1);
    if (part.receiver != null) {
      radio(part).announce(part, part.task.createdS);
    }
  }

  public void upload(Part part, double nowS) {
    part.stage = Part.Stage.RADIO;
    radio(part).add(part, nowS);
  }

  /** Lets the upload go on for {@code leftS} from now, in place of any earlier plan. */
  public void plan(Part part, double nowS, double leftS) {
    lengthenUpload(part, leftS - unsentS(part, nowS));
    part.dueS = Clock.after(nowS, leftS);
    planFibre(part, part.dueS);
    host.transfer(part);
  }

  /** Has the host end an upload then, in place of any earlier plan; or not yet, with NEVER. */
  void endUploadAt(Part part, double endS) {
    part.stage = Part.Stage.RADIO;
    if (part.dueS != endS) {
      part.dueS = endS;
      if (endS != Clock.NEVER) {
        host.transfer(part);
      }
    }
  }

  /** For an upload that was paid for when it was planned. */
  static void refundUnsent(Part part, double nowS) {
    if (part.uploadEndS > nowS) {
      lengthenUpload(part, -unsentS(part, nowS));
    }
  }

  private static double unsentS(Part part, double nowS) {
    return Math.max(0, part.uploadEndS - nowS);
  }

  private static double unsentBits(Part part, double nowS) {
    if (part.upload != null) {
      return part.upload.unsentBits(nowS);
    }
    double leftS = unsentS(part, nowS);
    return leftS == 0 ? 0 : part.inputBits() * leftS / (part.uploadEndS - part.sendS);
  }

  private static void lengthenUpload(Part part, double byS) {
    part.uploadS += byS;
    Energy.chargeUpload(part, byS);
  }

  /** Times all that follows the upload, and so the part's arrival. */
  public void planFibre(Part part, double uploadEndS) {
    part.uploadEndS = uploadEndS;
    part.arrivalS = uploadEndS;
    if (part.usesBackhaul()) {
      part.backhaulS = fibre(part).delayS(part.inputBits());
      part.arrivalS = Clock.after(uploadEndS, part.backhaulS);
    }
    if (part.tier == Tier.CLOUD) {
      part.returnS = scenario.wan.delayS(part.outputBits());
    }
  }

  /** Times the transfers of a booking. It is alone on its radio, and needs no event. */
  public void foresee(Part part, double nowS) {
    if (part.receiver != null) {
      part.sendS = nowS;
      part.uploadS = part.inputBits() / part.soloRateBps;
      planFibre(part, Clock.after(nowS, part.uploadS));
    }
  }

  public void chargeForeseen(Part part) {
    Energy.chargeUpload(part, part.uploadS);
    Energy.chargeFibre(part, fibre(part), part.backhaulS);
  }

  public void leaveRadio(Part part, double nowS) {
    count(part, -1);
    radio(part).remove(part, nowS);
  }

  /** Sends an uploaded part from its RSU to its server. */
  public void forward(Part part) {
    overFibre(part, Part.Stage.BACKHAUL, part.backhaulS, part.arrivalS);
  }

  /** Sends a result from the cloud to the roadside. */
  public void sendResult(Part part, double nowS) {
    overFibre(part, Part.Stage.RETURN, part.returnS, Clock.after(nowS, part.returnS));
  }

  private void overFibre(Part part, Part.Stage stage, double delayS, double endS) {
    part.stage = stage;
    part.dueS = endS;
    Energy.chargeFibre(part, fibre(part), delayS);
    host.transfer(part);
  }

  /** Stops whatever transfer the part is in, and gives back the energy that it has not used. */
  public void cancel(Part part, double nowS) {
    Energy.chargeFibre(part, fibre(part), -paidFibreLeftS(part, nowS));
    part.dueS = Clock.NEVER;
    part.unsentBits = unsentBits(part, nowS);
    if (part.server.reserved) {
      refundUnsent(part, nowS);
    } else if (part.receiver != null && part.stage.compareTo(Part.Stage.RADIO) <= 0) {
      leaveRadio(part, nowS);
    }
  }

  /** A booking counts as computing from its decision, so it may still be on its way. */
  private static double paidFibreLeftS(Part part, double nowS) {
    return switch (part.stage) {
      case BACKHAUL, RETURN -> part.dueS - nowS;
      case COMPUTE -> Math.min(part.backhaulS, Math.max(0, part.arrivalS - nowS));
      case WAITING, RADIO, ENDED -> 0;
    };
  }
}
