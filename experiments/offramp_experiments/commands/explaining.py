"""Prints the story of one task of a result folder, and saves its timeline."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from matplotlib.backend_bases import FigureCanvasBase
from rich.console import Console

from offramp import SettingError
from offramp.runtime.storage import replacing, writing
from offramp_experiments.analysis.results import ResultFolder, slug
from offramp_experiments.explain.stored import explain_stored
from offramp_experiments.study.fingerprint import digest_of


def explain_one(
    console: Console,
    folder: Path,
    agent: str,
    episode: int,
    task: int,
    chosen: Mapping[str, Any],
    picture: Path | None,
) -> None:
    if picture and picture.exists():
        raise SettingError(f"{picture} already exists, and offramp overwrites nothing.")
    kind = picture.suffix.lower().removeprefix(".") if picture else "png"
    if kind not in FigureCanvasBase.get_supported_filetypes():
        raise SettingError(f"{picture} must end in .png, .pdf or .svg.")
    stored = ResultFolder(folder)
    found = explain_stored(stored, agent, episode, task, **chosen)
    console.print(found.text)
    if picture is None:
        name = f"{slug(agent)}-episode-{episode}-task-{task}-{digest_of(found.text)[:6]}.png"
        with writing(folder):
            picture = stored.subfolder("explained") / name
    figure = found.figure()
    with replacing(picture) as partial:
        figure.savefig(partial, format=kind, dpi=150)
    console.print(f"\nTimeline: {picture}")
