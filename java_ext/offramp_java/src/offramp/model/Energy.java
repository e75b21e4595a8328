package offramp.model;

import offramp.model.compute.Server;
import offramp.model.radio.Fibre;
import offramp.model.radio.Links;
import offramp.model.workload.Part;

/**
 * Charges tasks and batteries. A stage of a known length is paid for when it is planned, and a
 * negative amount gives back what it did not use.
 */
public final class Energy {
  private Energy() {}

  /** The first term of three-tier Eq. 4, 7 and 9. */
  public static void chargeUpload(Part part, double timeS) {
    charge(part, part.owner, Links.powerW(part.owner, part.task) * timeS);
  }

  /** The fibre terms of three-tier Eq. 7 and 9. */
  public static void chargeFibre(Part part, Fibre fibre, double timeS) {
    charge(part, null, fibre.powerW() * timeS);
  }

  static void chargeComputing(Part part, double workGi) {
    Server server = part.server;
    charge(part, server.vehicle, server.hardware.computeJ(workGi, server.gips, part.frequency));
  }

  /** With no payer, the energy comes from the mains. */
  private static void charge(Part part, Vehicle payer, double energyJ) {
    part.task.energyJ += energyJ;
    if (payer == part.owner) {
      part.task.vehicleEnergyJ += energyJ;
    }
    if (payer != null) {
      payer.spend(energyJ);
    }
  }
}
