"""Draws one simulation: the road, each server's load, and where the latest slot's tasks went."""

from collections import Counter

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from offramp.envs.vector import VectorEnv
from offramp.render.road_views import MARGIN, WIDTH, MapView, StripView
from offramp.state import CLOUD, NOBODY, Outcomes, State, Status, Tier

COLOURS = {"cloud": "#0072b2", "edge": "#009e73", "vehicle": "#e69f00", "local": "#cc79a7"}
_INK, _UNSENT = "#222222", "#d55e00"


class Picture:
    """Call `record` after each step."""

    def __init__(self, env: VectorEnv, index: int = 0) -> None:
        self._env, self._index = env, index
        self._font = ImageFont.load_default(14)
        trace = env.batch.trace
        self._view = MapView(env.scenario, trace) if trace else StripView(env.scenario)
        self._ground = Image.new("RGB", (WIDTH, self._view.height), "white")
        self._view.draw_ground(ImageDraw.Draw(self._ground))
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
            roadside = before.server_tier[index, server] != Tier.VEHICLE
            if server < CLOUD or (roadside and before.rsu[index, row] == NOBODY):
                server = NOBODY
            self._parts.append((int(before.vehicle[index, row]), server, share, local))
        self._ended.update((outcomes.status[outcomes.env == index] == Status.COMPLETED).tolist())

    def _locate(self, state: State) -> dict[int, tuple[float, float]]:
        seen = self._index, state.on_road[self._index]
        x, y = self._view.pixels(state.x_m[seen], state.y_m[seen])
        places = zip(x.tolist(), y.tolist(), strict=True)
        return dict(zip(state.vehicle[seen].tolist(), places, strict=True))

    def _colour(self, state: State, server: int) -> str:
        return COLOURS[Tier(state.server_tier[self._index, server]).name.lower()]

    def draw(self, state: State) -> Image.Image:
        image = self._ground.copy()
        pen = ImageDraw.Draw(image)
        self._draw_tasks(pen, state)
        self._draw_servers(pen, state)
        status = (
            f"{state.time_s[self._index]:.1f} s    {self._ended[True]:,} completed    "
            f"{self._ended[False]:,} failed"
        )
        pen.text((MARGIN, 16), status, _INK, self._font)
        for place, (name, colour) in enumerate((COLOURS | {"not sent": _UNSENT}).items()):
            pen.text((WIDTH - MARGIN - 330 + 70 * place, 16), name, colour, self._font)
        pen.text((MARGIN, image.height - 30), self._view.note, _INK, self._font)
        return image

    def _draw_tasks(self, pen: ImageDraw.ImageDraw, state: State) -> None:
        places = self._places or self._locate(state)
        for vehicle, server, share, local in self._parts:
            x, y = places[vehicle]
            if local or server == NOBODY:
                pen.ellipse((x - 9, y - 9, x + 9, y + 9), COLOURS["local"] if local else _UNSENT)
            elif state.server_present[self._index, server]:
                box = self._view.box(server, state, self._index)
                pen.line((x, y, box.x, box.y), self._colour(state, server), 1 + round(share))
        wide, high = self._view.vehicle_half
        for x, y in places.values():
            pen.rectangle((x - wide, y - high, x + wide, y + high), _INK)

    def _draw_servers(self, pen: ImageDraw.ImageDraw, state: State) -> None:
        index = self._index
        busy = state.load[index]
        for server in np.flatnonzero(state.server_present[index]).tolist():
            x, y, wide, high = self._view.box(server, state, index)
            bottom, colour = y + high, self._colour(state, server)
            pen.rectangle((x - wide, y - high, x + wide, bottom), "white", colour)
            pen.rectangle((x - wide, bottom - 2 * high * busy[server], x + wide, bottom), colour)
