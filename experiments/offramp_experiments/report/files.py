"""The files that the report wrote, so that it removes its outdated ones and no others."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from offramp.runtime.storage import PARTIAL, write_whole, writing
from offramp_experiments.analysis.results import PAGE
from offramp_experiments.report.styles import STYLES, Style

_LIST = ".report-files"
_SUBFOLDERS = "|".join(re.escape(style.subfolder) for style in STYLES.values())
_OURS = rf"(?:figures|tables)/(?:{_SUBFOLDERS})\d[A-Za-z0-9.-]*\.(?:pdf|tex)"
"""Nothing else is ever removed, whatever the list says."""


class ReportFiles:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._before = set(self._listed())

    def _listed(self) -> list[str]:
        """A report from before there was a list names its files in its links."""
        for name, pattern in ((_LIST, rf"(?m)^({_OURS})$"), (PAGE, rf'<a href="({_OURS})">')):
            if (file := self._folder / name).is_file():
                return re.findall(pattern, file.read_text("utf-8", "replace"))
        return []

    def has(self, style: Style) -> bool:
        """Whether files of an earlier report in this style are still there."""
        homes = {f"{kind}/{style.subfolder}".rstrip("/") for kind in ("figures", "tables")}
        own = (name for name in self._before if name.rpartition("/")[0] in homes)
        return any((self._folder / name).is_file() for name in own)

    def _list(self, names: Iterable[str]) -> None:
        self._write(_LIST, "".join(f"{name}\n" for name in sorted(names)).encode())

    def _write(self, name: str, content: bytes) -> None:
        """A file that would not change keeps its date, so that `make` and `latexmk` rest."""
        with writing(file := self._folder / name):
            if not file.is_file() or file.read_bytes() != content:
                file.parent.mkdir(parents=True, exist_ok=True)
                write_whole(file, content)

    def replace(self, files: Mapping[str, bytes], page: str) -> None:
        """Wherever this stops, every file of ours is whole and on the list."""
        self._list(self._before | files.keys())
        with writing(self._folder):
            for name in self._before - files.keys():
                (self._folder / name).unlink(missing_ok=True)
            for home in {(self._folder / name).parent for name in self._before}:
                for left in home.glob(f".{'[0-9a-f]' * 16}{PARTIAL}"):
                    left.unlink(missing_ok=True)
        for name, content in (*files.items(), (PAGE, page.encode())):
            self._write(name, content)
        self._list(files)
