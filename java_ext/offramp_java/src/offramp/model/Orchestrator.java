package offramp.model;

import offramp.model.compute.Vm;
import offramp.model.workload.Task;

/** A policy that runs inside the host, and picks first a tier and then one of its VMs. */
public interface Orchestrator {
  /** CLOUD, EDGE or LOCAL. */
  Tier tier(Task task);

  /** Null if it finds no VM with room. Asked once for each task, after {@link #tier}. */
  Vm vm(Task task);

  /** Whether it picks the VM only when the upload has reached the RSU. */
  boolean waitsForUpload();
}
