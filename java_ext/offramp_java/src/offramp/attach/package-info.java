/**
 * Runs an unmodified EdgeCloudSim application and replaces only its choice of target. It compiles
 * only against a build that the user has linked.
 */
package offramp.attach;
