"""An agent's name as users type it: `NAME`, or `NAME,KEY=VALUE,...`."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from offramp.settings import parse_assignments
from offramp_agents.specs.objects import UserObject


def _assignment(key: str, value: Any) -> str:
    """As one would type it: a plain word needs no quotes."""
    word = isinstance(value, str) and re.fullmatch(r"[A-Za-z][\w-]*", value)
    plain = word and parse_assignments([f"{key}={value}"])[key] == value
    return f"{key}={value if plain else json.dumps(value, ensure_ascii=False)}"


@dataclass(frozen=True)
class AgentName:
    text: str
    beside: Path = Path()
    """What a relative path is relative to."""
    object: UserObject | None = None
    """What the name stands for, if the agent was given in Python."""

    @property
    def _fields(self) -> list[str]:
        own = self.object.name if self.object else ""
        first, *rest = re.split(r",(?=\s*\w+\s*=)", self.text.removeprefix(own))
        return [part.strip() for part in (own + first, *rest)]

    @property
    def name(self) -> str:
        return self._fields[0]

    @property
    def settings(self) -> dict[str, Any]:
        return parse_assignments(self._fields[1:])

    def path(self, name: Any) -> Path:
        return self.beside / Path(str(name)).expanduser()

    def text_with(self, name: str, changes: Mapping[str, Any]) -> str:
        """Its text with another name, and other or more settings. The rest stays as typed."""
        fields = [
            typed if changes.get(key, value) == value else _assignment(key, changes[key])
            for typed, (key, value) in zip(self._fields[1:], self.settings.items(), strict=True)
        ]
        added = (_assignment(key, own) for key, own in changes.items() if key not in self.settings)
        return ",".join([name, *fields, *added])
