"""Reads settings from YAML and KEY=VALUE text, and reports mistakes in the user's terms."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Self, get_args, get_origin

from pydantic import (
    BaseModel,
    ConfigDict,
    Discriminator,
    Tag,
    TypeAdapter,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)
from pydantic.fields import FieldInfo
from pydantic_core import ErrorDetails

from offramp.errors import SettingError, suggest
from offramp.scenario.yaml_text import (
    HOW_TO_WRITE_NUMBERS,
    POINT_OR_THOUSANDS,
    MaybeThousands,
    load_yaml,
)

MAX_FILE_BYTES = 200_000
_NOT_A_NUMBER = ("int_parsing", "float_parsing", "int_from_float")

TEXT, OTHER = Tag("|text"), Tag("|other")
TEXT_OR_OTHER = Discriminator(lambda value: (TEXT if isinstance(value, str | Path) else OTHER).tag)
"""For a key that takes a name or a path, or else a value. Errors are of the form that was used."""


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

    @field_validator("*", mode="before")
    @classmethod
    def _a_point_may_part_thousands(cls, value: Any, info: ValidationInfo) -> Any:
        field = cls.model_fields[str(info.field_name)]
        kinds = _kinds(field.annotation)
        doubts = _in_doubt(value, texts=str not in kinds) if kinds & {int, float} else []
        if doubts and (float not in kinds or _takes(field, _as_thousands(value))):
            raise ValueError(_ambiguous(doubts[0]))
        return value

    @model_validator(mode="before")
    @classmethod
    def _an_empty_key_keeps_its_default(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        kept = dict(values)
        for key, field in cls.model_fields.items():
            if _is_empty(value := values.get(key)) and not field.is_required():
                del kept[key]
            elif isinstance(value, dict) and _names_plain_values(field.annotation):
                kept[key] = {
                    name: own
                    for name, own in value.items()
                    if not (_is_empty(own) and str(name).isidentifier())
                }
        return kept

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


def one_of(section: Settings, key: str, other: str) -> None:
    """For a validator: exactly one of two keys that say the same thing must be set."""
    if bool(getattr(section, key)) == bool(getattr(section, other)):
        raise ValueError(f"set either {key} or {other}, and only one of them")


def _is_empty(value: Any) -> bool:
    return isinstance(value, Mapping) and not value


def _kinds(annotation: Any) -> set[Any]:
    """The types of the single values or sections that a key can hold."""
    inner = get_args(annotation)
    if get_origin(annotation) is Annotated:
        inner = inner[:1]
    return set().union(*map(_kinds, inner)) if inner else {annotation}


def _sections(annotation: Any) -> list[type[Settings]]:
    kinds = _kinds(annotation)
    return [kind for kind in kinds if isinstance(kind, type) and issubclass(kind, Settings)]


def _names_plain_values(annotation: Any) -> bool:
    return get_origin(annotation) is dict and _kinds(annotation) <= {str, int, float}


def _in_doubt(value: Any, texts: bool) -> list[float]:
    """The numbers in a value that were written like 10.000; with `texts`, also in quotes."""
    if isinstance(value, dict | list | tuple):
        entries = value.values() if isinstance(value, dict) else value
        return [number for entry in entries for number in _in_doubt(entry, texts)]
    quoted = texts and isinstance(value, str) and POINT_OR_THOUSANDS.fullmatch(value.strip())
    return [float(value)] if quoted or isinstance(value, MaybeThousands) else []


def _as_thousands(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return list(map(_as_thousands, value))
    doubted = not isinstance(value, dict) and _in_doubt(value, texts=True)
    return float(value) * 1000 if doubted else value


def _takes(field: FieldInfo, value: Any) -> bool:
    kind: Any = Annotated[field.annotation, *field.metadata, None]
    try:
        TypeAdapter(kind).validate_python(value)
    except ValidationError:
        return False
    return True


def _ambiguous(number: float) -> str:
    return f"{number:.3f} is ambiguous: write {number:.0f} or {number * 1000:.0f}"


def refuse_ambiguous(values: Mapping[str, Any]) -> None:
    """Refuses numbers written like 10.000 among values that no `Settings` class will check."""
    for key, value in values.items():
        if doubts := _in_doubt(value, texts=False):
            raise SettingError(f"{key}: {_ambiguous(doubts[0])}")


def _nothing_to_inherit(key: str) -> str:
    return f"{key} is empty, with nothing to inherit. Fill it in; only a written null removes."


def _describe(model: type[Settings], problem: ErrorDetails) -> str:
    problem["loc"] = tuple(step for step in problem["loc"] if step not in (TEXT.tag, OTHER.tag))
    key = ".".join(map(str, problem["loc"]))
    if problem["type"] == "extra_forbidden":
        for step in problem["loc"][:-1]:
            if step in model.model_fields:
                model = _sections(model.model_fields[str(step)].annotation)[0]
        if key == "selector":
            return "selector is a setting of an agent, as in edge,selector=default."
        return f"unknown key {key!r}; {suggest(str(problem['loc'][-1]), model.model_fields)}"
    if problem["type"] == "missing" and problem["input"] == {} and len(problem["loc"]) > 1:
        return f"{key} is missing, and {_nothing_to_inherit(key.rpartition('.')[0])}"
    if problem["type"] == "missing":
        return f"{key} is missing"
    if key and _is_empty(problem["input"]):
        return _nothing_to_inherit(key)
    message = problem["msg"].removeprefix("Value error, ")
    if problem["type"] == "tuple_type":
        message = "must be a list, or name an entry that the list has, counting from 0"
    if problem["type"] in _NOT_A_NUMBER:
        message = f"{message.partition(',')[0]}; {HOW_TO_WRITE_NUMBERS}"
    if not isinstance(problem["input"], dict | MaybeThousands):
        message += f" (got {problem['input']!r:.60})"
    return f"{key}: {message}" if key else message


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
    values = load_yaml(path.read_bytes(), str(path))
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
        if not key or not text or text.startswith("#"):
            raise SettingError(f"{assignment!r} is not of the form KEY=VALUE.")
        if key in values:
            raise SettingError(f"{key} is set twice.")
        values[key] = load_yaml(os.fsencode(text), key)
    return values


def _changed(below: Any, changes: Mapping[str, Any]) -> Any:
    """A section with these changes, or a list, if they name only entries that it has."""
    if isinstance(below, list | tuple):
        entries = merged({str(index): entry for index, entry in enumerate(below)}, changes)
        if changes and len(entries) == len(below):
            return list(entries.values())
    return merged(below if isinstance(below, Mapping) else {}, changes)


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """`base` with `changes` laid over it, section by section.

    Keys may be dotted. An empty section changes nothing, whatever `base` has in its place.
    """
    result = dict(base)
    for dotted, value in changes.items():
        key, dot, rest = str(dotted).partition(".")
        change = {rest: value} if dot else value
        if _is_empty(change) and key in result:
            continue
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
