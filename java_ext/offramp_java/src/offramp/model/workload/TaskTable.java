package offramp.model.workload;

import java.nio.DoubleBuffer;
import java.nio.IntBuffer;

/** A scenario's {@code workload} in order of time, which all the simulations of a batch share. */
public record TaskTable(DoubleBuffer timeS, IntBuffer vehicle, IntBuffer application,
    DoubleBuffer inputKb, DoubleBuffer outputKb, DoubleBuffer lengthGi, DoubleBuffer deadlineS) {}
