"""A JVM that serves the gateway on loopback, behind a token, and ends with this process."""

import os
import re
import secrets
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn, Self
from weakref import WeakSet

from py4j.java_gateway import GatewayClient, GatewayParameters, JavaGateway
from py4j.protocol import Py4JError, Py4JJavaError

from offramp.errors import HostError, SimulatorError
from offramp.runtime.hosts import Host
from offramp.runtime.java_failures import exit_cause, thrown
from offramp_java.compiler import join_paths
from offramp_java.jdk import Jdk

if not hasattr(os, "register_at_fork"):
    raise HostError("offramp needs a POSIX system. On Windows, use WSL or Docker.")

TIMEOUT_S = 300.0
JAVA_OPTIONS = (
    "-XX:+UseSerialGC",
    "-Xms96m",
    "-Xmn32m",
    "-XX:-UsePerfData",
    "-XX:+IgnoreUnrecognizedVMOptions",  # The next is Linux's alone.
    "-XX:+UseTransparentHugePages",
    "-XX:+ExitOnOutOfMemoryError",
    "-Djavax.xml.accessExternalDTD=",
    # The JDK's own parser, which heeds the line above. One in a build's lib/ would not.
    "-Djavax.xml.parsers.DocumentBuilderFactory="
    "com.sun.org.apache.xerces.internal.jaxp.DocumentBuilderFactoryImpl",
    "-Duser.language=en",
    "-Duser.country=US",
)


class _SendOnce(GatewayClient):  # type: ignore[misc]
    """Py4J's own client sends a call again when its connection drops, which would step twice."""

    def _create_connection(self) -> Any:
        connection = super()._create_connection()
        del connection.wr  # Py4J's finalizer: a forked child would shut its parent's socket down.
        return connection

    def send_command(self, command: str, retry: bool = False, binary: bool = False) -> str:
        connection = self._get_connection()
        try:
            response = connection.send_command(command)
        except BaseException:
            connection.close(True)
            raise
        self._give_back_connection(connection)
        return response


class _Gateway(JavaGateway):  # type: ignore[misc]
    def _create_gateway_client(self) -> GatewayClient:
        return _SendOnce(gateway_parameters=self.gateway_parameters)


class Jvm:
    """Shared by its users in a process; `lease` gets it, and it stops with the last `release`.

    The garbage collector may call `release` in any thread at any moment, even inside `lease`. So
    `release` never waits for a start, and a JVM that has lost its last user takes no new one.
    """

    def __init__(self, host: Host, timeout_s: float) -> None:
        self._timeout_s = timeout_s
        self._owner = os.getpid()
        self._users = 1
        self._counting = threading.RLock()
        class_path = join_paths(host.gateway_class_path())
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(
            [host.jdk.tool("java"), *JAVA_OPTIONS, "-cp", class_path, "offramp.gateway.Main"],
            stdin=subprocess.PIPE,
            stdout=self._log,
            stderr=self._log,
            bufsize=0,
            start_new_session=True,  # Ctrl-C is for Python alone.
        )
        assert self.process.stdin is not None
        self._lifeline = self.process.stdin
        _started.add(self)
        token = secrets.token_hex(32)
        try:
            with suppress(BrokenPipeError):
                self._lifeline.write(f"{token}\n".encode())
            self.port = self._wait_for_port()
        except BaseException:
            self._stop()
            self._log.close()
            raise
        self.gateway = _Gateway(
            gateway_parameters=GatewayParameters(
                port=self.port,
                auth_token=token,
                read_timeout=timeout_s,
                enable_memory_management=False,
            )
        )

    @classmethod
    def lease(cls, host: Host, timeout_s: float = TIMEOUT_S) -> Jvm:
        with _starting:
            jvm = _running.get((host.jdk, timeout_s))
            if jvm is not None and jvm._count(+1):
                if jvm.alive:
                    return jvm
                jvm.release()
            jvm = _running[host.jdk, timeout_s] = cls(host, timeout_s)
            return jvm

    def _count(self, change: int) -> int:
        """Changes the number of users unless that is 0, and gives the number before."""
        with self._counting:
            before = self._users
            self._users = before and before + change
        return before

    @property
    def ours(self) -> bool:
        """False in a forked child."""
        return self._owner == os.getpid()

    @property
    def alive(self) -> bool:
        return self.ours and self.process.poll() is None

    def release(self) -> None:
        if self.ours and self._count(-1) == 1:
            self._stop()
            self.gateway.close()
            self._log.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.release()

    def call(self, method: Callable[..., Any], *arguments: Any) -> Any:
        if not self.ours:
            raise SimulatorError("A forked process cannot use its parent's environment.")
        try:
            return method(*arguments)
        except Py4JJavaError as error:
            raise thrown(str(error), self._log_end()) from None
        except Py4JError as error:
            if not self._users:
                raise SimulatorError("The environment is closed.") from None
            if isinstance(getattr(error, "cause", None), TimeoutError):
                self._fail(f"The JVM hung: no answer in {self._timeout_s:g} s, so it was stopped.")
            with suppress(subprocess.TimeoutExpired):
                self._fail(f"The JVM died with exit status {self.process.wait(timeout=2)}.")
            raise SimulatorError(f"The call to the JVM failed: {error}") from None

    def _log_end(self) -> str:
        size = os.fstat(self._log.fileno()).st_size
        return os.pread(self._log.fileno(), 8000, max(0, size - 8000)).decode(errors="replace")

    def _wait_for_port(self) -> int:
        limit_s = max(self._timeout_s, 60)
        give_up = time.monotonic() + limit_s
        while not (ready := re.search(r"offramp gateway on port (\d+)\s", self._log_end())):
            if self.process.poll() is not None:
                self._fail(f"The JVM died at its start with exit status {self.process.poll()}.")
            if time.monotonic() > give_up:
                self._fail(f"The JVM did not start in {limit_s:g} s.")
            time.sleep(0.002)
        return int(ready[1])

    def _stop(self) -> None:
        self._lifeline.close()
        self.process.kill()
        self.process.wait()

    def _fail(self, what: str) -> NoReturn:
        self._stop()
        if cause := exit_cause(self._log_end(), self.process.returncode):
            raise SimulatorError(cause) from None
        end = "\n".join(self._log_end().splitlines()[-20:])
        raise SimulatorError(f"{what} The end of its log:\n{end}") from None


_running: dict[tuple[Jdk, float], Jvm] = {}
_started: WeakSet[Jvm] = WeakSet()
"""Also those that do not listen yet."""
_starting = threading.RLock()


def _disown() -> None:
    """A forked child must not keep its parent's JVMs alive, nor wait for its parent's threads."""
    global _starting
    _starting = threading.RLock()
    for jvm in _started:
        jvm._lifeline.close()
    _running.clear()


os.register_at_fork(after_in_child=_disown)
