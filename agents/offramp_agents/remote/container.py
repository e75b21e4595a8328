"""An agent in a container that has no network, and is reached through a Unix socket."""

import io
import json
import tarfile
import threading
import time
import weakref
from collections import deque
from collections.abc import Mapping
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any

import docker
from docker.errors import APIError, DockerException, ImageNotFound, NotFound

from offramp import SettingError
from offramp.envs.vector import Info
from offramp.problem import Problem, ProblemKind
from offramp.state import Array
from offramp_agents.protocol import AgentError
from offramp_agents.remote.client import OPEN_S, RemoteAgent, RemoteConfig
from offramp_agents.specs.recipes import recipes_for
from offramp_java.owned import TemporaryFolder, only_in_this_process

LABEL = "offramp.agent"
_SOCKET = Path("/run/offramp/policy.sock")
_COPIES = "/agent"


class _Copies:
    """The user's files that the agent names, as an archive for the container."""

    def __init__(self, beside: Path) -> None:
        self._beside = beside
        self._paths: dict[str, Path] = {}

    def inside(self, name: str) -> str:
        """The name in the container. One that is no file of the user's stays as it is."""
        file, colon, member = name.rpartition(":") if ".py:" in name else (name, "", "")
        path = self._beside / Path(file).expanduser()
        if not path.exists():
            return name
        copy = f"{_COPIES}/{len(self._paths)}/{path.resolve().name}"
        self._paths[copy] = path
        return copy + colon + member

    def archive(self) -> bytes:
        def readable(entry: tarfile.TarInfo) -> tarfile.TarInfo:
            entry.mode, entry.uid, entry.gid, entry.uname, entry.gname = 0o755, 0, 0, "", ""
            return entry

        data = io.BytesIO()
        with tarfile.open(fileobj=data, mode="w", dereference=True) as archive:
            for copy, path in self._paths.items():
                archive.add(path, copy, filter=readable)
        return data.getvalue()


def _command(settings: dict[str, Any], copies: _Copies, kind: ProblemKind) -> list[str] | None:
    """None leaves the image its own command."""
    if "agent" not in settings:
        if settings:
            raise SettingError(f"{', '.join(settings)}: settings for the agent need agent=NAME")
        return None
    name = str(settings.pop("agent"))
    if name not in recipes_for(kind):
        name = copies.inside(name)
    if "checkpoint" in settings:
        settings["checkpoint"] = copies.inside(str(settings["checkpoint"]))
    fields = (f"{key}={json.dumps(value, default=str)}" for key, value in settings.items())
    return ["serve", ",".join([name, *fields])]


def _remove(container: Any) -> None:
    with suppress(NotFound):
        try:
            container.remove(force=True, v=True)
        except APIError as error:
            if error.status_code != 409:
                raise
            container.wait(condition="removed", timeout=OPEN_S)  # The engine is already at it.


class ContainerAgent:
    """The container goes at `close` and at exit. If this process is killed, its stdin closes."""

    def __init__(
        self, image: str, problem: Problem, settings: Mapping[str, Any], beside: Path
    ) -> None:
        own = {key: settings[key] for key in settings.keys() & RemoteConfig.model_fields}
        config = RemoteConfig.parse(own, "settings")
        copies = _Copies(beside)
        others = {key: settings[key] for key in settings if key not in own}
        command = _command(others, copies, problem.kind)
        self._output: deque[bytes] = deque(maxlen=50)
        with ExitStack() as opened:
            try:
                socket = self._start(image, command, copies, opened)
            except ImageNotFound:
                raise SettingError(
                    f"Docker has no image {image!r}; build or pull it first"
                ) from None
            except DockerException as error:
                raise AgentError(f"Docker is not running, or refused: {error}") from None
            self._await(socket)
            self._remote = RemoteAgent(f"unix:{socket}", problem, config, wait=True)
            opened.callback(self._remote.close)
            self.interface = self._remote.interface
            self.close = weakref.finalize(self, only_in_this_process(opened.pop_all().close))

    def _start(
        self, image: str, command: list[str] | None, copies: _Copies, opened: ExitStack
    ) -> Path:
        engine = opened.enter_context(closing(docker.from_env()))
        # Any user in the container may write to the inner folder; the outer one keeps others out.
        shared = opened.enter_context(TemporaryFolder()) / "socket"
        shared.mkdir()
        shared.chmod(0o777)
        container: Any = engine.containers.create(
            image,
            command,
            environment={"OFFRAMP_LISTEN": f"unix:{_SOCKET}", "OFFRAMP_STOP_WITH_STDIN": "1"},
            volumes={str(shared): {"bind": str(_SOCKET.parent), "mode": "rw,z"}},
            labels={LABEL: image},
            network_mode="none",
            cap_drop=["ALL"],
            security_opt=["no-new-privileges"],
            stdin_open=True,
            auto_remove=True,
        )
        opened.callback(_remove, container)
        self.container_id: str = container.id
        container.put_archive("/", copies.archive())
        opened.enter_context(closing(container.attach_socket(params={"stdin": 1, "stream": 1})))
        output = container.attach(stream=True)
        self._reader = threading.Thread(target=self._output.extend, args=(output,), daemon=True)
        self._reader.start()
        container.start()
        return shared / _SOCKET.name

    def _await(self, socket: Path) -> None:
        give_up = time.monotonic() + OPEN_S
        while not socket.exists():
            self._reader.join(0.02)
            if not self._reader.is_alive() or time.monotonic() > give_up:
                what = f"did not listen in {OPEN_S:g} s" if self._reader.is_alive() else "ended"
                end = b"".join(self._output.copy()).decode(errors="replace")[-2000:].strip()
                raise AgentError(
                    f"the container {what}; it must serve on $OFFRAMP_LISTEN, as offramp's image "
                    f"does when given agent=NAME. The end of its output:\n{end}"
                )

    def act(self, obs: Array, info: Info) -> Any:
        return self._remote.act(obs, info)
