"""Draws one simulation: the road, each server's load, and where the latest slot's tasks went."""

from collections import Counter

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from offramp.layout import CLOUD, NOBODY, Outcomes, State, Status
from offramp.vector import VectorEnv

WIDTH, HEIGHT, MARGIN = 960, 400, 40
COLOURS = {"cloud": "#0072b2", "edge": "#009e73", "vehicle": "#e69f00", "local": "#cc79a7"}
_INK, _ASPHALT, _UNSENT = "#222222", "#dddddd", "#d55e00"
_ROW_Y = {"cloud": 75, "edge": 150, "vehicle": 335}
_ROAD_Y, _ROAD_HALF = 245, 22


class Picture:
    """Call `record` after each step. Vehicles that serve are drawn in a row below the road."""

    def __init__(self, env: VectorEnv, index: int = 0) -> None:
        self._env, self._index = env, index
        self._font = ImageFont.load_default(14)
        self._slot = -1
        self._places: dict[int, tuple[float, float]] = {}
        self._parts: list[tuple[int, int, float, bool]] = []
        """The vehicle, the server, the share and whether it stays on the vehicle."""
        self._ended: Counter[bool] = Counter()

    def record(self, before: State, outcomes: Outcomes) -> None:
        """Notes what was decided in the state `before`, and what ended in that step."""
        index, orders = self._index, self._env.batch.orders
        if before.step[index] == 0:
            self._ended.clear()
        if before.step[index] == 0 or before.slot[index] != self._slot:
            self._slot, self._places, self._parts = int(before.slot[index]), {}, []
        self._places |= self._locate(before)
        for row, part in np.argwhere((orders.share[index] > 0) & before.active[index, :, None]):
            server, share = int(orders.server[index, row, part]), orders.share[index, row, part]
            local = server != NOBODY and server == before.own_server[index, row]
            self._parts.append((int(before.vehicle[index, row]), server, share, local))
        self._ended.update((outcomes.status[outcomes.env == index] == Status.COMPLETED).tolist())

    def _locate(self, state: State) -> dict[int, tuple[float, float]]:
        road, index = state.scenario.road, self._index
        low, high = min(road.lanes_y_m), max(road.lanes_y_m)
        across = (state.y_m[index] - (low + high) / 2) / (high - low + 2 * road.lane_width_m or 1)
        x = MARGIN + state.x_m[index] / road.length_m * (WIDTH - 2 * MARGIN)
        places = zip(x.tolist(), (_ROAD_Y + across * _ROAD_HALF).tolist(), strict=True)
        return dict(zip(state.vehicle[index].tolist(), places, strict=True))

    def _server(self, server: int) -> tuple[str, float, float]:
        """Its tier, and the middle and half the width of its box."""
        scenario = self._env.scenario
        rsus = scenario.road.rsus
        if server == CLOUD:
            return "cloud", WIDTH / 2, 60
        if server <= rsus:
            tier, place, count = "edge", server - 1, rsus
        else:
            tier, place, count = "vehicle", server - rsus - 1, scenario.servers - rsus - 1
        room = (WIDTH - 2 * MARGIN) / count
        return tier, MARGIN + (place + 0.5) * room, min(22, 0.4 * room)

    def draw(self, state: State) -> Image.Image:
        image = Image.new("RGB", (WIDTH, HEIGHT), "white")
        pen = ImageDraw.Draw(image)
        pen.rectangle(
            (MARGIN, _ROAD_Y - _ROAD_HALF, WIDTH - MARGIN, _ROAD_Y + _ROAD_HALF), _ASPHALT
        )
        self._draw_tasks(pen, state)
        self._draw_servers(pen, state)
        status = (
            f"{state.time_s[self._index]:.1f} s    {self._ended[True]:,} completed    "
            f"{self._ended[False]:,} failed"
        )
        pen.text((MARGIN, 16), status, _INK, self._font)
        for place, (name, colour) in enumerate((COLOURS | {"no link": _UNSENT}).items()):
            pen.text((WIDTH - MARGIN - 330 + 70 * place, 16), name, colour, self._font)
        note = (
            f"Road of {state.scenario.road.length_m:,g} m. Lines are the latest slot's tasks; "
            "boxes fill with load. Vehicles' processors are in the bottom row."
        )
        pen.text((MARGIN, HEIGHT - 30), note, _INK, self._font)
        return image

    def _draw_tasks(self, pen: ImageDraw.ImageDraw, state: State) -> None:
        places = self._places or self._locate(state)
        for vehicle, server, share, local in self._parts:
            x, y = places[vehicle]
            if local or server == NOBODY:
                pen.ellipse((x - 9, y - 9, x + 9, y + 9), COLOURS["local"] if local else _UNSENT)
            else:
                tier, to_x, _ = self._server(server)
                pen.line((x, y, to_x, _ROW_Y[tier]), COLOURS[tier], 1 + round(share))
        for x, y in places.values():
            pen.rectangle((x - 5, y - 3, x + 5, y + 3), _INK)

    def _draw_servers(self, pen: ImageDraw.ImageDraw, state: State) -> None:
        scenario = state.scenario
        busy = np.maximum(state.load, state.backlog_s / scenario.slot_s)[self._index].clip(0, 1)
        for server in range(scenario.cloud is None, scenario.servers):
            tier, x, half = self._server(server)
            top, bottom = _ROW_Y[tier] - 15, _ROW_Y[tier] + 15
            pen.rectangle((x - half, top, x + half, bottom), "white", COLOURS[tier])
            pen.rectangle((x - half, bottom - 30 * busy[server], x + half, bottom), COLOURS[tier])
