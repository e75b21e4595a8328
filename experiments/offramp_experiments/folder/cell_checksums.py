"""Checksums of a stored cell's files, so that a damaged one never reaches the results."""

import hashlib
import json
from pathlib import Path

from offramp.errors import StorageError
from offramp_agents.learning.checkpoint import DESCRIPTION

_CHECKSUMS = "checksums.json"


def _digest(file: Path) -> str:
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()


def write_checksums(folder: Path) -> None:
    """A checkpoint's description has its own, and its paths change on the way from a cluster."""
    files = sorted(one for one in folder.rglob("*") if one.name not in (DESCRIPTION, _CHECKSUMS))
    digests = {one.relative_to(folder).as_posix(): _digest(one) for one in files if one.is_file()}
    (folder / _CHECKSUMS).write_text(json.dumps(digests))


def damaged(folder: Path, error: Exception) -> StorageError:
    return StorageError(f"{folder} is damaged; delete it to run that cell again. {error}")


def require_undamaged(folder: Path) -> None:
    try:
        for name, digest in json.loads((folder / _CHECKSUMS).read_bytes()).items():
            if _digest(folder / name) != digest:
                raise ValueError(f"{name} does not match its checksum.")
    except (OSError, ValueError) as error:
        raise damaged(folder, error) from None
