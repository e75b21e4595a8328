"""Memory over many episodes."""

import gc
import sys

import numpy as np

from offramp import Tier, vector_env


def test_1000_resets_half_in_mid_episode_leave_memory_flat(host):
    """What the JVM and Python still hold after a collection, and the JVM's threads."""
    with vector_env(host=host, autoreset=False, vehicles=4, slots=2) as env:
        java = env.batch.jvm.gateway.jvm.java.lang

        def held_after(resets):
            for reset in range(resets):
                env.reset(seed=reset)
                for _ in range(1 + reset % 2):
                    over = env.step(np.full((1, 4), Tier.EDGE))[3]
                assert over.all() == reset % 2
            gc.collect()
            for _ in range(4):  # The serial collector leaves some garbage in three of four runs.
                java.System.gc()
            runtime = java.Runtime.getRuntime()
            heap = runtime.totalMemory() - runtime.freeMemory()
            return np.array([heap, sys.getallocatedblocks(), java.Thread.activeCount()])

        before = held_after(50)
        heap_bytes, python_objects, threads = held_after(1000) - before
    assert heap_bytes < 500_000
    assert python_objects < 500
    assert threads <= 0
