package offramp.model;

/** Where a part runs, as seen from the vehicle that owns the task. */
public enum Tier { CLOUD, EDGE, VEHICLE, LOCAL }
