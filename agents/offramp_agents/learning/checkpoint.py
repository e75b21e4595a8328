"""A checkpoint is a folder with the weights as safetensors and their description as JSON."""

import json
import re
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import Field, model_validator

from offramp import Scenario, SettingError
from offramp.problem import ProblemKind
from offramp.settings import Settings

if TYPE_CHECKING:
    from offramp_agents.learning.networks import Stack

FORMAT = 1
DESCRIPTION = "agent.json"
WEIGHTS = "weights.safetensors"
OWN_CLASS = "own"
"""In place of an algorithm: only the class that wrote the checkpoint can load it."""
PRETRAINED = "candidate-ppo:pretrained"
BUNDLED = Path(__file__).parents[1] / "pretrained"
_CHECKSUM = "checksum"
_ONLY_A_RECORD = ("offramp", "scenario")
"""The scenario of the training only decides whether the checkpoint fits another."""
_KEYS_OF: dict[ProblemKind, set[str]] = {
    "scenario": {"offramp", "copies", "widths", "scenario"},
    "application": {"features"},
}
"""What is stored only for that kind of problem."""


class Description(Settings):
    format: int = FORMAT
    offramp: str = version("offramp")
    algorithm: str
    config: dict[str, Any]
    copies: int = Field(1, ge=1, le=20_000)
    widths: list[Annotated[int, Field(ge=1, le=4096)]] = Field([], min_length=2, max_length=10)
    features: list[str] = Field([], min_length=1)
    """The observation of the application that it was trained on."""
    seed: int
    scenario: Scenario | None = None

    @model_validator(mode="after")
    def _says_what_it_was_trained_on(self) -> Self:
        if not (self.widths if self.scenario else self.features):
            raise ValueError("it needs `scenario` and `widths`, or an application's `features`")
        return self

    @property
    def kind(self) -> ProblemKind:
        return "scenario" if self.scenario else "application"

    def stored(self) -> dict[str, Any]:
        others = set().union(*_KEYS_OF.values()) - _KEYS_OF[self.kind]
        return self.model_dump(mode="json", exclude=others)


def _checksums(values: dict[str, Any], weights: bytes) -> dict[str, str]:
    """SHA-256 of the weights' file, and of all in the description that shapes the agent."""
    settings = {key: value for key, value in values.items() if key not in _ONLY_A_RECORD}
    # A path counts by its last part, because it is rewritten when it comes back from a cluster.
    text = re.sub(r'"/[^"]*/', '"', json.dumps(settings, sort_keys=True))
    return {WEIGHTS: sha256(weights).hexdigest(), DESCRIPTION: sha256(text.encode()).hexdigest()}


def save_network(
    folder: Path, network: Stack, algorithm: str, config: Settings, seed: int, **trained_on: Any
) -> None:
    """Writes a learner's checkpoint. It was trained on a `scenario`, or on `features`."""
    description = Description(
        algorithm=algorithm,
        config=config.model_dump(mode="json"),
        copies=network.copies,
        widths=network.widths,
        seed=seed,
        **trained_on,
    )
    write_checkpoint(folder, description, network.state_dict())


def write_checkpoint(folder: Path, description: Description, weights: dict[str, Any]) -> None:
    """Writes nothing if the training diverged."""
    from safetensors.torch import save  # It loads torch.

    from offramp_agents.learning.weights import require_not_diverged

    require_not_diverged(weights)
    values, content = description.stored(), save(weights)
    values[_CHECKSUM] = _checksums(values, content)
    (folder / WEIGHTS).write_bytes(content)
    text = json.dumps(values, indent=1, ensure_ascii=False)
    (folder / DESCRIPTION).write_text(text + "\n", encoding="utf-8")


def _damage(values: dict[str, Any], stored: Any, content: bytes, weights: dict[str, Any]) -> str:
    """Empty if none shows. `stored` is None for a checkpoint without a checksum."""
    from offramp_agents.learning.weights import divergence, has_blank_stretch

    if reason := divergence(weights):
        return reason
    if stored is None:
        return "a long stretch of its weights is zero" if has_blank_stretch(weights) else ""
    for file, digest in _checksums(values, content).items():
        if not isinstance(stored, dict) or stored.get(file) != digest:
            return f"{file} does not match its checksum"
    return ""


def read_checkpoint(folder: Path, kind: ProblemKind) -> tuple[Description, dict[str, Any]]:
    """The description and the weights. A damaged or diverged checkpoint is refused."""
    from safetensors import SafetensorError
    from safetensors.torch import load

    try:
        values = json.loads((folder / DESCRIPTION).read_bytes())
        weights = load(content := (folder / WEIGHTS).read_bytes())
        if not isinstance(values, dict):
            raise ValueError(f"{DESCRIPTION} holds no keys")
    except (OSError, ValueError, SafetensorError) as error:
        raise SettingError(f"{folder} is not a readable checkpoint: {error}") from None
    if values.get("format") != FORMAT:
        raise SettingError(
            f"{folder} has checkpoint format {values.get('format')}; this offramp reads {FORMAT}."
        )
    stored = values.pop(_CHECKSUM, None)
    if damage := _damage(values, stored, content, weights):
        raise SettingError(f"{folder} is damaged: {damage}. Restore it from a copy, or train anew.")
    description = Description.parse(values, str(folder / DESCRIPTION))
    if description.kind != kind:
        trained_on = "a scenario" if description.scenario else "an application"
        raise SettingError(f"{folder} was trained on {trained_on}, and cannot act here.")
    return description, weights
