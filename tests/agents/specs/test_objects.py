"""The digest of an agent that is a Python object follows its code and data, and nothing else."""

import os
import pickle
import subprocess
import sys
import threading
from types import ModuleType

import pytest

from offramp import SettingError
from offramp_agents.specs.objects import UserObject

SOURCE = """
import functools, math
from dataclasses import dataclass
from enum import Enum, IntEnum
from types import MappingProxyType
from pydantic import Field
import numba, numpy as np, torch
from offramp import Interface
from offramp.settings import Settings

RATE, UNUSED = 0.5, 7
TABLE = np.array([1.5, 2.5])
WEIGHTS = torch.tensor([3.5], requires_grad=True)
NAMES = {"north", "south", "east"}

class Mode(Enum):
    FAST = 11

@dataclass
class Knobs:
    depth: int = 12

@numba.njit
def compiled(x):
    return x + 13

@functools.cache
def cached():
    return 14

class Level(IntEnum):
    LOW = 0

    def doubled(self):
        return 22

def weighted(x, weight):
    return weight * x

weighted.offset = 23
WRAPPED = functools.update_wrapper(functools.partial(weighted, weight=24), weighted)
ODD = MappingProxyType({"a": 25}), {"b": 26}.values(), Level.LOW, torch.tensor([27j])
ODD += torch.eye(2).mul(28).to_sparse(), torch.nn.UninitializedParameter()

def scaled(factor):
    return lambda x: factor * x

class Base(torch.nn.Module):
    @staticmethod
    def still():
        return 15

class Agent(Base):
    class Config(Settings):
        width: int = 16
        sizes: list = Field(default_factory=lambda: [29])

    interface = Interface(selector="ss")
    double = scaled(17)

    @property
    def size(self):
        return 18

    @torch.no_grad()
    def act(self, obs, info, gain=19):
        super().still()
        used = [RATE * one for one in TABLE], WEIGHTS, NAMES, Mode.FAST, Knobs(), Agent
        used += WRAPPED, ODD
        return compiled(math.sin(21 + 20)), cached(), used, obs in {"x", "y", "z"}
"""


def made(source):
    space = {"__name__": "__main__"}
    exec(source, space)
    return UserObject.of(space["Agent"])


def test_another_process_finds_the_same_digest_at_other_lines():
    script = f"\n\n# A comment.\n{SOURCE}\nfrom {UserObject.__module__} import UserObject\n"
    script += "compiled(1), cached(), Agent.Config(), Agent()\nprint(UserObject.of(Agent).digest)"
    variables = os.environ | {"PYTHONHASHSEED": "1"}
    done = subprocess.run([sys.executable, "-c", script], env=variables, capture_output=True)
    assert done.stdout.decode().strip() == made(SOURCE).digest, done.stderr


@pytest.mark.parametrize(
    ("old", "new"),
    [
        *((text, text + "1") for text in ("0.5", "2.5", "3.5", *map(str, range(11, 30)))),
        ("south", "west"),
        ('"ss"', '"default"'),
        ("math.sin", "math.cos"),
        ("RATE * one", "RATE + one"),
        ('"z"', '"w"'),
    ],
)
def test_any_change_to_what_it_uses_changes_the_digest(old, new):
    assert made(SOURCE.replace(old, new)).digest != made(SOURCE).digest


def test_what_it_does_not_use_changes_nothing_and_what_changed_is_named():
    parts = made(SOURCE).parts
    assert made(SOURCE.replace("0.5, 7", "0.5, 8")).parts == parts
    other = made(SOURCE.replace("0.5", "0.6")).parts
    assert [name for name in parts if other[name] != parts[name]] == ["RATE"]


def test_a_users_module_is_digested_and_sent_as_it_is_in_memory(tmp_path, monkeypatch):
    module = ModuleType("my_helpers")
    module.__file__, module.TIER = str(tmp_path / "my_helpers.py"), 0
    monkeypatch.setitem(sys.modules, module.__name__, module)
    first = UserObject.of(act := lambda obs, info: vars(module)["TIER"])
    module.TIER = 1
    second = UserObject.of(act)
    sent = pickle.dumps(second)
    monkeypatch.delitem(sys.modules, module.__name__)
    assert first != second == pickle.loads(sent)
    assert pickle.loads(sent).value(None, None) == 1


def test_what_cannot_be_sent_is_named():
    lock = threading.Lock()
    with pytest.raises(SettingError, match=r"cannot be sent.*jobs=1"):
        pickle.dumps(UserObject.of(lambda obs, info: lock))


def test_each_use_starts_from_the_state_that_was_digested_and_the_original_is_left_alone():
    space = {"__name__": "__main__"}
    exec("SEEN = []\nclass Agent:\n def act(self): SEEN.append(1); return len(SEEN)", space)
    own = UserObject.of(space["Agent"])
    assert [own.fresh()().act() for _ in range(2)] == [1, 1]
    assert (space["Agent"]().act(), space["SEEN"]) == (1, [1])
