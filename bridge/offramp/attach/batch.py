"""A batch of simulations of one application, and who decides in them."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from offramp.attach.application import FILE_KEYS, Application
from offramp.attach.deciders import Layers
from offramp.attach.layout import BLOCKS, AppOrders, AppOutcomes, AppRecords, AppState, Trajectory
from offramp.errors import SettingError, look_up
from offramp.runtime.jvm import TIMEOUT_S
from offramp.runtime.mapped import Command, MappedBatch
from offramp.runtime.snapshots import Heads
from offramp.state import Array
from offramp_java.owned import TemporaryFolder

MAX_ENVS = 64
STEPS = 8192
_ADAPTERS = {
    "plain": ("offramp.attach.Adapter", ["attach"]),
    "vehicular": ("offramp.vehicular.VehicularAdapter", ["vehicular", "attach"]),
}


def _widths(layers: Layers, application: Application) -> tuple[int, ...]:
    """The first layer's width says whether the network reads the forecasts too."""
    longer = len(application.features_and_forecasts)
    reads_forecasts = len(layers) and np.shape(layers[0][0])[1:] == (longer,)
    widths = [longer if reads_forecasts else len(application.features)]
    for weight, bias in layers:
        if np.ndim(bias) != 1 or np.shape(weight) != (len(bias), widths[-1]):
            raise SettingError(
                f"Layer {len(widths)} must have weights [outputs, {widths[-1]}] and biases "
                f"[outputs], not {list(np.shape(weight))} and {list(np.shape(bias))}."
            )
        widths.append(len(bias))
    if len(widths) < 2 or widths[-1] != len(application.targets):
        raise SettingError(f"The network must end in {len(application.targets)} scores.")
    return tuple(widths)


def _for_java(application: Application, policy: str | None, scratch: str) -> dict[str, Any]:
    policies = application.policies or ()
    values = application.model_dump()
    return values | {
        **{key: application.file(key) for key in FILE_KEYS},
        "adapter": _ADAPTERS[application.adapter][0],
        "targets": dict(enumerate(values["targets"].values())),
        "policy": policy or policies[0],
        "scratch": scratch,
        "overrides": {
            **application.overrides,
            "simulation_time": application.minutes,
            "warm_up_period": application.warm_up_minutes,
            "file_log_enabled": "false",
        },
    }


def check_policy(application: Application, policy: str) -> None:
    """Some stock orchestrators answer a name that they do not know by rejecting every task."""
    look_up("stock policy", policy, dict.fromkeys(application.policies or ()))


class AppBatch(MappedBatch):
    """Call `start`, then `step` until `over`.

    With a stock `policy` or a `network`, the JVM decides by itself, `STEPS` tasks to a step. A
    network that is `drawn` from leaves its decisions in `trajectory`, and so does a policy that is
    `watched`, whose observations have the forecasts. With neither a policy nor a network, a step
    ends at each simulation's next task, whose target is to be written to `orders`. With `record`,
    a step gives `AppRecords`.
    """

    def __init__(
        self,
        application: Application,
        envs: int = 1,
        *,
        policy: str | None = None,
        network: Layers | None = None,
        drawn: bool = False,
        watched: bool = False,
        record: bool = False,
        timeout_s: float = TIMEOUT_S,
    ) -> None:
        if not isinstance(envs, int | np.integer) or not 1 <= envs <= MAX_ENVS:
            raise SettingError(f"num_envs must be from 1 to {MAX_ENVS}, not {envs!r}.")
        self.application = application = application.linked()
        self.host = application.host()
        mode, self._widths, features = "PYTHON", None, len(application.features)
        if policy is not None:
            check_policy(application, policy)
            mode = "STOCK"
            features = len(application.features_and_forecasts) if watched else features
        elif network is not None:
            mode, self._widths = "DRAWN" if drawn else "LIKELIEST", _widths(network, application)
            features = self._widths[0]
        steps = 1 if mode == "PYTHON" else STEPS
        sizes = {
            "envs": envs,
            "rows": 1,
            "features": features,
            "steps": steps,
            "outcomes": envs * (2 * steps + 64),
            "weights": sum(np.size(weight) + len(bias) for weight, bias in network or ()),
        }
        self._scratch = TemporaryFolder("offramp-app-")
        settings = {
            "application": _for_java(application, policy, str(self._scratch.path)),
            "mode": mode,
            "widths": self._widths,
            "forecasts": features > len(application.features),
            "record": bool(record),
        }
        listing = AppRecords if record else AppOutcomes
        blocks = {**BLOCKS, "outcomes": listing}
        class_path = self.host.extension_class_path(packages=_ADAPTERS[application.adapter][1])
        spare_core = mode == "PYTHON" and envs == 1  # Each simulation has a thread of its own.
        super().__init__(
            "AppBatch", settings, blocks, sizes, self.host, class_path, timeout_s, spare_core
        )
        self.orders = AppOrders(self._blocks["orders"])
        self.trajectory = Trajectory(self._blocks["trajectory"])
        self._outcomes = Heads(listing(self._blocks["outcomes"]))
        if network is not None:
            self.send(network)

    def send(self, network: Layers) -> None:
        """New weights, which hold from the next step."""
        if _widths(network, self.application) != self._widths:
            raise SettingError(f"The network must keep its widths {self._widths}.")
        flat = np.concatenate([np.append(np.transpose(weight), bias) for weight, bias in network])
        if not np.isfinite(flat).all():
            raise SettingError("The network has weights that are not finite.")
        self.orders.weights[:] = flat

    def start(self, seeds: Sequence[int] | Array) -> None:
        self.orders.seed[:] = seeds
        self._blocks["state"]["over"] = False
        self._request(Command.RESET)

    def step(self) -> AppOutcomes:
        return self._drained(self._outcomes, self._request(Command.STEP))

    def state(self) -> AppState:
        return AppState(self._snapshots.take())

    @property
    def over(self) -> bool:
        return bool(self.state().over.all())

    def call_back(self, chooser: Any) -> None:
        """For the episodes just started: a Py4J proxy that decides in the network's place."""
        self._call("callBack", chooser)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
        self._scratch.cleanup()
