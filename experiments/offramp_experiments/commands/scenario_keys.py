"""Every scenario key with its unit, default and source: as a JSON schema and as a table."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from offramp import Scenario, load_scenario
from offramp.scenario.sources import source_of, sources
from offramp.scenario.units import kind_of
from offramp.settings import flattened

ANY_NAME, ANY_INDEX = "NAME", "N"
_EXAMPLES = ("three-tier", "partial", "combined", "city", "highway")
"""A key's example comes from the first of these that sets it."""
_BOUNDS = {"minimum": "from", "exclusiveMinimum": "above", "maximum": "up to"}
_TABLE_HEAD = """\
# Scenario keys

This page lists every key of a [scenario file](scenarios.md). `offramp scenario --keys` prints it,
and `offramp scenario --schema` prints [the JSON schema](scenario.schema.json).

- A file inherits the values of the scenario that it `extends`. The default applies only if neither
  sets the key. The defaults are our choice.
- A *range* is `[low, high]`, from which values are drawn uniformly, or a single number.
- You can write a number in [another unit](scenarios.md#units) of the same kind, such as `23 dBm`.
- `NAME` stands for the name of an application, and `N` for an index in a list.
- The last column has the key's value in the first bundled scenario that sets it. It also says where
  that value comes from: the scenario's paper, EdgeCloudSim's sample_app5, *fitted* by us to the
  paper's figures, or *ours* if we chose it.

| Key | Meaning | Unit | Values | Default | Bundled value and source |
|---|---|---|---|---|---|
"""


def text_of(value: Any) -> str:
    """As YAML on one line, without loss."""
    if isinstance(value, dict):
        pairs = (f"{key}: {text_of(own)}" for key, own in value.items() if own is not None)
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(text_of, value)) + "]"
    if isinstance(value, float):
        short = f"{value:g}".replace("e+0", "e").replace("e+", "e").replace("e-0", "e-")
        return short if float(short) == value else repr(value)
    return json.dumps(value, ensure_ascii=False)


def _options(schema: dict[str, Any]) -> list[dict[str, Any]]:
    if not (options := schema.get("anyOf") or schema.get("oneOf")):
        return [schema]
    return [inner for option in options for inner in _options(option)]


@dataclass(frozen=True)
class Key:
    name: str
    """Dotted, with `ANY_NAME` for an application and `ANY_INDEX` for a list's entry."""
    schema: dict[str, Any]
    required: bool

    @property
    def meaning(self) -> str:
        return self.schema["description"]

    @property
    def unit(self) -> str:
        kind = kind_of(self.name)
        return kind.units[0] if kind else ""

    @property
    def is_range(self) -> bool:
        return {"number", "array"} <= {option.get("type") for option in _options(self.schema)}

    @property
    def names(self) -> list[Any]:
        """The fixed values that it takes."""
        fixed = (one for one in _options(self.schema) if "enum" in one or "const" in one)
        return [name for one in fixed for name in one.get("enum") or [one["const"]]]

    @property
    def default(self) -> str:
        if self.required:
            return "required"
        default = self.schema.get("default")
        return "" if isinstance(default, dict) else self.text(default)

    def text(self, value: Any) -> str:
        if value in self.names:
            return str(value)
        single = self.is_range and value is not None and value[0] == value[1]
        return text_of(value[0] if single else value)

    @property
    def values(self) -> str:
        first, *rest = _options(self.schema)
        others = [*map(str, self.names), *("path" for one in rest if one.get("format") == "path")]
        others += ["integer" for one in rest if one.get("type") == "integer"]
        others += ["or null"] if {"type": "null"} in rest else []
        if "enum" in first or "const" in first:
            return ", ".join(others)
        kinds = {"object": "section", "array": "list", "boolean": "true, false"}
        kinds["string"] = first.get("format", "name")
        words = ["range" if self.is_range else kinds.get(first["type"], first["type"])]
        words += [
            f"{word} {text_of(float(first[key]))}" for key, word in _BOUNDS.items() if key in first
        ]
        if most := first.get("maxItems") or first.get("maxProperties"):
            words.append(f"of {most}" if most == first.get("minItems") else f"of up to {most}")
        return ", ".join([" ".join(words), *others])

    @property
    def source(self) -> str:
        """An example's value, scenario and source; empty for a section."""
        for scenario in _EXAMPLES:
            values, known = _bundled(scenario)
            name = self.name.replace(ANY_NAME, next(iter(values["applications"])))
            value = flattened(values).get(name)
            if value is not None:
                shown = "" if name in ("road.trace", "road.sites") else f"`{self.text(value)}` "
                return f"{shown}in {scenario}: {source_of(name, known)}"
        return "" if any(self.children()) else "ours"

    def children(self) -> Iterator[Key]:
        for option in _options(self.schema):
            prefix = f"{self.name}." if self.name else ""
            if isinstance(named := option.get("additionalProperties"), dict):
                option, prefix = _options(named)[0], f"{prefix}{ANY_NAME}."
            elif "items" in option:
                option, prefix = option["items"], f"{prefix}{ANY_INDEX}."
            for name, schema in option.get("properties", {}).items():
                yield Key(prefix + name, schema, name in option.get("required", ()))

    def below(self) -> Iterator[Key]:
        for child in self.children():
            yield child
            yield from child.below()


@cache
def _bundled(name: str) -> tuple[dict[str, Any], dict[str, str]]:
    """The values that its file sets, and their sources."""
    return load_scenario(name).model_dump(mode="json", exclude_unset=True), sources(name)


def _inlined(schema: Any, definitions: dict[str, Any]) -> Any:
    """Each use of a section gets a copy, since its source differs from use to use."""
    if isinstance(schema, list):
        return [_inlined(entry, definitions) for entry in schema]
    if not isinstance(schema, dict):
        return schema
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]] | schema
    dropped = ("$ref", "$defs", "title")
    return {key: _inlined(own, definitions) for key, own in schema.items() if key not in dropped}


def root_key() -> Key:
    schema = Scenario.model_json_schema()
    return Key("", _inlined(schema, schema["$defs"]), True)


def _as_in_files(schema: dict[str, Any]) -> None:
    """A file may inherit any key, use dotted keys, and remove an application with null."""
    for option in _options(schema):
        if "properties" in option:
            option.pop("required", None)
            option["patternProperties"] = {rf"^({'|'.join(option['properties'])})\.": {}}
            for inner in option["properties"].values():
                _as_in_files(inner)
        elif isinstance(named := option.get("additionalProperties"), dict):
            _as_in_files(named)
            option["additionalProperties"] = {"anyOf": [named, {"type": "null"}]}
            option["patternProperties"] = {r"\.": {}}


def _with_units(schema: dict[str, Any]) -> None:
    """Each of its numbers may also be a text, such as `23 dBm`."""
    for option in _options(schema):
        if option.get("type") == "number":
            option |= {"type": ["number", "string"], "pattern": r"^\W*\d"}
        for entry in [*option.get("prefixItems", ()), *filter(None, [option.get("items")])]:
            _with_units(entry)


def json_schema() -> str:
    root = root_key()
    for key in root.below():
        facts = {"unit": key.unit, "default": key.default, "source": key.source}
        notes = [f"{name.capitalize()}: {fact}." for name, fact in facts.items() if fact]
        key.schema["description"] = " ".join([key.meaning, *notes])
        key.schema.update({f"x-{name}": facts[name] for name in ("unit", "source") if facts[name]})
        if facts["unit"]:
            _with_units(key.schema)
    _as_in_files(root.schema)
    extends = {"type": "string", "description": "A bundled scenario or a file to start from."}
    root.schema["properties"] = {"extends": extends} | root.schema["properties"]
    head = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "offramp scenario"}
    return json.dumps(head | root.schema, indent=1) + "\n"


def key_table() -> str:
    rows = (
        (f"`{key.name}`", key.meaning, key.unit, key.values, key.default, key.source)
        for key in root_key().below()
    )
    return _TABLE_HEAD + "".join(f"| {' | '.join(row)} |\n" for row in rows)
