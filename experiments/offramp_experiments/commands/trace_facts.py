"""Says what was understood of a trace, and draws its map."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from offramp import Scenario, SettingError, load_scenario
from offramp.runtime.storage import writing
from offramp.scenario.keys import BUNDLED
from offramp.scenario.road import Circle, Road, laid_over
from offramp.scenario.units import in_own_units
from offramp.settings import Settings
from offramp.traces import Reading, Trace
from offramp.traces.coverage import covered_share, require_traffic_near
from offramp.traces.loading import remembered
from offramp.traces.stretches import described, on_road

_MOST_DRAWN = 300_000


class _OnlyRoad(Settings):
    road: Road


def _spread(values: np.ndarray, unit: str) -> str:
    if not len(values):
        return "none"
    low, median, high, most = np.quantile(values, [0.05, 0.5, 0.95, 1]).round(2)
    return f"median {median:g} {unit}, 90% from {low:g} to {high:g}, at most {most:g}"


def _counts(counts: Mapping[str, int]) -> str:
    return "\n".join(f"{count:,} {reason}" for reason, count in counts.items() if count) or "none"


def _facts(trace: Trace) -> dict[str, str]:
    driven, present = trace.continues[:-1], on_road(trace)
    step_s = np.diff(trace.time_s)[driven]
    step_m = np.hypot(np.diff(trace.x_m), np.diff(trace.y_m))[driven]
    mean = step_s.sum() / trace.duration_s if trace.duration_s else trace.vehicles
    places = "metres"
    if trace.origin:
        places = "degrees, projected to metres from lon {:g}, lat {:g}".format(*trace.origin)
    return {
        **trace.facts,
        "Places": places,
        "Extent": "x from {0:,.0f} to {2:,.0f} m, y from {1:,.0f} to {3:,.0f} m".format(
            *trace.bounds_m
        ),
        "Vehicles": f"{trace.vehicles:,}; on the road {mean:,.1f} on average, "
        f"and {present.counts.max():,} at most",
        "Span": f"{trace.duration_s:,.10g} s, in {len(trace.time_s):,} samples",
        "Sampling": _spread(step_s, "s"),
        "Speeds": _spread(step_m / step_s, "m/s"),
        "Dropped": _counts(trace.dropped),
        "Gaps": _counts(trace.gaps),
    }


def draw_map(trace: Trace, circles: list[Circle], out: Path) -> None:
    """The traffic as dots, without the furthest strays, under each RSU's circle."""
    from matplotlib.figure import Figure
    from matplotlib.patches import Circle as Disc

    figure = Figure(figsize=(9, 8), layout="constrained")
    if out.suffix[1:].lower() not in figure.canvas.get_supported_filetypes():
        raise SettingError(f"--map {out} must be a picture, such as map.png or map.pdf.")
    axes = figure.subplots()
    places_m = np.stack([trace.x_m, trace.y_m], axis=1)[:: 1 + len(trace.x_m) // _MOST_DRAWN]
    dot = float(np.clip(300 / len(places_m) ** 0.5, 1, 6))
    axes.plot(*places_m.T, ".", ms=dot, mew=0, color="#333333", alpha=0.5, rasterized=True)
    corners_m = [*np.quantile(places_m, [0.002, 0.998], axis=0)]
    for x_m, y_m, radius_m in circles:
        axes.add_artist(Disc((x_m, y_m), radius_m, fc="#009e7320", ec="#009e73", lw=0.6, zorder=3))
        corners_m += [(x_m - radius_m, y_m - radius_m), (x_m + radius_m, y_m + radius_m)]
    axes.plot(*np.reshape(circles, (-1, 3))[:, :2].T, "^", ms=5, color="#00664a", zorder=4)
    axes.ignore_existing_data_limits = True
    axes.update_datalim(corners_m)
    axes.set_aspect("equal", adjustable="datalim")
    axes.autoscale_view()
    title = f"{trace.vehicles:,} vehicles" + f" and {len(circles):,} RSUs" * bool(circles)
    axes.set(xlabel="x (m)", ylabel="y (m)", title=title)
    with writing(out):
        figure.savefig(out, dpi=130)


def _road_of(name: str, changes: Mapping[str, Any]) -> tuple[Road, Scenario | None]:
    """A trace on its own has no sites, unless the changes give some."""
    if Path(name).suffix.lower() in (".yaml", ".yml") or (BUNDLED / f"{name}.yaml").is_file():
        scenario = load_scenario(name, changes)
        return scenario.road, scenario
    values = laid_over({}, {"road.trace": name, **in_own_units(changes)}, Path())
    if "sites" in values["road"]:
        return load_scenario("three-tier", values).road, None
    values["road"]["sites"] = [{"x_m": 0, "radius_m": 1}]  # A trace is refused without any.
    return _OnlyRoad.parse(values, "--set").road.model_copy(update={"sites": None}), None


def describe_trace(name: str, changes: Mapping[str, Any], out: Path | None) -> Iterator[str]:
    """The lines to print about a trace, or about that of a scenario."""
    if out and out.exists():
        raise SettingError(f"{out} already exists; choose another --map.")
    road, scenario = _road_of(name, changes)
    if road.trace is None:
        raise SettingError(f"{name} has no road.trace.")
    trace, circles = remembered(road.trace, Reading.of(road)), road.circles() if road.sites else []
    facts = _facts(trace)
    if circles:
        share = covered_share(circles, trace)
        facts["Coverage"] = f"{share:.0%} of the time on the road, by {len(circles):,} RSUs"
    for key, text in facts.items():
        yield f"{key + ':':10}" + text.replace("\n", "\n" + " " * 10)
    if out:
        draw_map(trace, circles, out)
        yield f"{'Map:':10}{out}"
    if circles:  # After the map, which shows what is wrong.
        require_traffic_near(circles, trace, road.trace)
    if scenario:
        yield described(scenario, trace)
