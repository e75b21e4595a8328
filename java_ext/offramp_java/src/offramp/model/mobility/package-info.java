/** Where vehicles are: on a loop, along a recorded trace, or parked. */
package offramp.model.mobility;
