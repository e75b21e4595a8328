/** Tasks: when they arrive, what they ask for, and the parts that they are split into. */
package offramp.model.workload;
