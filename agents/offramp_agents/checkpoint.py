"""A checkpoint is a folder with the weights as safetensors and their description as JSON."""

import json
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import Field

from offramp import Scenario, SettingError
from offramp.settings import Settings

FORMAT = 1
DESCRIPTION = "agent.json"
WEIGHTS = "weights.safetensors"
OWN_CLASS = "own"
"""In place of an algorithm: only the class that wrote the checkpoint can load it."""
PRETRAINED = "candidate-ppo:pretrained"
BUNDLED = Path(__file__).parent / "pretrained"
Described = TypeVar("Described", bound=Settings)


class Description(Settings):
    format: int = FORMAT
    offramp: str = version("offramp")
    algorithm: str
    config: dict[str, Any]
    copies: int = Field(ge=1, le=20_000)
    widths: list[Annotated[int, Field(ge=1, le=4096)]] = Field(min_length=2, max_length=10)
    seed: int
    scenario: Scenario


class AppDescription(Settings):
    """Of an agent for attached applications."""

    format: Literal[1] = 1
    algorithm: Literal["ppo", "candidate-ppo"]
    config: dict[str, Any]
    features: list[str] = Field(min_length=1)
    """The observation of the application that it was trained on."""
    seed: int


def write_checkpoint(folder: Path, description: Settings, weights: dict[str, Any]) -> None:
    from safetensors.torch import save_file  # It loads torch.

    save_file(weights, folder / WEIGHTS)
    (folder / DESCRIPTION).write_text(
        description.model_dump_json(indent=1) + "\n", encoding="utf-8"
    )


def read_checkpoint(folder: Path, kind: type[Described]) -> tuple[Described, dict[str, Any]]:
    from safetensors import SafetensorError
    from safetensors.torch import load_file

    try:
        values = json.loads((folder / DESCRIPTION).read_bytes())
        weights = load_file(folder / WEIGHTS)
    except (OSError, ValueError, SafetensorError) as error:
        raise SettingError(f"{folder} is not a readable checkpoint: {error}") from None
    if isinstance(values, dict) and values.get("format") != FORMAT:
        raise SettingError(
            f"{folder} has checkpoint format {values.get('format')}; this offramp reads {FORMAT}."
        )
    if isinstance(values, dict) and ("scenario" in values) != ("scenario" in kind.model_fields):
        trained_on = "a scenario" if "scenario" in values else "an application"
        raise SettingError(f"{folder} was trained on {trained_on}, and cannot act here.")
    return kind.parse(values, str(folder / DESCRIPTION)), weights
