/** What a vehicle can reach, and how long an upload takes. */
package offramp.model.radio;
