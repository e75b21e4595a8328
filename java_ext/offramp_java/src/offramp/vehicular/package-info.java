/** Attaches to sample_app5. It compiles only against a build that has that application. */
package offramp.vehicular;
