"""Where a picture puts things: a loop as a strip between rows of servers, a trace as a map."""

from typing import NamedTuple

import numpy as np
from PIL import ImageDraw

from offramp.scenario.keys import Scenario
from offramp.state import Array, State, Tier
from offramp.traces import Trace

WIDTH, MARGIN = 960, 40
_ASPHALT, _COVERAGE = "#dddddd", "#9fd8c6"


class Box(NamedTuple):
    """A server's middle and half its size, in pixels."""

    x: float
    y: float
    half_width: float
    half_height: float


class StripView:
    height = 400
    vehicle_half = (5, 3)
    _ROAD_Y, _ROAD_HALF = 245, 22

    def __init__(self, scenario: Scenario) -> None:
        self._scenario, self._circles = scenario, scenario.road.circles()
        self._scale = (WIDTH - 2 * MARGIN) / scenario.road.length_m
        self.note = (
            f"Road of {scenario.road.length_m:,g} m. Lines are the latest slot's tasks; "
            "boxes fill with load. Vehicles' processors are in the bottom row."
        )

    def pixels(self, x_m: Array, y_m: Array) -> tuple[Array, Array]:
        road = self._scenario.road
        low, high = min(road.lanes_y_m), max(road.lanes_y_m)
        across = (y_m - (low + high) / 2) / (high - low + 2 * road.lane_width_m or 1)
        return MARGIN + x_m * self._scale, self._ROAD_Y + across * self._ROAD_HALF

    def box(self, server: int, state: State, index: int) -> Box:
        tiers = state.server_tier[index]
        if tiers[server] == Tier.CLOUD:
            return Box(WIDTH / 2, 75, 60, 15)
        alike = tiers == tiers[server]
        room = (WIDTH - 2 * MARGIN) / int(np.count_nonzero(alike))
        half, place = min(22, 0.4 * room), int(np.count_nonzero(alike[:server]))
        if tiers[server] == Tier.EDGE:
            return Box(MARGIN + self._circles[place].x_m * self._scale, 150, half, 15)
        return Box(MARGIN + (place + 0.5) * room, 335, half, 15)

    def draw_ground(self, pen: ImageDraw.ImageDraw) -> None:
        top, road = self._ROAD_Y - self._ROAD_HALF, self._scenario.road
        pen.rectangle((MARGIN, top, WIDTH - MARGIN, self._ROAD_Y + self._ROAD_HALF), _ASPHALT)
        for x_m, _, radius_m in self._circles if road.covered_by_circles else ():
            for lap_m in (-road.length_m, 0, road.length_m):
                ends_m = np.clip([x_m + lap_m - radius_m, x_m + lap_m + radius_m], 0, road.length_m)
                left, right = (MARGIN + ends_m * self._scale).tolist()
                if left < right:
                    pen.rectangle((left, top - 6, right, top - 2), _COVERAGE)


class MapView:
    height = 720
    vehicle_half = (3, 3)
    _TOP = 100

    def __init__(self, scenario: Scenario, trace: Trace) -> None:
        self._circles = scenario.road.circles()
        self._streets_m = trace.streets_m(400)
        places_m = [*np.reshape(trace.bounds_m, (2, 2)), *(one[:2] for one in self._circles)]
        low_m, high_m = np.min(places_m, axis=0), np.max(places_m, axis=0)
        room = np.array([WIDTH - 2 * MARGIN, self.height - self._TOP - 60])
        self._scale = float((room / np.maximum(high_m - low_m, 1)).min())
        self._middle_m = (low_m + high_m) / 2
        self._middle = WIDTH / 2, self._TOP + room[1] / 2
        self.note = (
            "{:,.0f} x {:,.0f} m. Lines are the latest slot's tasks; boxes are servers, and fill "
            "with load. Circles are the RSUs' coverage."
        ).format(*(high_m - low_m))

    def pixels(self, x_m: Array, y_m: Array) -> tuple[Array, Array]:
        return (
            self._middle[0] + (x_m - self._middle_m[0]) * self._scale,
            self._middle[1] - (y_m - self._middle_m[1]) * self._scale,
        )

    def box(self, server: int, state: State, index: int) -> Box:
        tier = state.server_tier[index, server]
        if tier == Tier.CLOUD:
            return Box(WIDTH / 2, 60, 60, 15)
        x, y = self.pixels(state.server_x_m[index, server], state.server_y_m[index, server])
        half = min(14, 50 / len(self._circles) ** 0.5) * (1 if tier == Tier.EDGE else 0.5)
        return Box(float(x), float(y), half, half)

    def draw_ground(self, pen: ImageDraw.ImageDraw) -> None:
        for x, y in np.transpose(self.pixels(*self._streets_m.T)).tolist():
            pen.rectangle((x - 2, y - 2, x + 2, y + 2), _ASPHALT)
        x_m, y_m, radius_m = np.transpose(self._circles)
        for x, y, radius in zip(*self.pixels(x_m, y_m), radius_m * self._scale, strict=True):
            pen.ellipse((x - radius, y - radius, x + radius, y + radius), outline=_COVERAGE)
        for top, bottom in ((0, 40), (self.height - 36, self.height)):  # Room for the text.
            pen.rectangle((0, top, WIDTH, bottom), "white")
