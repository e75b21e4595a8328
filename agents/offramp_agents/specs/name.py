"""An agent's name as users type it: `NAME`, or `NAME,KEY=VALUE,...`."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from offramp.settings import parse_assignments


@dataclass(frozen=True)
class AgentName:
    text: str
    beside: Path = Path()
    """What a relative path is relative to."""

    @property
    def _fields(self) -> list[str]:
        return [part.strip() for part in re.split(r",(?=\s*\w+\s*=)", self.text)]

    @property
    def name(self) -> str:
        return self._fields[0]

    @property
    def settings(self) -> dict[str, Any]:
        return parse_assignments(self._fields[1:])

    def path(self, name: object) -> Path:
        return self.beside / Path(str(name)).expanduser()

    def text_with(self, name: str, changes: Mapping[str, Any]) -> str:
        """Its text with another name and some other values. The rest stays as it was typed."""
        fields = [
            typed
            if changes.get(key, value) == value
            else f"{key}={json.dumps(changes[key], ensure_ascii=False)}"
            for typed, (key, value) in zip(self._fields[1:], self.settings.items(), strict=True)
        ]
        return ",".join([name, *fields])
