"""The user's files that agents need, and where each will be on another machine."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path


def files_in(path: Path) -> list[Path]:
    """The file itself, or all files of the folder."""
    return sorted(one for one in (path, *path.rglob("*")) if one.is_file())


@dataclass
class UserFiles:
    root: Path = Path("/")
    """Where copies of the `files` are kept, each under its whole path."""
    files: set[Path] = field(default_factory=set)
    settings: set[Path] = field(default_factory=set)
    """Those of `files` that a plug-in's settings name. It may write to them."""
    installed: dict[str, Path] = field(default_factory=dict)
    """The sources of installed agents, which stay where they are, by their names in the package."""

    def moved(self, path: Path) -> Path:
        return self.root / path.relative_to(path.anchor)

    def place(self, path: Path, only: Iterable[Path] | None = None) -> Path:
        """Notes all files at `path`, or `only` these, and gives its place under `root`."""
        path = path.resolve()
        self.files.update(files_in(path) if only is None else only)
        return self.moved(path)
