"""Makes a trace of a file's rows: sorted, in metres, and without what no vehicle can drive."""

from pathlib import Path

import numpy as np

from offramp.scenario.quantities import MAX_COORDINATE_M
from offramp.state import Array
from offramp.tables.files import FileError
from offramp.traces import projection
from offramp.traces.samples import Reading, Samples
from offramp.traces.trace import Trace
from offramp.traces.tracks import Tracks, is_inside, jumps, outliers, pauses, ranks, within

_MAX_TIME_S = 1e10
_DEGREES_PER_S = 0.01
"""No vehicle moves this many degrees a second, and no traffic so few metres."""
_CRAWL_MPS = 0.1
"""Times in ms that are taken for seconds make all traffic slower than this."""
_WALK_MPS, _MOST_WALKERS = 4, 0.02
"""A few vehicles may stay as slow as a person, in a queue."""
_MOST_STRAYS = 0.25
"""A GPS receiver's faults are dropped. With more than this share, the file is misunderstood."""
_SAME_PLACE_DEG = 0.005
"""About 500 m."""
_SUMOS_DECIMALS = {False: 2, True: 6}
"""In its text files: for metres, and for degrees."""


def _as_in_text(numbers: Array, decimals: int) -> Array:
    """Half way between two values, only Python's rounding is that of printed numbers."""
    rounded = numbers.round(decimals)
    close = np.abs(np.abs(numbers - rounded) * 10**decimals - 0.5) < 1e-4
    rounded[close] = [round(number, decimals) for number in numbers[close].tolist()]
    return rounded


def _look_like_degrees(tracks: Tracks) -> bool:
    smaller, larger = sorted(np.abs(axis).max() for axis in (tracks.x, tracks.y))
    if smaller > 90 or larger > 180:
        return False
    moving = (speed := tracks.speeds())[speed > 0]
    if len(moving):
        return bool(np.median(moving) < _DEGREES_PER_S)
    return bool(0 < max(np.ptp(tracks.x), np.ptp(tracks.y)) < 1)


class _Cleaner:
    """Each stage changes `tracks`, and notes what it drops."""

    def __init__(self, name: Path, samples: Samples, reading: Reading) -> None:
        self._name, self._samples, self._reading = name, samples, reading
        self.tracks = Tracks(samples.vehicle, samples.time_s, samples.x, samples.y)
        self._rows = np.arange(len(samples.vehicle), dtype=np.int32)
        """Each sample's row among those that were read."""

    def _error(self, sample: int, cause: str) -> FileError:
        return self._samples.lines.error(self._rows[sample], cause)

    def _keep(self, samples: Array) -> None:
        self.tracks, self._rows = self.tracks.among(samples), self._rows[samples]

    def _drop(self, marked: Array, reason: str) -> None:
        if marked.any():
            self._samples.dropped[reason] += int(marked.sum())
            self._keep(~marked)

    def check_numbers(self) -> None:
        limits = {"time": _MAX_TIME_S, "x": MAX_COORDINATE_M, "y": MAX_COORDINATE_M}
        if self._samples.degrees:
            limits = {"time": _MAX_TIME_S}
            lon, lat = self.tracks.x, self.tracks.y
            self._drop(
                ~np.isfinite(lon) | ~np.isfinite(lat) | ((lon == 0) & (lat == 0)),
                "without a GPS fix",
            )
        if not len(self._rows):
            raise FileError(self._name, "it holds no vehicle with a place")
        for (key, limit), numbers in zip(limits.items(), self.tracks[1:], strict=False):
            if not (fits := np.abs(numbers) <= limit).all():
                cause = f"{key} is {numbers[fits.argmin()]:g}, beyond the limit of {limit:,.0f}"
                advice = " s; set road.trace_time_unit" if key == "time" else " m"
                raise self._error(int(fits.argmin()), cause + advice)

    def sort(self) -> None:
        vehicle = ranks(self._samples.names, self.tracks)[self.tracks.vehicle]
        self.tracks = self.tracks._replace(vehicle=vehicle)
        self._keep(np.lexsort((self.tracks.time_s, vehicle)))
        tracks = self.tracks
        if self._samples.source == "table" and not tracks.is_step.any() and np.ptp(tracks.time_s):
            cause = "each row has a vehicle of its own, as if that column numbered the rows"
            raise FileError(self._name, f"{cause}; name the right one in road.trace_columns")

    def drop_repeats(self) -> None:
        """GPS may give two places for one time. If they are near, their middle counts."""
        _, time_s, x, y = self.tracks
        repeated = np.append(False, self.tracks.is_step & (time_s[1:] == time_s[:-1]))
        if not repeated.any():
            return
        firsts, moment = np.flatnonzero(~repeated), np.cumsum(~repeated) - 1
        low, high = (
            np.array([end.reduceat(x, firsts), end.reduceat(y, firsts)])
            for end in (np.minimum, np.maximum)
        )
        most_apart = _SAME_PLACE_DEG if self._samples.degrees else 0
        doubtful = ((high - low) > most_apart).any(axis=0)[moment]
        if doubtful.mean() > (_MOST_STRAYS if self._samples.degrees else 0):
            clash = (doubtful & repeated)[1:] & ((x[1:] != x[:-1]) | (y[1:] != y[:-1]))
            earlier, later = self._rows[clash.argmax() :][:2]
            name = self._samples.names[self._samples.vehicle[later]]
            cause = f"vehicle {name!r:.40} is somewhere else at the same time, in "
            raise self._samples.lines.error(later, cause + self._samples.lines.where(earlier))
        x, y = ((low + high) / 2)[:, moment]
        self.tracks = self.tracks._replace(x=x, y=y)
        self._drop(doubtful, "with two places for one time")
        self._drop(repeated[~doubtful], "repeated")

    def in_degrees(self) -> bool:
        """SUMO's x is the longitude. In any other table, that must be said."""
        samples, (_, _, x, y) = self._samples, self.tracks
        degrees = _look_like_degrees(self.tracks) if samples.degrees is None else samples.degrees
        if degrees and not samples.degrees and samples.source != "sumo":
            raise self._error(
                0,
                f"x and y look like degrees ({x[0]:g}, {y[0]:g}); say in road.trace_columns which "
                "is lon and which is lat, or that they are x and y",
            )
        if samples.unrounded:
            x, y = (_as_in_text(axis, _SUMOS_DECIMALS[degrees]) for axis in (x, y))
            self.tracks = self.tracks._replace(x=x, y=y)
        return degrees

    def project(self) -> projection.Origin:
        lon, lat, area = self.tracks.x, self.tracks.y, self._reading.area
        real = projection.on_earth(lon, lat)
        if real.mean() < 1 - _MOST_STRAYS:
            at = int(real.argmin())
            swapped = projection.on_earth(lat[at], lon[at])
            cause = f"longitude {lon[at]:g} and latitude {lat[at]:g} are no place on Earth"
            advice = "swap lon and lat" if swapped else "for metres, write x and y"
            raise self._error(at, f"{cause}; {advice} in the header or in road.trace_columns")
        middle = projection.middle_of(lon[real], lat[real])
        if area:
            west, south, east, north = area
            if not projection.on_earth(np.array([west, east]), np.array([south, north])).all():
                cause = "it is in degrees, so road.trace_area is [lon, lat, lon, lat]"
                raise FileError(self._name, f"{cause}; its traffic is around {middle}")
            centre = round((west + east) / 2, 2), round((south + north) / 2, 2)
        origin = self._reading.origin or (centre if area else middle)
        x_m, y_m = projection.projected(lon, lat, origin)
        far = ~(real & (np.hypot(x_m, y_m) <= projection.REACH_M))
        reach = f"over {projection.REACH_M / 1000:g} km from longitude and latitude {origin}"
        if far.all() or (far.mean() > _MOST_STRAYS and not area):
            cause = (
                f"{far.mean():.0%} of the samples are {reach}, and the middle one is at {middle}"
            )
            keys = "road.trace_origin" if self._reading.origin else "road.trace_area"
            raise FileError(self._name, f"{cause}; are lon and lat swapped? If not, set {keys}")
        self.tracks = self.tracks._replace(x=x_m, y=y_m)
        self._drop(far, reach)
        return origin

    def check_pace(self) -> None:
        moving_mps = (speed := self.tracks.speeds())[speed > 0]
        if len(moving_mps) and np.mean(moving_mps < _CRAWL_MPS) > 0.9:
            cause = f"if its times are seconds, vehicles move at {np.median(moving_mps):.2g} m/s"
            raise FileError(self._name, f"{cause}; set road.trace_time_unit to ms, us or s")

    def check_walkers(self) -> None:
        speed_mps, owner = self.tracks.speeds(), self.tracks.vehicle[1:]
        steps, walked, driven = (
            np.bincount(owner, marked)
            for marked in (speed_mps >= 0, speed_mps > _CRAWL_MPS, speed_mps > _WALK_MPS)
        )
        walkers = np.count_nonzero((walked >= np.maximum(10, steps / 2)) & (driven == 0))
        if walkers > _MOST_WALKERS * len(steps):
            raise FileError(
                self._name,
                f"{walkers:,} of its vehicles move like persons, and no column tells; run SUMO "
                "with --person-fcd-output or, if they are vehicles, set road.trace_columns",
            )

    def drop_outliers(self) -> Array:
        """Gives the jumps that are left."""
        samples, count = self._samples, len(self._rows)
        top_kmh, sampled = self._reading.top_speed_kmh, samples.source != "waypoints"
        jump = jumps(self.tracks, top_kmh / 3.6, sampled)
        if samples.may_be_cut:
            for at in np.flatnonzero(jump & (self._rows[1:] == len(samples.vehicle) - 1)):
                cause = "the last row has no line end, and jumps away; is the file cut short?"
                raise self._error(int(at) + 1, cause)
        for at_ends in (False, True):
            if jump.any() and (stray := outliers(self.tracks, jump, at_ends)).any():
                first = self._error(
                    int(stray.argmax()),
                    f"most steps are faster than {top_kmh:g} km/h; set road.trace_time_unit, "
                    "road.trace_columns or road.trace_top_speed_kmh",
                )
                self._drop(stray, "far from the samples before and after")
                if 2 * len(self._rows) <= count:
                    raise first
                jump = jumps(self.tracks, top_kmh / 3.6, sampled)
        return jump

    def cut(
        self, driven: Array, area: tuple[float, ...], origin: projection.Origin | None
    ) -> Array:
        """Keeps `road.trace_area`, and gives its driven steps."""
        box_m = projection.area_m(area, origin) if origin else area
        tracks, driven = within(self.tracks, driven, box_m)
        if not len(tracks.vehicle):
            raise FileError(self._name, f"no vehicle enters road.trace_area; {self._extent()}")
        outside = ~is_inside(self.tracks, box_m)
        self._samples.dropped["outside road.trace_area"] += int(outside.sum())
        entry_s = np.full(int(tracks.vehicle.max()) + 1, np.inf)
        np.minimum.at(entry_s, tracks.vehicle, tracks.time_s)
        vehicle = np.argsort(np.argsort(entry_s, kind="stable"))[tracks.vehicle]
        order = np.argsort(vehicle, kind="stable")
        self.tracks = tracks._replace(vehicle=vehicle).among(order)
        return np.append(driven, False)[order][:-1]

    def _extent(self) -> str:
        ends = [
            np.quantile(axis[self._rows], (0.01, 0.99))
            for axis in (self._samples.x, self._samples.y)
        ]
        return "most traffic is within [{:.7g}, {:.7g}, {:.7g}, {:.7g}]".format(
            *np.ravel(ends, "F")
        )


def cleaned(name: Path, samples: Samples, reading: Reading) -> Trace:
    cleaner, origin = _Cleaner(name, samples, reading), None
    cleaner.check_numbers()
    cleaner.sort()
    cleaner.drop_repeats()
    if degrees := cleaner.in_degrees():
        origin = cleaner.project()
    else:
        reading.refuse(name, "it is in metres", "origin")
    if samples.seconds_assumed:
        cleaner.check_pace()
    if samples.may_hold_persons:
        cleaner.check_walkers()
    jump = cleaner.drop_outliers()
    gaps = {"where a step is too fast to be driven": int(jump.sum())}
    driven = cleaner.tracks.is_step & ~jump
    if samples.source != "waypoints" or reading.gap_s:
        irregular = False if samples.source == "sumo" else degrees or None
        pause, limit = pauses(cleaner.tracks, reading.gap_s, irregular)
        gaps[f"where a step takes over {limit}"] = int((pause & driven).sum())
        driven &= ~pause
    if reading.area:
        driven = cleaner.cut(driven, reading.area, origin)
    _, time_s, x_m, y_m = tracks = cleaner.tracks
    time_s -= time_s.min()
    ends = np.flatnonzero(np.append(~driven, True))
    leaves_s = np.repeat(time_s[ends], np.diff(ends, prepend=-1))
    first = np.flatnonzero(np.concatenate([[True], ~tracks.is_step, [True]]))
    return Trace(first, time_s, x_m, y_m, leaves_s, origin, samples.facts, +samples.dropped, gaps)
