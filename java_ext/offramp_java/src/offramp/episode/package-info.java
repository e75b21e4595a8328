/**
 * The episodes of an attached application, as the gateway sees them. Nothing here imports
 * EdgeCloudSim, so every simulation shares these classes.
 */
package offramp.episode;
