/** The Py4J door: one call steps a batch of simulations, and arrays travel in a mapped file. */
package offramp.gateway;
