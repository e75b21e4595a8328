/**
 * The offloading model: road, vehicles, radio, backhaul, workload, energy and a task's life.
 *
 * <p>It depends on no simulator, and reaches the clock through {@link
 * offramp.model.Host}. Equation numbers name their paper: "three-tier" or "partial".
 */
package offramp.model;
