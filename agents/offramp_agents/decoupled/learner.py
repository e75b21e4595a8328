"""MAPPO whose episodes are driven by vehicles' processes, and whose data arrives over gRPC."""

import secrets
from contextlib import ExitStack, closing
from functools import partial
from typing import Any

import numpy as np
import torch
from pydantic import Field

from offramp import Scenario, SettingError, VectorEnv
from offramp.envs.vector import Info
from offramp.state import Array
from offramp_agents.decoupled.fleet import Fleet
from offramp_agents.decoupled.management import AgentManagement
from offramp_agents.learning.training import Training
from offramp_agents.mappo import Mappo, MappoConfig, Rollout
from offramp_agents.remote.transport import listening
from offramp_proto.management_pb2 import Signal
from offramp_proto.management_pb2_grpc import add_AgentManagementServicer_to_server

MAX_VEHICLES = 128
PAPER_UPLOAD_BYTES, PAPER_ACTOR_BYTES = 10_000, 25_000


class DecoupledConfig(MappoConfig):
    """A checkpoint leaves these out, so it is an ordinary MAPPO checkpoint."""

    decoupled: bool = Field(True, exclude=True)
    patience_s: float = Field(30, ge=0.001, le=3600, exclude=True)
    """A vehicle that is silent for this long is replaced."""


class DecoupledMappo(Mappo):
    Config = DecoupledConfig
    config: DecoupledConfig

    def __init__(self, scenario: Scenario, config: DecoupledConfig) -> None:
        super().__init__(scenario, config)
        if config.decoupled and self.interface.pace != "slot":
            raise SettingError("decoupled training needs vehicles that decide together each slot")
        if config.decoupled and self.interface.flat:
            raise SettingError("decoupled training learns one choice: set actions=grid,controls=[]")
        if config.decoupled and scenario.vehicles > MAX_VEHICLES:
            raise SettingError(f"decoupled training runs at most {MAX_VEHICLES} vehicle processes")
        self.fleet: Fleet | None = None
        self.facts: dict[str, float] = {}

    def _train(self, training: Training, generator: torch.Generator) -> None:
        with ExitStack() as self._running:
            super()._train(training, generator)
            if self.fleet is not None:
                self.facts = self._traffic(self.fleet)

    def prepare(self, obs: Array, outputs: int, generator: torch.Generator) -> None:
        super().prepare(obs, outputs, generator)
        if not self.config.decoupled:
            return
        envs, vehicles, _ = obs.shape
        self._edge = AgentManagement(self.network, vehicles, self.scenario.slots, envs)
        token = secrets.token_hex(32)
        add = partial(add_AgentManagementServicer_to_server, self._edge)
        address = self._running.enter_context(listening(add, "127.0.0.1:0", token))
        fleet = Fleet(vehicles, address, token, self.config.patience_s)
        self.fleet = self._running.enter_context(closing(fleet))
        self._running.callback(setattr, self, "fleet", None)

    def state_dict(self) -> dict[str, Any]:
        return super().state_dict() | ({"edge": self._edge.state_dict()} if self.fleet else {})

    def load_state_dict(self, saved: dict[str, Any]) -> None:
        super().load_state_dict(saved)
        if self.fleet:
            self._edge.load_state_dict(saved["edge"])

    def _draw(self, obs: Array, mask: Array, luck: Array) -> tuple[Array, Array]:
        """While the fleet runs, it draws, and keeps the log-probabilities to itself."""
        if self.fleet is None:
            return super()._draw(obs, mask, luck)
        sensed = {"obs": obs, "mask": mask, "luck": luck}
        answers = self.fleet.ask(
            Signal.DECIDE, {k: one.swapaxes(0, 1) for k, one in sensed.items()}
        )
        action = np.stack([answer["action"] for answer in answers], axis=1, dtype=np.int64)
        return action, np.zeros(action.shape, np.float32)

    def _roll_out(self, env: VectorEnv, obs: Array, info: Info) -> Rollout:
        if self.fleet is None:
            return super()._roll_out(env, obs, info)
        self._edge.publish()
        self.fleet.ask(Signal.START, {})
        road = super()._roll_out(env, obs, info)
        ending = {
            "obs": road.obs[-1].swapaxes(0, 1),
            "live": np.broadcast_to(road.live, (env.rows, *road.live.shape)),
            **{key: np.moveaxis(getattr(road, key), 2, 0) for key in ("acted", "reward", "credit")},
        }
        self.fleet.ask(Signal.FINISH, ending)
        return self._edge.collect()

    def _traffic(self, fleet: Fleet) -> dict[str, float]:
        upload = float(np.mean(self._edge.uploaded_bytes))
        return {
            "episodes in a round": self.config.envs,
            "trajectory bytes a vehicle uploads in a round": upload,
            "trajectory bytes for each episode": upload / self.config.envs,
            "trajectory bytes in the paper": PAPER_UPLOAD_BYTES,
            "actor bytes a vehicle receives in a round": float(np.mean(self._edge.fetched_bytes)),
            "actor bytes in the paper": PAPER_ACTOR_BYTES,
            "vehicle processes replaced": sum(link.rejoins for link in fleet.links),
        }
