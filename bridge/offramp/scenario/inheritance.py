"""How a file's values, and changes to them, are laid over those that they inherit."""

from collections.abc import Callable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from offramp.errors import SettingError, suggest
from offramp.scenario import road
from offramp.scenario.units import in_own_units
from offramp.settings import find_yaml, flattened, merged, read_yaml

Overlay = Callable[[Mapping[str, Any], Mapping[str, Any], Path], dict[str, Any]]
"""From a base, changes and the file that those were written in, to the changed values."""
_LAW = ("at_reference_db", "per_decade_db", "reference_m")
ALTERNATIVES = (
    ("length_gi", "cycles_per_bit"),
    ("noise_w", "noise_w_per_hz"),
    ("power_w", "kappa"),
)
"""Keys of one section that say the same thing. Setting one clears the inherited other."""
_MISSPELT = 0.85
"""Names that are this alike are taken for one name."""


def _plainly(base: Mapping[str, Any], changes: Mapping[str, Any], file: Path) -> dict[str, Any]:
    return merged(base, changes)


def own_and_inherited(
    kind: str, path: Path, bundled: Path, overlay: Overlay, extended_by: tuple[Path, ...] = ()
) -> tuple[dict[str, Any], dict[str, Any]]:
    """What a file says itself, and the values of the file that it `extends`, if any."""
    if path.resolve() in extended_by:
        raise SettingError(f"{path} extends itself.")
    own = read_yaml(path)
    if (name := own.pop("extends", {})) == {}:
        return own, {}
    base = find_yaml(kind, str(name), bundled, path.parent)
    return own, extended_values(kind, base, bundled, overlay, (*extended_by, path.resolve()))


def extended_values(
    kind: str,
    path: Path,
    bundled: Path,
    overlay: Overlay = _plainly,
    extended_by: tuple[Path, ...] = (),
) -> dict[str, Any]:
    """A file's values, laid over those of the file that it `extends`."""
    own, inherited = own_and_inherited(kind, path, bundled, overlay, extended_by)
    return overlay(inherited, own, path)


def _refuse_idle_removals(base: Mapping[str, Any], values: Mapping[str, Any], source: str) -> None:
    """In a file that extends nothing, null may also stand in place of a former application."""
    before, after = base.get("applications", {}), values.get("applications")
    if not (isinstance(before, Mapping) and isinstance(after, Mapping)):
        return
    present = [name for name, kind in after.items() if kind is not None]
    for name in after:
        absent = name not in present and name not in before
        if absent and (base or get_close_matches(name, present, cutoff=_MISSPELT)):
            raise SettingError(
                f"{source}: there is no application {name!r} to remove; "
                + suggest(name, before or present)
            )


def _with_own_laws(
    base: Mapping[str, Any], changes: Mapping[str, Any], numbers: int
) -> Mapping[str, Any]:
    """The base, without the `distance` of a law of which the changes give that many numbers."""
    given, inherited = flattened(merged({}, changes)), flattened(base)
    for law in ("radio.v2i.path_loss", "radio.v2v.path_loss"):
        if f"{law}.distance" in inherited and sum(f"{law}.{n}" in given for n in _LAW) >= numbers:
            base = merged(base, {f"{law}.distance": "decision"})
    return base


def _without_replaced(base: Any, changes: Any) -> Any:
    if not (isinstance(base, Mapping) and isinstance(changes, Mapping)):
        return base
    given = {key for key, value in changes.items() if value not in (None, {})}
    replaced = {
        one for pair in ALTERNATIVES for one in pair if given & set(pair) and one not in given
    }
    return {
        key: _without_replaced(value, changes.get(key))
        for key, value in base.items()
        if key not in replaced
    }


def _laid_over(
    base: Mapping[str, Any], changes: Mapping[str, Any], folder: Path, numbers: int, source: str
) -> dict[str, Any]:
    try:
        changes = in_own_units(changes)
    except SettingError as error:
        raise SettingError(f"{source}: {error}") from None
    if isinstance(table := changes.get("workload"), str | Path):
        changes = {**changes, "workload": road.anchored(Path(table), folder, "workload")}
    kept = _without_replaced(_with_own_laws(base, changes, numbers), merged({}, changes))
    values = road.laid_over(kept, changes, folder)
    _refuse_idle_removals(base, values, source)
    return values


def with_scenario_file(
    base: Mapping[str, Any], own: Mapping[str, Any], file: Path
) -> dict[str, Any]:
    """A scenario's values with those of a file that extends it."""
    return _laid_over(base, own, file.parent, 1, str(file))


def with_scenario_changes(
    base: Mapping[str, Any], changes: Mapping[str, Any], beside: Path, source: str
) -> dict[str, Any]:
    """A scenario's values with changes. A sweep over one number of a law keeps its `distance`."""
    return _laid_over(base, changes, beside, len(_LAW), source)
