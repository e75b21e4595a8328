"""Writes a scenario out in full, with a comment on each key, as a file to start from."""

import textwrap
from collections.abc import Iterator
from typing import Any

from offramp import load_scenario
from offramp.scenario.keys import bundled_scenarios
from offramp.scenario.needless_keys import needless_alone
from offramp.scenario.sources import source_of, sources
from offramp.settings import merged
from offramp_experiments.commands.scenario_keys import Key, root_key, text_of

_HEAD = """\
# An offramp scenario, from {name}.
# Save it, change it, and run it with: offramp compare FILE greedy
# [low, high] is a uniform range, null switches a section off, and paths are relative to this file.
"""


def _comment(key: Key, indent: str, source: str = "") -> list[str]:
    facts = {
        "Unit": key.unit,
        "One of": key.values if key.names else "",
        "Default": key.default,
        "Source": source,
    }
    notes = (f"{name}: {fact}." for name, fact in facts.items() if fact not in ("", "required"))
    start = f"{indent}# "
    text = " ".join([key.meaning, *notes])
    return textwrap.wrap(text, 100, initial_indent=start, subsequent_indent=start)


class _Writer:
    def __init__(self, known: dict[str, str], left_out: set[str]) -> None:
        self._known, self._left_out = known, left_out

    def section(
        self, section: Key, values: dict[str, Any], path: str, indent: str
    ) -> Iterator[str]:
        for key in section.children():
            name = key.name.rpartition(".")[2]
            if key.name not in self._left_out:
                yield from self._entry(key, name, values[name], path + name, indent)

    def _entry(self, key: Key, name: str, value: Any, path: str, indent: str) -> Iterator[str]:
        inner, children = indent + "  ", list(key.children())
        if children and not indent:
            yield ""
        yield from _comment(key, indent, source_of(path, self._known, unknown=""))
        if not isinstance(value, dict):
            for child in children:
                first, *rest = _comment(child, inner)
                yield first.replace("# ", f"# {child.name.rpartition('.')[2]}: ", 1)
                yield from rest
        if not children or not isinstance(value, dict | list):
            yield f"{indent}{name}: {key.text(value)}"
            return
        yield f"{indent}{name}:"
        if isinstance(value, list):
            yield from (f"{inner}- {text_of(entry)}" for entry in value)
        elif name == "applications":
            for index, (title, own) in enumerate(value.items()):
                yield f"{inner}{text_of(title)}:"
                lines = self.section(key, own, f"{path}.{title}.", inner + "  ")
                yield from (line for line in lines if not index or line.lstrip()[0] != "#")
        else:
            yield from self.section(key, value, f"{path}.", inner)


def template(name: str) -> str:
    scenario = load_scenario(name)
    unused = [*scenario.road.unused_keys, *(["rsus"] if scenario.road.sites else [])]
    writer = _Writer(sources(name), {f"road.{key}" for key in unused})
    # An inherited value that nothing reads would be refused in a file that stands alone.
    defaults = {one.key: one.field.default for one in needless_alone(scenario, bundled_scenarios())}
    lines = writer.section(root_key(), merged(scenario.model_dump(mode="json"), defaults), "", "")
    return "\n".join([_HEAD.format(name=name), *lines, ""])
