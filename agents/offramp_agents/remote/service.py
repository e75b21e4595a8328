"""The `Policy` service, which hosts any agent."""

import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import grpc
from pydantic import ValidationError

from offramp import OfframpError, Scenario, SettingError, load_scenario
from offramp.attach import Application
from offramp.errors import look_up
from offramp.problem import Problem
from offramp.scenario.keys import BUNDLED
from offramp_agents.remote.session import LONGEST_CALL_S, Session
from offramp_agents.remote.transport import listening
from offramp_agents.remote.wire import WireError
from offramp_agents.specs.registry import AgentSpec
from offramp_proto import policy_pb2 as messages
from offramp_proto.policy_pb2_grpc import add_PolicyServicer_to_server

MAX_SESSIONS = 256
"""Beyond this, the session that has been idle longest is closed: its client has likely died."""


def _problem(request: messages.OpenRequest) -> Problem:
    """Never a file that the client names."""
    if request.HasField("name"):
        bundled = {file.stem: file for file in BUNDLED.glob("*.yaml")}
        return load_scenario(look_up("scenario", request.name, bundled))
    try:
        if request.HasField("application_json"):
            return Application.model_validate_json(request.application_json)
        return Scenario.model_validate_json(request.json)
    except ValidationError as error:
        first = error.errors()[0]
        raise SettingError(f"The scenario is not valid: {first['loc']} {first['msg']}") from None


@contextmanager
def _as_status(context: grpc.ServicerContext) -> Iterator[None]:
    try:
        yield
    except (SettingError, WireError) as error:
        context.abort(grpc.StatusCode.INVALID_ARGUMENT, str(error)[:1000])
    except OfframpError as error:
        context.abort(grpc.StatusCode.INTERNAL, str(error)[:1000])
    except TimeoutError:
        context.abort(grpc.StatusCode.DEADLINE_EXCEEDED, "the agent did not answer in time")


class PolicyService:
    def __init__(self, spec: AgentSpec) -> None:
        self._spec = spec
        self._sessions: dict[str, Session] = {}
        """The most recently used comes last."""
        self._lock = threading.Lock()
        self._making = threading.Lock()

    def Open(self, request: messages.OpenRequest, context: Any) -> messages.OpenReply:
        with _as_status(context), self._making:
            session = Session(self._spec, _problem(request))
        key = secrets.token_hex(16)
        with self._lock:
            self._sessions[key] = session
            surplus = list(self._sessions)[:-MAX_SESSIONS]
        self._close(surplus)
        return messages.OpenReply(session=key, interface=session.described())

    def Act(self, request: messages.ActRequest, context: Any) -> messages.ActReply:
        with self._lock:
            if request.session not in self._sessions:
                context.abort(grpc.StatusCode.NOT_FOUND, "the session is not open")
            session = self._sessions[request.session] = self._sessions.pop(request.session)
        with _as_status(context):
            left_s = context.time_remaining()
            return session.act(request, LONGEST_CALL_S if left_s is None else left_s)

    def Close(self, request: messages.CloseRequest, context: Any) -> messages.CloseReply:
        self._close([request.session])
        return messages.CloseReply()

    def close(self) -> None:
        self._close(list(self._sessions))

    def _close(self, keys: list[str]) -> None:
        for key in keys:
            with self._lock:
                session = self._sessions.pop(key, None)
            if session is not None:
                session.close()


@contextmanager
def serving(
    spec: AgentSpec, address: str = "127.0.0.1:0", token: str | None = None
) -> Iterator[str]:
    """Serves the agent meanwhile, and gives the name that reaches it: `grpc://...`."""
    spec.require_trained()
    service = PolicyService(spec)
    try:
        with listening(partial(add_PolicyServicer_to_server, service), address, token) as bound:
            yield f"grpc://{bound}"
    finally:
        service.close()
