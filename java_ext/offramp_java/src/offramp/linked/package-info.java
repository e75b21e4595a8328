/** What both the host and the attached applications need from a linked EdgeCloudSim build. */
package offramp.linked;
