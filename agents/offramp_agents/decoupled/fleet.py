"""The road's end of the vehicles' processes, which replaces any that dies or stalls."""

import os
import socket
import struct
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from multiprocessing.connection import Connection

from offramp.state import Array
from offramp_agents.protocol import AgentError
from offramp_agents.remote.transport import MAX_MESSAGE_BYTES, TOKEN_VARIABLE
from offramp_agents.remote.wire import read_arrays, write_arrays
from offramp_proto.management_pb2 import Signal

MAX_REJOINS = 3
"""For one vehicle in one round."""
_START_S = 120.0
"""For a new process's first answer: a whole fleet may be loading Python at once."""


class _Link:
    """A vehicle's process, and all that it has been told in this round."""

    def __init__(self, number: int, address: str, token: str, patience_s: float) -> None:
        self._number, self._address, self._token = number, address, token
        self._patience_s = patience_s
        self._told: list[bytes] = []
        self._rejoins_left = MAX_REJOINS
        self.rejoins = 0
        self._start()

    def _start(self) -> None:
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        ours, theirs = socket.socketpair()
        whole, part = divmod(self._patience_s, 1)
        for option in (socket.SO_SNDTIMEO, socket.SO_RCVTIMEO):
            ours.setsockopt(
                socket.SOL_SOCKET, option, struct.pack("ll", int(whole), int(part * 1e6))
            )
        module = f"{__package__}.vehicle"
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", module, str(self._number), self._address],
                stdin=theirs.fileno(),
                stdout=self._log,
                stderr=self._log,
                env=os.environ | {TOKEN_VARIABLE: self._token, "OPENBLAS_NUM_THREADS": "1"},
                start_new_session=True,  # Ctrl-C is for the road alone.
            )
        self._road = Connection(ours.detach())
        self._answered = False

    @property
    def closed(self) -> bool:
        return self._road.closed

    def stop(self) -> str:
        """Gives the end of the process's output."""
        self.process.kill()
        self.process.wait()
        self._road.close()
        with self._log as log:
            log.seek(0)
            return log.read()[-1000:].decode(errors="replace").strip()

    def tell(self, signal: Signal) -> None:
        if signal.kind == Signal.START:
            self._told, self._rejoins_left = [], MAX_REJOINS
        self._told.append(signal.SerializeToString())
        try:
            self._road.send_bytes(self._told[-1])
        except OSError:
            self.process.kill()  # `hear` will find it gone.

    def _receive(self) -> bytes:
        if not self._answered and not self._road.poll(_START_S):
            raise TimeoutError
        self._answered = True
        return self._road.recv_bytes(MAX_MESSAGE_BYTES)

    def hear(self) -> Signal:
        """A replacement is told the round so far. It draws with the same luck, so it catches up."""
        with suppress(OSError, EOFError):
            return Signal.FromString(self._receive())
        while self._rejoins_left:
            self._rejoins_left -= 1
            self.rejoins += 1
            self.stop()
            self._start()
            with suppress(OSError, EOFError):
                for message in self._told:
                    self._road.send_bytes(message)
                    answer = self._receive()
                return Signal.FromString(answer)
        raise AgentError(
            f"Vehicle {self._number} died, or gave no answer in {self._patience_s:g} s, "
            f"{MAX_REJOINS + 1} times in one round. The end of its output:\n{self.stop()}"
        )


class Fleet:
    def __init__(self, vehicles: int, address: str, token: str, patience_s: float) -> None:
        self.links: list[_Link] = []
        try:
            for number in range(vehicles):
                self.links.append(_Link(number, address, token, patience_s))
        except BaseException:
            self.close()
            raise

    def ask(self, kind: Signal.Kind, own: Mapping[str, Array]) -> list[dict[str, Array]]:
        """Tells each vehicle its own part of the arrays [vehicles, ...], and gives the answers."""
        for number, link in enumerate(self.links):
            signal = Signal(kind=kind)
            write_arrays(signal.arrays, {name: array[number] for name, array in own.items()})
            link.tell(signal)
        return [read_arrays(link.hear().arrays) for link in self.links]

    def close(self) -> None:
        for link in self.links:
            if not link.closed:
                link.stop()
