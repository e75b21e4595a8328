"""The user's own `EdgeOrchestrator` classes as agents on our scenarios, and their tuning."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import Field

from offramp import Interface, Outcomes, Scenario, SettingError, Tier, VectorEnv
from offramp.attach.application import Texts
from offramp.envs.vector import Info
from offramp.errors import look_up
from offramp.runtime.builds import PACKAGE
from offramp.runtime.hosts import BASIC_ORCHESTRATOR, Host, host_with
from offramp.scenario.quantities import Percent
from offramp.settings import Settings
from offramp.state import Array
from offramp_agents.learning.training import Training

PREFIX = "stock:"
NOTE = (
    "The stock rows are the linked build's own orchestrator classes, on the same tasks as the "
    "other agents. Unless a row sets them, the cloud share of each application, the moment at "
    "which the VM is picked and the reading of a WAN probe were tuned on training episodes. "
    "Handicaps remain: they know no service vehicles and do not split tasks, they see running "
    "tasks but not those on their way, and sample_app2's thresholds are fixed in its code. They "
    "were made for tasks that arrive one by one; `arrivals=staggered` gives them that."
)
_SAMPLE_APP2 = f"{PACKAGE}.applications.sample_app2.SampleEdgeOrchestrator"
POLICIES = {
    **dict.fromkeys(
        ("RANDOM_FIT", "WORST_FIT", "BEST_FIT", "FIRST_FIT", "NEXT_FIT"), BASIC_ORCHESTRATOR
    ),
    **dict.fromkeys(("NETWORK_BASED", "UTILIZATION_BASED", "HYBRID"), _SAMPLE_APP2),
}
_SIMULATION_SCENARIOS = {
    BASIC_ORCHESTRATOR: ("SINGLE_TIER", "TWO_TIER", "TWO_TIER_WITH_EO"),
    _SAMPLE_APP2: ("SINGLE_TIER", "TWO_TIER_WITH_EO"),
}
_UNREAD = {BASIC_ORCHESTRATOR: "probe", _SAMPLE_APP2: "cloud_pct"}
_CLOUD_PCTS = (0.0, 25.0, 50.0, 75.0, 100.0)
_NO_CLOUD_PCT = -1
"""BasicEdgeOrchestrator takes the cloud when a number from 0 to 100 is at most the share."""


class StockConfig(Settings):
    """Whatever is left as None is tuned."""

    policy: str = ""
    """For the constructor of a class that is given by name."""
    simulation_scenario: str = "TWO_TIER_WITH_EO"
    class_path: Texts = ()
    cloud_pct: Percent | tuple[Percent, ...] | None = None
    """`prob_cloud_selection`, for all applications or for each."""
    vm_choice: Literal["decision", "upload"] | None = None
    """Whether it picks the VM at once, or when the upload has reached the RSU."""
    probe: Literal["delay", "rate"] | None = None
    """Whether a probe of the WAN or MAN includes the propagation delay, or shows only the rate."""
    episodes: int = Field(4, ge=1, le=64)
    """Episodes on which each candidate is tried."""


@dataclass(frozen=True)
class _Knobs:
    cloud_pct: tuple[float, ...]
    vm_choice: str
    probe: str


class StockAgent:
    """Runs on the host that `on` gives, where the orchestrator overrides its actions."""

    interface = Interface(pace="slot", actions="tier", observation="none", selector="default")

    def __init__(self, scenario: Scenario, class_name: str, config: StockConfig) -> None:
        self.scenario, self.class_name, self.config = scenario, class_name, config
        if (unread := _UNREAD.get(class_name)) in config.model_fields_set:
            raise SettingError(f"{unread} has no effect: this orchestrator never asks for it")
        if config.cloud_pct is not None and scenario.cloud is None:
            raise SettingError("cloud_pct has no effect: the scenario has no cloud")
        kinds = len(scenario.applications)
        shares = config.cloud_pct or 0
        if np.shape(shares) not in ((), (kinds,)):
            raise SettingError(f"cloud_pct is one number, or one for each of {kinds} applications")
        shared = "reserved" not in scenario.disciplines_of(scenario.edge, scenario.cloud)
        if config.vm_choice == "upload" and not shared:
            raise SettingError("a reservation is made at the decision, so vm_choice is `decision`")
        self._tunes_cloud = (
            config.cloud_pct is None and scenario.cloud is not None and class_name != _SAMPLE_APP2
        )
        self._tunes_vm = config.vm_choice is None and shared
        self._tunes_probe = config.probe is None and class_name != BASIC_ORCHESTRATOR
        self._knobs = _Knobs(
            tuple(np.broadcast_to(shares if scenario.cloud else _NO_CLOUD_PCT, kinds).tolist()),
            config.vm_choice or ("upload" if shared else "decision"),
            config.probe or "rate",
        )
        self._host = host_with(class_name, [Path(entry) for entry in config.class_path])
        self._check_names()

    def _check_names(self) -> None:
        """An orchestrator takes a name that it does not know for another, or rejects every task."""
        code, stock = self._host.mentions(self.class_name), self.class_name in POLICIES.values()
        listed = {
            "policy": [name for name, owner in POLICIES.items() if owner == self.class_name],
            "simulation_scenario": _SIMULATION_SCENARIOS.get(self.class_name, ()),
        }
        for key, names in listed.items():
            if stock or key in self.config.model_fields_set:
                code.check_name(key, getattr(self.config, key), names, strict=stock)

    @property
    def host(self) -> Host:
        return self._host_for(self._knobs)

    def _host_for(self, knobs: _Knobs) -> Host:
        orchestrator = {
            "class_name": self.class_name,
            "policy": self.config.policy,
            "simulation_scenario": self.config.simulation_scenario,
            "application_names": dict(enumerate(self.scenario.applications)),
            "cloud_pct": knobs.cloud_pct,
            "waits_for_upload": knobs.vm_choice == "upload",
            "probe_latency": knobs.probe == "delay",
        }
        return replace(self._host, orchestrator=orchestrator)

    def act(self, obs: Array, info: Info) -> Array:
        return np.full(info["active"].shape, Tier.EDGE)

    def _score(self, knobs: _Knobs, training: Training) -> float:
        """The negative cost, or else the QoE, or else the share of completed tasks."""
        host, envs = self._host_for(knobs), self.config.episodes
        with VectorEnv(
            self.scenario, self.interface, envs, host, autoreset=False, threads=training.threads
        ) as env:
            (obs, info), steps = env.reset(seed=training.env_seed), []
            while not info["state"].over.all():
                obs, *_, info = env.step(self.act(obs, info))
                steps.append(info["outcomes"])
        ended = Outcomes.joined(steps)
        scores = ended.qoe if self.scenario.utility else ended.completed
        if self.scenario.objective:
            scores = -ended.cost
        return float(scores.sum() / max(1, len(scores)))

    def _neighbours(self) -> Iterator[Callable[[_Knobs], list[_Knobs]]]:
        """For each knob in turn, the settings that differ from a given one only in it."""
        kinds = len(self.scenario.applications)
        if self._tunes_cloud:
            yield lambda at: [replace(at, cloud_pct=(pct,) * kinds) for pct in _CLOUD_PCTS]
            for kind in range(kinds):
                yield (
                    lambda at, kind=kind: [  # type: ignore[misc]
                        replace(
                            at, cloud_pct=(*at.cloud_pct[:kind], pct, *at.cloud_pct[kind + 1 :])
                        )
                        for pct in _CLOUD_PCTS
                    ]
                )
        if self._tunes_probe:
            yield lambda at: [replace(at, probe=probe) for probe in ("rate", "delay")]
        if self._tunes_vm:
            yield lambda at: [replace(at, vm_choice=when) for when in ("upload", "decision")]

    def train(self, training: Training) -> None:
        """Coordinate search on training episodes, until no single change helps."""
        score = cache(lambda knobs: self._score(knobs, training))
        before = None
        while self._knobs != before:
            before = self._knobs
            for around in self._neighbours():
                self._knobs = max([self._knobs, *around(self._knobs)], key=score)

    @property
    def facts(self) -> dict[str, float]:
        """What the tuning chose."""
        facts: dict[str, float] = {}
        if self._tunes_cloud:
            shares = zip(self.scenario.applications, self._knobs.cloud_pct, strict=True)
            facts |= {f"cloud share of {name} (%)": pct for name, pct in shares}
        if self._tunes_vm:
            facts["picks the VM after the upload"] = float(self._knobs.vm_choice == "upload")
        if self._tunes_probe:
            facts["probes include latency"] = float(self._knobs.probe == "delay")
        return facts

    def save(self, folder: Path) -> None:
        (folder / "tuned.json").write_text(json.dumps(vars(self._knobs), indent=1) + "\n")


def configured(name: str, settings: Mapping[str, Any]) -> tuple[str, StockConfig]:
    """The class that a policy's or a class's name stands for, and its settings."""
    if "." not in name and "class_path" not in settings:
        if "policy" in settings:
            raise SettingError(f"its policy is {name}, so it takes no other")
        name, settings = look_up("stock policy", name, POLICIES), {**settings, "policy": name}
    return name, StockConfig.parse(settings, "settings")
