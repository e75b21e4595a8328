"""A served agent. It acts on a thread of its own, and waits there for any array that it reads."""

import threading
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, replace
from queue import Empty, SimpleQueue
from typing import Any, cast

from offramp import Interface, OfframpError, SettingError, State
from offramp.actions import Placement
from offramp.envs.vector import Info
from offramp.problem import Problem, Wired
from offramp.rewards import Credit
from offramp.state import Array
from offramp_agents.protocol import Agent, close
from offramp_agents.remote.wire import WireError, read_arrays, write_array, write_arrays
from offramp_agents.specs.guard import blaming
from offramp_agents.specs.registry import AgentSpec
from offramp_proto import policy_pb2 as messages

LONGEST_CALL_S = 600.0
_CLOSE_S = 1.0


class _Decision:
    """The arrays of one step. Reading one that was not sent asks the client for it."""

    def __init__(self, request: messages.ActRequest) -> None:
        self.stepped = request.stepped
        self.made = False
        self.arrays = read_arrays(request.arrays)
        self.replies: SimpleQueue[messages.ActReply | OfframpError] = SimpleQueue()
        self.supplements: SimpleQueue[dict[str, Array]] = SimpleQueue()

    def get(self, name: str) -> Array:
        if name not in self.arrays:
            if self.made:
                raise WireError(f"{name} of an earlier step was not sent; set send_all=true")
            self.replies.put(messages.ActReply(needs=messages.Needs(arrays=[name])))
            try:
                self.arrays |= self.supplements.get(timeout=LONGEST_CALL_S)
                return self.arrays[name]
            except Empty, KeyError:
                raise WireError(f"the client did not send {name}") from None
        return self.arrays[name]


class _Lazy(Mapping[str, Any]):
    def __init__(self, names: list[str], read: Callable[[str], Any]) -> None:
        self._names, self._read = names, read

    def __getitem__(self, name: str) -> Any:
        if name not in self._names:
            raise KeyError(name)
        return self._read(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


class Session:
    def __init__(self, spec: AgentSpec, problem: Problem) -> None:
        self._name, self._problem = spec.text, problem
        self._offer = problem.info_arrays()
        self._agent: Agent = spec.make(problem)
        if problem.decides_for(self._agent):
            raise SettingError(
                f"Agent {spec.text}: on an application, only your own agents can be served"
            )
        self._wiring: Wired | None = None
        """Where the agent observes and places on this side, because functions cannot travel."""
        self.interface = self._named()
        self._decision: _Decision | None = None
        self._decisions: SimpleQueue[_Decision | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def _named(self) -> Interface:
        """The agent's interface for the client, with no function in it."""
        own = self._problem.completed(self._agent.interface)
        if any(map(callable, (own.observation, own.actions, own.selector))):
            self._wiring = self._problem.wiring(own)
            own = replace(own, observation="none", actions="server", selector="default")
            own = replace(own, controls=(), flat=False)
        if not isinstance(own.reward, str | None):
            del self._offer["credit"]
            own = replace(own, reward="completion")
        return own

    def described(self) -> messages.Interface:
        return messages.Interface(**asdict(self.interface))

    def act(self, request: messages.ActRequest, timeout_s: float) -> messages.ActReply:
        if not request.supplement:
            self._start(_Decision(request))
        elif self._decision is not None:
            self._decision.supplements.put(read_arrays(request.arrays))
        if (decision := self._decision) is None:
            raise WireError("no decision waits for a supplement")
        try:
            reply = decision.replies.get(timeout=min(timeout_s, LONGEST_CALL_S))
        except Empty:
            raise TimeoutError from None
        if isinstance(reply, OfframpError) or not reply.HasField("needs"):
            self._decision = None
        if isinstance(reply, OfframpError):
            raise reply
        return reply

    def close(self) -> None:
        self._start(None)
        self._thread.join(_CLOSE_S)

    def _start(self, decision: _Decision | None) -> None:
        if self._decision is not None:
            self._decision.supplements.put({})  # Ends a wait that the client has given up.
        self._decision = decision
        self._decisions.put(decision)

    def _work(self) -> None:
        while (decision := self._decisions.get()) is not None:
            if decision is not self._decision:
                continue
            try:
                decision.replies.put(self._decide(decision))
            except OfframpError as error:
                decision.replies.put(error)
            except Exception as error:
                decision.replies.put(WireError(f"{type(error).__name__}: {error}"))
            decision.made = True
        close(self._agent)

    def _info(self, decision: _Decision) -> Info:
        def block(key: str) -> _Lazy:
            return _Lazy(self._offer[key], lambda name: decision.get(f"{key}.{name}"))

        def mask() -> Array | None:
            if self._wiring is not None:
                return self._wiring.scheme.mask(cast(State, state))
            return (
                decision.arrays["action_mask"].copy() if "action_mask" in decision.arrays else None
            )

        state = self._problem.info_block("state", block("state"))
        if "active" in decision.arrays:
            decision.arrays.setdefault("state.active", decision.arrays["active"])
        entries: dict[str, Callable[[], Any]] = {
            "state": lambda: state,
            "active": lambda: decision.get("state.active"),
            "action_mask": mask,
        }
        if decision.stepped:
            entries["outcomes"] = lambda: self._problem.info_block("outcomes", block("outcomes"))
            if "credit" in self._offer:
                entries["credit"] = lambda: Credit(**block("credit"))
        return cast(Info, _Lazy(list(entries), lambda name: entries[name]()))

    def _decide(self, decision: _Decision) -> messages.ActReply:
        info, wiring = self._info(decision), self._wiring
        with blaming(self._name):
            obs = wiring.observe(info["state"]) if wiring else decision.get("obs").copy()
        actions = self._agent.act(obs, info)
        reply = messages.ActReply()
        with blaming(self._name):
            if wiring and not isinstance(actions, Placement):
                actions = wiring.scheme.place(info["state"], actions)
            if isinstance(actions, Placement):
                write_array(reply.placement.server, actions.server)
                write_array(reply.placement.share, actions.share)
                write_arrays(reply.placement.controls, actions.controls)
            elif isinstance(actions, Mapping):
                write_arrays(reply.named_actions.arrays, actions)
            else:
                write_array(reply.actions, actions)
        return reply
