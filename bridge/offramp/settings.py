"""Reads settings from YAML and KEY=VALUE text, and reports mistakes in the user's terms."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Self, get_args

from pydantic import BaseModel, ConfigDict, ValidationError, ValidationInfo, field_validator
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.reader import ReaderError

from offramp.errors import SettingError, suggest

MAX_FILE_BYTES = 200_000
MAX_VALUES = 100_000


class Settings(BaseModel):
    """Immutable, and with no unknown keys."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True
    )

    @field_validator("*", mode="before")
    @classmethod
    def _true_is_no_number(cls, value: Any, info: ValidationInfo) -> Any:
        takes_flag = cls.model_fields[str(info.field_name)].annotation is bool
        items = value if isinstance(value, list) else [value]
        if not takes_flag and any(isinstance(item, bool) for item in items):
            raise ValueError("true and false are not values for this key")
        return value

    @classmethod
    def parse(cls, values: Any, source: str) -> Self:
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            found = error.errors()
            # A list whose only entries are wrong is also reported as too short.
            found = [one for one in found if one["type"] != "too_short"] or found
            problems = dict.fromkeys(_describe(cls, problem) for problem in found)
            raise SettingError(f"{source}: " + "\n".join(list(problems)[:5])) from None


def _sections(annotation: Any) -> list[type[Settings]]:
    if isinstance(annotation, type) and issubclass(annotation, Settings):
        return [annotation]
    return [section for inner in get_args(annotation) for section in _sections(inner)]


def _describe(model: type[Settings], problem: ErrorDetails) -> str:
    key = ".".join(map(str, problem["loc"]))
    if problem["type"] == "extra_forbidden":
        for step in problem["loc"][:-1]:
            if step in model.model_fields:
                model = _sections(model.model_fields[str(step)].annotation)[0]
        if key == "selector":
            return "selector is a setting of an agent, as in edge,selector=default."
        return f"unknown key {key!r}; {suggest(str(problem['loc'][-1]), model.model_fields)}"
    if problem["type"] == "missing":
        return f"{key} is missing"
    message = problem["msg"].removeprefix("Value error, ")
    if problem["type"] == "tuple_type":
        message = "must be a list, or name an entry that the list has, counting from 0"
    if not isinstance(problem["input"], dict):
        message += f" (got {problem['input']!r:.60})"
    return f"{key}: {message}" if key else message


def _load(text: bytes, source: str) -> Any:
    try:
        values = YAML(typ="safe", pure=True).load(text)
    except ReaderError as error:
        raise SettingError(f"{source} is not UTF-8 text: see position {error.position}.") from None
    except (YAMLError, ValueError, TypeError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{source}, line {mark.line + 1}" if mark else source
        problem = str(getattr(error, "problem", None) or error)
        if "\N{NO-BREAK SPACE}".encode() in text:
            problem += "; the text has a no-break space, which YAML does not take for a space"
        raise SettingError(f"{where}: {problem}") from None
    pending = [values]
    for _ in range(MAX_VALUES):  # Aliases can make a short text stand for endless values.
        if not pending:
            return values
        if isinstance(value := pending.pop(), dict | list):
            pending += list(value.values() if isinstance(value, dict) else value)[:MAX_VALUES]
        if len(pending) > MAX_VALUES:
            break
    raise SettingError(f"{source} holds more than the limit of {MAX_VALUES:,} values.")


def _dotted_keys(values: Any, key: str = "") -> Iterator[str]:
    """A key for each value, so that `a.b: 1` and `a: {b: 2}` are seen to be the same."""
    if not isinstance(values, dict | list):
        yield key
        return
    for step, value in values.items() if isinstance(values, dict) else enumerate(values):
        yield from _dotted_keys(value, f"{key}.{step}" if key else str(step))


def read_yaml(path: Path) -> dict[str, Any]:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise SettingError(f"{path} is larger than the limit of {MAX_FILE_BYTES:,} bytes.")
    values = _load(path.read_bytes(), str(path))
    if not isinstance(values, dict):
        raise SettingError(f"{path} must hold `key: value` lines.")
    keys = Counter(_dotted_keys(values))
    if twice := [key for key, count in keys.items() if count > 1]:
        raise SettingError(f"{path}: {twice[0]} is set twice.")
    return values


def find_yaml(kind: str, name: str | Path, bundled: Path, beside: Path = Path()) -> Path:
    """The bundled file of that name, or else the user's, relative to the folder `beside`."""
    known = {file.stem: file for file in sorted(bundled.glob("*.yaml"))}
    path = known.get(str(name), beside / Path(name).expanduser())
    if not path.is_file():
        raise SettingError(f"No {kind} or file named {str(name)!r}; {suggest(str(name), known)}")
    return path


def parse_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    """Turns `KEY=VALUE` texts into values, each read as YAML."""
    values = {}
    for assignment in assignments:
        key, _, text = (part.strip() for part in assignment.partition("="))
        if not key or not text:
            raise SettingError(f"{assignment!r} is not of the form KEY=VALUE.")
        if key in values:
            raise SettingError(f"{key} is set twice.")
        values[key] = _load(os.fsencode(text), key)
    return values


def _changed(below: Any, changes: Mapping[str, Any]) -> Any:
    """A section with these changes, or a list, if they name only entries that it has."""
    if isinstance(below, list | tuple):
        entries = merged({str(index): entry for index, entry in enumerate(below)}, changes)
        if changes and len(entries) == len(below):
            return list(entries.values())
    return merged(below if isinstance(below, Mapping) else {}, changes)


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """`base` with `changes` laid over it, section by section. Keys may be dotted."""
    result = dict(base)
    for dotted, value in changes.items():
        key, dot, rest = str(dotted).partition(".")
        change = {rest: value} if dot else value
        if isinstance(change, Mapping):
            change = _changed(result.get(key), change)
        result[key] = change
    return result


def flattened(values: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """The same values under dotted keys."""
    flat: dict[str, Any] = {}
    for key, value in values.items():
        if isinstance(value, Mapping):
            flat |= flattened(value, f"{prefix}{key}.")
        else:
            flat[f"{prefix}{key}"] = value
    return flat
