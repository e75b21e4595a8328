"""A vehicle's process. It holds its old actor and its own trajectory, and needs no torch."""

import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

import grpc
import numpy as np
from numpy.typing import NDArray

from offramp_agents.remote.transport import TOKEN_VARIABLE, channel_to, credentials
from offramp_agents.remote.wire import read_arrays, write_arrays
from offramp_proto.management_pb2 import FetchRequest, Signal, Trajectory
from offramp_proto.management_pb2_grpc import AgentManagementStub

Arrays = Mapping[str, NDArray[Any]]
_CALL_S = 60


def draw(weights: Arrays, sensed: Arrays) -> tuple[NDArray[Any], NDArray[Any]]:
    """`Mappo`'s draw for one actor: an action and its log-probability for each simulation.

    It is not the compiled one, because a whole fleet of processes would each have to load Numba.
    """
    values = sensed["obs"] * 2 - 1
    for layer in range(len(weights) // 2):
        values = np.maximum(values, 0) if layer else values
        values = values @ weights[f"weight{layer}"].T + weights[f"bias{layer}"].T
    values = np.where(sensed["mask"], values, -np.inf)
    values -= values.max(axis=1, keepdims=True)
    upto = np.exp(values).cumsum(axis=1)
    total = upto[:, -1]
    luck = np.minimum(sensed["luck"], 1 - 1e-6).astype(np.float32)
    action = (upto <= (luck * total)[:, None]).sum(axis=1)
    return action.astype(np.uint8), values[np.arange(len(action)), action] - np.log(total)


class Vehicle:
    def __init__(self, number: int, address: str, token: str) -> None:
        self._number = number
        self._edge = AgentManagementStub(channel_to(address))
        self._metadata = credentials(token)

    def answer(self, signal: Signal) -> Signal:
        reply, arrays = Signal(kind=signal.kind), read_arrays(signal.arrays)
        if signal.kind == Signal.START:
            self._fetch()
        elif signal.kind == Signal.DECIDE:
            action, log_prob = draw(self._weights, arrays)
            self._steps.append(arrays | {"action": action, "log_prob": log_prob})
            write_arrays(reply.arrays, {"action": action})
        else:
            self._upload(arrays)
        return reply

    def _fetch(self) -> None:
        actor = self._edge.Fetch(FetchRequest(vehicle=self._number), _CALL_S, self._metadata)
        self._version, self._weights = actor.version, read_arrays(actor.weights)
        self._steps: list[Arrays] = []

    def _upload(self, ending: Arrays) -> None:
        own = {
            name: np.stack([step[name] for step in self._steps])
            for name in ("obs", "mask", "action", "log_prob")
        }
        own["obs"] = np.concatenate([own["obs"], ending["obs"][None]])
        trajectory = Trajectory(vehicle=self._number, version=self._version)
        write_arrays(trajectory.arrays, {**ending, **own})
        try:
            self._edge.Upload(trajectory, _CALL_S, self._metadata)
        except grpc.RpcError as error:
            # The process that this one replaces may have got that far.
            if error.code() != grpc.StatusCode.ALREADY_EXISTS:
                raise


def main() -> None:
    """Answers the road on standard input, which is a socket, until the road closes it."""
    vehicle = Vehicle(int(sys.argv[1]), sys.argv[2], os.environ[TOKEN_VARIABLE])
    with Connection(sys.stdin.fileno()) as road, suppress(EOFError, ConnectionError):
        while True:
            road.send_bytes(
                vehicle.answer(Signal.FromString(road.recv_bytes())).SerializeToString()
            )


if __name__ == "__main__":
    main()
