"""Finds the keys that a user set to no effect: unread ones that did not have to be there."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from pydantic.fields import FieldInfo

from offramp.errors import SettingError
from offramp.scenario.unread_keys import unread_keys
from offramp.settings import Settings, flattened, merged

if TYPE_CHECKING:
    from offramp.scenario.keys import Scenario

_ABSENT = object()
_MOST_NAMED = 5
_REQUIRED_AS_A_CHOICE = (".length_gi", ".cycles_per_bit")


class Value(NamedTuple):
    """One value of a scenario."""

    key: str
    pattern: str
    """The key, with NAME for an application and N for a site."""
    value: Any
    field: FieldInfo
    unread: str
    """Why nothing reads it; empty if something does."""

    @property
    def section(self) -> str:
        return self.key.rpartition(".")[0]

    @property
    def required(self) -> bool:
        """Whether its section needs it, or a key in its place."""
        return self.field.is_required() or self.key.endswith(_REQUIRED_AS_A_CHOICE)

    def repeats(self, written: Any) -> bool:
        """Whether it is what a file means by that, where one number can stand for a range."""
        written = _as_tuples(written)
        return self.value in (written, (written, written))


def _as_tuples(value: Any) -> Any:
    return tuple(map(_as_tuples, value)) if isinstance(value, list | tuple) else value


def _walk(
    section: Settings, at: str, like: str, reasons: Mapping[str, str], above: str
) -> Iterator[Value]:
    for name, field in type(section).model_fields.items():
        key, pattern, value = at + name, like + name, getattr(section, name)
        unread = above or reasons.get(pattern) or reasons.get(key, "")
        if isinstance(value, Settings):
            yield from _walk(value, f"{key}.", f"{pattern}.", reasons, unread)
        elif isinstance(value, dict):
            for title, own in value.items():
                reason = reasons.get(f"{key}.{title}", "")
                yield from _walk(own, f"{key}.{title}.", f"{pattern}.NAME.", reasons, reason)
        elif isinstance(value, tuple) and value and isinstance(value[0], Settings):
            for index, own in enumerate(value):
                yield from _walk(own, f"{key}.{index}.", f"{pattern}.N.", reasons, unread)
        else:
            yield Value(key, pattern, value, field, unread)


def values_of(scenario: Scenario) -> list[Value]:
    return list(_walk(scenario, "", "", unread_keys(scenario), ""))


def read_values(scenario: Scenario) -> dict[str, Any]:
    """The values that something reads, by dotted key."""
    return {one.key: one.value for one in values_of(scenario) if not one.unread}


def written_at(values: Any, key: str) -> Any:
    """What a file's values hold under a dotted key. If nothing, an object that equals no value."""
    for step in key.split("."):
        if isinstance(values, list | tuple):
            values = {str(index): entry for index, entry in enumerate(values)}
        values = values.get(step, _ABSENT) if isinstance(values, Mapping) else _ABSENT
    return values


def _unread_and_set(values: Sequence[Value]) -> list[Value]:
    """Null only switches off, and a default is there whether it is written or not."""
    unread = (one for one in values if one.unread and one.value is not None)
    return [one for one in unread if not one.repeats(one.field.default)]


def needless_over(scenario: Scenario, inherited: Mapping[str, Any]) -> list[Value]:
    """The unread values that differ from the inherited ones.

    A new section needs its required keys, so those count only if the whole section is unread.
    """
    values = values_of(scenario)
    in_use = {one.section for one in values if not one.unread}
    return [
        one
        for one in _unread_and_set(values)
        if not one.repeats(before := written_at(inherited, one.key))
        and not (before is _ABSENT and one.required and one.section in in_use)
    ]


def needless_alone(scenario: Scenario, bundled: Sequence[Scenario]) -> list[Value]:
    """The same for a file that extends nothing, and may be an edited print of a bundled one."""
    optional = [one for one in _unread_and_set(values_of(scenario)) if not one.required]
    printed = {(one.pattern, one.value) for other in bundled for one in values_of(other)}
    return [one for one in optional if (one.pattern, one.value) not in printed]


def removed_changes(changes: Mapping[str, Any], values: Mapping[str, Any]) -> dict[str, str]:
    """The changes whose section another change removes, with that reason."""
    found = {}
    for change, value in changes.items():
        for key in flattened(merged({}, {change: value})):
            section = key
            while section := section.rpartition(".")[0]:
                if written_at(values, section) is None:
                    found[key] = f"{section} is null"
    return found


def refuse_needless(reasons: Mapping[str, str], source: str) -> None:
    """Raises if there are any such keys, each of which comes with its reason."""
    lines = [
        f"{key} has no effect, because {reason}. Remove it."
        for key, reason in list(reasons.items())[:_MOST_NAMED]
    ]
    if lines:
        raise SettingError(f"{source}: " + "\n".join(lines))
