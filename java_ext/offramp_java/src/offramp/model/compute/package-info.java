/** Servers and their VMs: which parts they take, and when each ends. */
package offramp.model.compute;
