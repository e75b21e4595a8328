/**
 * The EdgeCloudSim host: an extension whose classes subclass EdgeCloudSim's and delegate to the
 * model. It compiles only against a build that the user has linked.
 */
package offramp.edgecloudsim;
