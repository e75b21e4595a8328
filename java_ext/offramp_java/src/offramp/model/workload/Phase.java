package offramp.model.workload;

/**
 * The stretches of time that a part's life is divided into, with no gap and no overlap. Python's
 * {@code PHASES} names each, in lower case and with its unit.
 */
public enum Phase {
  /** Until its upload begins or, for a part that stays, until it reaches its own processor. */
  WAIT,
  UPLOAD,
  /** On the fibre from the receiving RSU to another RSU, or to the cloud. */
  BACKHAUL,
  /** At its server, until it gets a core. A shared processor begins at once. */
  QUEUE,
  COMPUTE,
  /** On the fibre from the cloud. */
  RETURN;

  private static final Phase[] IN_ORDER = values();

  /** As planned, so perhaps after the part has failed; too early for a phase that it skips. */
  private double plannedEndS(Part part) {
    return switch (this) {
      case WAIT -> part.receiver == null ? part.arrivalS : part.sendS;
      case UPLOAD -> part.uploadEndS;
      case BACKHAUL -> part.arrivalS;
      case QUEUE -> part.startS;
      case COMPUTE -> part.executedS;
      case RETURN -> part.endS;
    };
  }

  /** When it ends for a part that has ended, if it begins at {@code fromS}. */
  public double endS(Part part, double fromS) {
    return Math.min(Math.max(plannedEndS(part), fromS), part.endS);
  }

  /** The last in which a part that has ended spent any time; null if it ended at its decision. */
  public static Phase lastOf(Part part) {
    double fromS = part.task.createdS;
    for (Phase phase : IN_ORDER) {
      double untilS = phase.endS(part, fromS);
      if (untilS > fromS && untilS == part.endS) {
        return phase;
      }
      fromS = untilS;
    }
    return null;
  }

  double durationS(Part part) {
    double fromS = part.task.createdS;
    for (int earlier = 0; earlier < ordinal(); earlier++) {
      fromS = IN_ORDER[earlier].endS(part, fromS);
    }
    return endS(part, fromS) - fromS;
  }
}
