/**
 * Loads EdgeCloudSim and the user's classes for one simulation, so that a seed fixes its episode.
 * The files on the disk are never changed.
 */
package offramp.loading;
