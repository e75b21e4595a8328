"""Spreads tasks over two edge servers each, for the action scheme `spread`."""

import numpy as np

from offramp.compiled import compiled
from offramp.state import NOBODY, Array, State


def spread(state: State, fractions: Array) -> tuple[Array, Array]:
    """The servers and shares [envs, rows, 3] of the local part and of two parts at the edge.

    `fractions` [envs, rows, 2] has the share that is sent, and how much of that is sent first.
    The shortest task picks first. Each part takes the edge server that would finish it soonest,
    after its backlog and the parts picked so far, and the covering one wins a tie. With only one
    server, the two parts are one.
    """
    return _spread(
        fractions,
        state.active,
        state.length_gi,
        state.own_server,
        state.rsu_server,
        state.edge_server,
        state.gips,
        state.cores,
        state.vms,
        state.backlog_s,
    )


@compiled
def _spread(
    fractions: Array,
    active: Array,
    length_gi: Array,
    own_server: Array,
    rsu_server: Array,
    edge_server: Array,
    gips: Array,
    cores: Array,
    vms: Array,
    backlog_s: Array,
) -> tuple[Array, Array]:
    envs, rows, edges = edge_server.shape
    server, share = np.full((envs, rows, 3), NOBODY, np.intp), np.zeros((envs, rows, 3))
    for env in range(envs):
        busy_s = backlog_s[env].copy()
        for row in np.argsort(length_gi[env], kind="mergesort"):
            if not active[env, row]:
                continue
            sent, first = fractions[env, row, 0], fractions[env, row, 1] if edges > 1 else 1.0
            server[env, row, 0], share[env, row, 0] = own_server[env, row], 1 - sent
            share[env, row, 1], share[env, row, 2] = sent * first, sent * (1 - first)
            for part in range(1, 3):
                work_gi, best, soonest_s = (
                    share[env, row, part] * length_gi[env, row],
                    NOBODY,
                    np.inf,
                )
                for edge in edge_server[env, row]:
                    finish_s = busy_s[edge] + work_gi / gips[env, edge]
                    nearer = finish_s == soonest_s and edge == rsu_server[env, row]
                    if (finish_s < soonest_s or nearer) and edge != server[env, row, 1]:
                        best, soonest_s = edge, finish_s
                if work_gi > 0 and best != NOBODY:
                    server[env, row, part] = best
                    busy_s[best] += work_gi / (gips[env, best] * cores[env, best] * vms[env, best])
    return server, share
