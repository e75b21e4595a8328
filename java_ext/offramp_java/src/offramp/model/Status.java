package offramp.model;

/** How a task ended. Python's {@code Status} has the same order. */
public enum Status {
  COMPLETED,
  /** The chosen server could not be reached, or would not serve, when the task was placed. */
  NO_LINK,
  /** The VM's shares would have passed 100%. */
  VM_FULL,
  /** The vehicle left its RSU too early. */
  HANDOVER,
  /** The two vehicles drew apart too early. */
  V2V_LOST,
  /** The reservations would have ended after the deadline. */
  DEADLINE,
  /** The computing vehicle's battery was empty. */
  BATTERY_EMPTY,
  /** The task's vehicle, or the one that computed for it, left the road. */
  OFF_ROAD,
  /** The agent chose not to run it. */
  DECLINED
}
