/** The built-in host: an event queue that needs only a JDK. */
package offramp.engine;
