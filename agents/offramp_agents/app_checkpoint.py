"""The checkpoint of an agent for attached applications."""

from pathlib import Path
from typing import Any, Literal

from pydantic import Field
from safetensors.torch import save_file

from offramp.settings import Settings
from offramp_agents.checkpoint import DESCRIPTION, WEIGHTS
from offramp_agents.networks import Stack


class AppDescription(Settings):
    format: Literal[1] = 1
    algorithm: Literal["ppo", "candidate-ppo"]
    config: dict[str, Any]
    features: list[str] = Field(min_length=1)
    """The observation of the application that it was trained on."""
    seed: int

    def write(self, folder: Path, network: Stack) -> None:
        save_file(network.state_dict(), folder / WEIGHTS)
        (folder / DESCRIPTION).write_text(self.model_dump_json(indent=1) + "\n", encoding="utf-8")
