"""The edge's agent-management service: it hands out actors and gathers a round's trajectories."""

import threading
from typing import Any

import grpc
import numpy as np

from offramp.state import Array
from offramp_agents.learning.networks import Stack
from offramp_agents.mappo import Rollout
from offramp_agents.protocol import AgentError
from offramp_agents.remote.wire import WireError, read_arrays, write_arrays
from offramp_proto.management_pb2 import Actor, FetchRequest, Receipt, Trajectory


class AgentManagement:
    """A round is `publish`, a `Fetch` and an `Upload` by every vehicle, and `collect`."""

    def __init__(self, actors: Stack, vehicles: int, steps: int, envs: int) -> None:
        self._actors, self._vehicles = actors, vehicles
        features, self._choices = actors.widths[0], actors.widths[-1]
        self._layout = {
            "obs": (np.float32, (steps + 1, envs, features)),
            "mask": (np.bool_, (steps, envs, self._choices)),
            "action": (np.uint8, (steps, envs)),
            **dict.fromkeys(("acted", "live"), (np.bool_, (steps, envs))),
            **dict.fromkeys(("log_prob", "reward", "credit"), (np.float32, (steps, envs))),
        }
        self._lock = threading.Lock()
        self._version = 0
        self._published: list[Actor] = []
        self._uploads: dict[int, dict[str, Array]] = {}
        self.uploaded_bytes: list[int] = []
        self.fetched_bytes: list[int] = []
        """The size of each message, like `uploaded_bytes`."""

    def state_dict(self) -> dict[str, Any]:
        """Between two rounds."""
        return {
            "version": self._version,
            "uploaded": self.uploaded_bytes,
            "fetched": self.fetched_bytes,
        }

    def load_state_dict(self, saved: dict[str, Any]) -> None:
        self._version = saved["version"]
        self.uploaded_bytes, self.fetched_bytes = saved["uploaded"], saved["fetched"]

    def publish(self) -> None:
        """Opens a round with the actors as they are now."""
        published = [Actor(version=self._version) for _ in range(self._actors.copies)]
        weights = self._actors.on_cpu().state_dict()
        for copy, actor in enumerate(published):
            write_arrays(actor.weights, {name: stack[copy] for name, stack in weights.items()})
        with self._lock:
            self._published = published

    def _admit(self, vehicle: int, context: Any) -> None:
        if vehicle >= self._vehicles:
            context.abort(grpc.StatusCode.INVALID_ARGUMENT, f"there is no vehicle {vehicle}")
        if not self._published:
            context.abort(grpc.StatusCode.FAILED_PRECONDITION, "no round is open")

    def Fetch(self, request: FetchRequest, context: Any) -> Actor:
        with self._lock:
            self._admit(request.vehicle, context)
            actor = self._published[request.vehicle % len(self._published)]
            self.fetched_bytes.append(actor.ByteSize())
        return actor

    def Upload(self, request: Trajectory, context: Any) -> Receipt:
        with self._lock:
            self._admit(request.vehicle, context)
            if request.version != self._version:
                context.abort(
                    grpc.StatusCode.FAILED_PRECONDITION,
                    f"this is from version {request.version}, and the round is {self._version}",
                )
            if request.vehicle in self._uploads:
                context.abort(grpc.StatusCode.ALREADY_EXISTS, "the vehicle has already uploaded")
            try:
                self._uploads[request.vehicle] = self._checked(read_arrays(request.arrays))
            except WireError as error:
                context.abort(grpc.StatusCode.INVALID_ARGUMENT, str(error))
            self.uploaded_bytes.append(request.ByteSize())
        return Receipt()

    def _checked(self, arrays: dict[str, Array]) -> dict[str, Array]:
        for name, (dtype, shape) in self._layout.items():
            array = arrays.get(name)
            if array is None or array.dtype != dtype or array.shape != shape:
                raise WireError(f"{name} must be {np.dtype(dtype)} of shape {shape}")
            if not np.isfinite(array).all():
                raise WireError(f"{name} has a value that is not finite")
        if arrays["action"].max() >= self._choices:
            raise WireError(f"an action must be below {self._choices}")
        return arrays

    def collect(self) -> Rollout:
        """Closes the round, which must be complete: the critic sees every vehicle."""
        with self._lock:
            if missing := set(range(self._vehicles)) - self._uploads.keys():
                raise AgentError(f"Vehicles {sorted(missing)} have not uploaded in this round.")
            uploads = [self._uploads.pop(vehicle) for vehicle in range(self._vehicles)]
            self._published = []
            self._version += 1
        joint = {name: np.stack([one[name] for one in uploads], axis=2) for name in self._layout}
        joint["action"] = joint["action"].astype(np.int64)
        joint["live"] = joint["live"].min(axis=2)
        return Rollout(**joint)
