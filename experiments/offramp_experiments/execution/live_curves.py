"""Writes learning curves for TensorBoard while they grow."""

import shutil
import time
from collections.abc import Mapping
from pathlib import Path

from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.summary.writer.record_writer import RecordWriter

from offramp.runtime.storage import writing


def add_point(folder: Path, place: int, point: Mapping[str, float]) -> None:
    """Appends to a training's events. One that resumes tells its whole curve again, from 0."""
    events = [Event(wall_time=time.time(), step=round(point.get("episodes", place)))]
    for name, value in point.items():
        if name != "episodes":
            events[0].summary.value.add(tag=f"training/{name}", simple_value=value)
    with writing(folder):
        if place == 0:
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            (folder / f"events.out.tfevents.{time.time_ns()}").touch()
            events.insert(0, Event(wall_time=time.time(), file_version="brain.Event:2"))
        with max(folder.glob("events.*")).open("ab") as file:
            for event in events:
                RecordWriter(file).write(event.SerializeToString())
