"""Paths with * or ?, which stand for all the files that match."""

import glob
from collections.abc import Mapping
from pathlib import Path


def matching(path: Path) -> list[Path]:
    """The files of a pattern, without hidden ones. Any other path stands for itself."""
    if not {"*", "?"} & set(str(path)) or path.is_file():
        return [path]
    found = map(Path, glob.glob(str(path).replace("[", "[[]")))
    return sorted(one for one in found if one.is_file())


def moved(path: Path, mapping: Mapping[Path, Path]) -> Path:
    """The new path of a file, or of a pattern whose files all went under one other root."""
    if path in mapping or not (files := matching(path)) or files[0] not in mapping:
        return mapping.get(path, path)
    root = Path(*mapping[files[0]].parts[: 1 - len(files[0].parts)])
    alike = all(mapping.get(one) == root / one.relative_to(one.anchor) for one in files)
    return root / path.relative_to(path.anchor) if alike else path
