"""An agent that is served elsewhere. It sends only the arrays that the agent has asked for."""

import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import grpc
from pydantic import Field

from offramp import Interface
from offramp.actions import Placement
from offramp.envs.vector import Info
from offramp.problem import Problem, ProblemKind
from offramp.settings import Settings
from offramp.state import Array
from offramp_agents.protocol import AgentError
from offramp_agents.remote.transport import TOKEN_VARIABLE, channel_to, credentials
from offramp_agents.remote.wire import read_array, read_arrays, write_array
from offramp_java.owned import only_in_this_process
from offramp_proto import policy_pb2 as messages
from offramp_proto.policy_pb2_grpc import PolicyStub

OPEN_S = 60.0
_CLOSE_S = 2.0
_FIELDS: Mapping[ProblemKind, str] = {"scenario": "json", "application": "application_json"}
"""Where an `OpenRequest` carries each kind of problem."""


class RemoteConfig(Settings):
    timeout_s: float = Field(30, gt=0, le=600)
    """The deadline of each call for a decision."""
    send_all: bool = False
    """For an agent that keeps a state and first reads from it in a later step."""


class RemoteAgent:
    def __init__(
        self,
        address: str,
        problem: Problem,
        config: RemoteConfig,
        token: str | None = None,
        wait: bool = False,
    ) -> None:
        """With `wait`, a service that does not listen yet is waited for."""
        self._timeout_s = config.timeout_s
        self._metadata = credentials(token)
        self._channel = channel_to(address)
        self._stub = PolicyStub(self._channel)
        blocks = problem.info_arrays()
        self._on_offer = {f"{block}.{name}" for block, names in blocks.items() for name in names}
        self._wanted = set(self._on_offer if config.send_all else ())
        request = messages.OpenRequest()
        setattr(request, _FIELDS[problem.kind], problem.model_dump_json())
        try:
            reply = self._call(self._stub.Open, request, OPEN_S, wait)
        except BaseException:
            self._channel.close()
            raise
        self._session = reply.session
        self.close = only_in_this_process(self._close)
        self.interface = Interface(
            **{field.name: value for field, value in reply.interface.ListFields()}
        )

    def _call(self, method: Any, request: Any, timeout_s: float, wait: bool = False) -> Any:
        try:
            return method(request, timeout_s, self._metadata, wait_for_ready=wait)
        except grpc.RpcError as error:
            if error.code() == grpc.StatusCode.DEADLINE_EXCEEDED:
                raise AgentError(f"no answer in {timeout_s:g} s") from None
            raise AgentError(f"{error.code().name}: {error.details()}") from None

    def _request(self, info: Info, names: set[str]) -> messages.ActRequest:
        request = messages.ActRequest(session=self._session, stepped="outcomes" in info)
        for name in names:
            block, _, column = name.partition(".")
            if block in info:
                write_array(request.arrays[name], getattr(info[block], column))
        return request

    def act(self, obs: Array, info: Info) -> Array | dict[str, Array] | Placement:
        request = self._request(info, self._wanted)
        write_array(request.arrays["obs"], obs)
        for name in ("active", "action_mask"):
            if info[name] is not None:
                write_array(request.arrays[name], info[name])
        while (reply := self._call(self._stub.Act, request, self._timeout_s)).HasField("needs"):
            needs = set(reply.needs.arrays)
            if not needs or not needs <= self._on_offer - self._wanted:
                raise AgentError(f"it asks for unknown arrays, or twice: {sorted(needs)!r:.200}")
            self._wanted |= needs
            request = self._request(info, needs)
            request.supplement = True
        if reply.HasField("placement"):
            sent = reply.placement
            controls = read_arrays(sent.controls)
            return Placement(read_array(sent.server), read_array(sent.share), controls)
        if reply.HasField("named_actions"):
            return read_arrays(reply.named_actions.arrays)
        return read_array(reply.actions)

    def _close(self) -> None:
        if self._session is not None:
            with suppress(AgentError):
                self._call(self._stub.Close, messages.CloseRequest(session=self._session), _CLOSE_S)
            self._channel.close()
            self._session = None


def connect(address: str, problem: Problem, settings: Mapping[str, Any]) -> RemoteAgent:
    config = RemoteConfig.parse(settings, "settings")
    return RemoteAgent(address, problem, config, os.environ.get(TOKEN_VARIABLE))
