"""Python's end of a batch of Java simulations: the mapped file and the calls that step it."""

import mmap
import weakref
from collections.abc import Mapping, Sequence
from contextlib import suppress
from enum import IntEnum
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from offramp.errors import SettingError, SimulatorError
from offramp.runtime import doorbell
from offramp.runtime.doorbell import UNANSWERED, Doorbell, Word
from offramp.runtime.hosts import Host
from offramp.runtime.jvm import Jvm
from offramp.runtime.snapshots import Heads, Snapshots
from offramp.state import Block, Listing, describe, file_dtype
from offramp_java.compiler import join_paths
from offramp_java.owned import TemporaryFolder

MAX_FILE_BYTES = 2**30
_ESCAPES = {ord(sign): f"\\u{ord(sign):04x}" for sign in "\\\n\r\t\f =:"}


class Command(IntEnum):
    """What a request asks for, as in `MappedBatch.java`."""

    RESET = 0
    STEP = 1
    RANKED_STEP = 2


def _properties(values: Mapping[Any, Any], prefix: str = "") -> str:
    """The lines that Java's `Settings` reads. A section's own line gives its length."""
    lines = []
    for name, value in values.items():
        key = prefix + str(name).translate(_ESCAPES)
        if isinstance(value, Mapping):
            lines += [f"{key}={len(value)}", _properties(value, f"{key}.")]
        elif isinstance(value, tuple):
            lines.append(f"{key}={','.join(map(str, value))}")
        elif value is not None:
            lines.append(f"{key}={str(value).translate(_ESCAPES)}")
    return "\n".join(lines)


def _close(jvm: Jvm, java: Any) -> None:
    with jvm, suppress(SimulatorError):
        if jvm.alive:
            jvm.call(java.close)
            jvm.call(jvm.gateway.detach, java)


class MappedBatch:
    """An object of a class in `offramp.gateway`, and its arrays.

    With `spare_core`, the JVM may take a core that is free to watch for steps: see `doorbell`.
    """

    def __init__(
        self,
        java_class: str,
        settings: Mapping[str, Any],
        blocks: Mapping[str, type[Block]],
        sizes: Mapping[str, int],
        host: Host,
        class_path: Sequence[Path],
        timeout_s: float,
        spare_core: bool,
    ) -> None:
        blocks, sizes = {**blocks, "doorbell": Doorbell}, {**sizes, "words": len(Word)}
        patience_ns = doorbell.PATIENCE_NS if spare_core else 0
        envs = sizes["envs"]
        fixed, with_one = (
            file_dtype({**sizes, "envs": n, "outcomes": n * sizes["outcomes"] // envs}, blocks)
            for n in (0, 1)
        )
        if fixed.itemsize + (with_one.itemsize - fixed.itemsize) * envs > MAX_FILE_BYTES:
            raise SettingError(f"{envs:,} such simulations need over 1 GiB of arrays; use fewer.")
        dtype = file_dtype(sizes, blocks)
        layout = describe(dtype) | {"sizes": sizes}
        lines = _properties({**settings, "layout": layout, "patience_ns": patience_ns})
        self.jvm = Jvm.lease(host, timeout_s)
        try:
            # The file loses its name as soon as both sides have mapped it.
            with TemporaryFolder() as folder, open(folder / "arrays", "w+b") as file:
                file.write(bytes(dtype.itemsize))
                file.flush()
                memory = np.frombuffer(mmap.mmap(file.fileno(), 0), np.uint8)
                self._java = self.jvm.call(
                    self._open, java_class, lines, file.name, join_paths(class_path)
                )
        except BaseException:
            self.jvm.release()
            raise
        self.close = weakref.finalize(self, _close, self.jvm, self._java)
        self._blocks = memory.view(dtype).reshape(())
        self._room = sizes["outcomes"]
        self._snapshots = Snapshots(self._blocks["state"])
        self._requests = count(len(Command), len(Command))
        self.doorbell = Doorbell(self._blocks["doorbell"], patience_ns)

    def _open(self, java_class: str, *arguments: str) -> Any:
        return getattr(self.jvm.gateway.jvm.offramp.gateway, java_class)(*arguments)

    def _call(self, method: str, *arguments: Any) -> Any:
        if not self.close.alive:
            raise SimulatorError("The environment is closed.")
        return self.jvm.call(getattr(self._java, method), *arguments)

    def _request(self, command: Command) -> int:
        """Has Java run the command once, and gives the number of tasks that ended.

        Whatever goes wrong with the doorbell ends in the call, which reports it.
        """
        request, result = next(self._requests) + command, UNANSWERED
        if self.doorbell.watched and self.jvm.ours:
            result = self.doorbell.ring(request)
        return self._call("serve", request) if result == UNANSWERED else result

    def _drained[Listed: Listing](self, outcomes: Heads[Listed], waiting: int) -> Listed:
        """All of the `waiting` outcomes, of which the file holds a page at a time."""
        if waiting <= self._room:
            return outcomes.take(waiting)
        return outcomes.take_pages(waiting, lambda: self._call("drain"))

    def logged_totals(self, env: int) -> dict[str, float]:
        """`SimLogger`'s own sums for the last finished episode; empty on the built-in host."""
        return dict(self._call("loggedTotals", env) or {})
