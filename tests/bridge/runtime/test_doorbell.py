"""Steps that are asked for through the mapped file are the same steps, and fail the same way."""

import os
import signal
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

from offramp import SimulatorError, vector_env
from offramp.attach import app_env
from offramp.runtime import doorbell
from offramp.runtime.doorbell import UNANSWERED, Doorbell
from offramp.state import State

EDGE = np.ones((1, 20), int)
USUAL, NEVER, ALWAYS = doorbell.PATIENCE_NS, 0, 1_000_000_000
"""With a second's patience, the JVM watches however busy the machine is."""


@pytest.fixture(autouse=True)
def patience(monkeypatch, jvm):
    """Sets it for the environments that are opened next."""
    if jvm.gateway.jvm.Runtime.getRuntime().availableProcessors() == 1:
        pytest.skip("with one core, the JVM never watches")
    monkeypatch.setattr(doorbell, "PATIENCE_NS", ALWAYS)
    return lambda value_ns: monkeypatch.setattr(doorbell, "PATIENCE_NS", value_ns)


@pytest.fixture
def answers(monkeypatch):
    """What each ring gave."""
    given, ring = [], Doorbell.ring

    def noted(bell, request):
        given.append(ring(bell, request))
        return given[-1]

    monkeypatch.setattr(Doorbell, "ring", noted)
    return given


def until(condition, action=lambda: None):
    give_up = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < give_up
        action()
        time.sleep(0.002)


def watched(env):
    """The environment, once the JVM watches it. The watcher may first have to end a rest."""
    env.reset(seed=0)
    until(lambda: env.batch.doorbell.watched, lambda: env.reset(seed=0))
    return env


def story(env):
    """All that 30 steps show, with priorities in every other one."""
    _, info = env.reset(seed=3)
    told = []
    for step in range(30):
        luck = info["state"].luck
        obs, reward, *_, info = env.step((luck * 3).astype(int), -luck if step % 2 else None)
        told += [obs, reward, *info["outcomes"].arrays.values()]
        told += [getattr(info["state"], column.name) for column in State.columns()]
    return [array.tobytes() for array in told]


def opened(pace="slot"):
    return vector_env(num_envs=2, pace=pace, jobs=True, vehicles=4, slots=6)


def by_calls(patience, pace="slot"):
    patience(NEVER)
    with opened(pace) as env:
        told = story(env)
    patience(ALWAYS)
    return told


@pytest.mark.parametrize("pace", ["slot", "task"])
def test_both_ways_give_the_same_steps(patience, answers, pace):
    expected = by_calls(patience, pace)
    assert answers == []
    with watched(opened(pace)) as env:
        assert story(env) == expected
    assert sum(answer != UNANSWERED for answer in answers) > 15


def test_an_application_steps_the_same_both_ways(patience, answers, kiosk):
    def played(env):
        with env:
            env.reset(seed=1)
            return [np.append(*env.step([step % 2])[:2]).tolist() for step in range(20)]

    rung = played(watched(app_env(kiosk)))
    assert sum(answer != UNANSWERED for answer in answers) > 10
    patience(NEVER)
    assert played(app_env(kiosk)) == rung


def test_a_step_that_is_asked_for_both_ways_runs_once(patience, monkeypatch):
    """Python does not wait at all, so the watcher and the call race for every step."""
    expected = by_calls(patience)

    def impatient(bell, request):
        bell.words[doorbell.Word.REQUEST] = request
        return UNANSWERED

    with watched(opened()) as env:
        monkeypatch.setattr(Doorbell, "ring", impatient)
        assert story(env) == expected


def test_a_ring_just_after_the_watcher_has_left_is_not_lost(patience, answers, monkeypatch):
    expected = by_calls(patience)
    monkeypatch.setattr(Doorbell, "watched", True)
    patience(1)
    with opened() as env:
        assert story(env) == expected
    assert set(answers) == {UNANSWERED}


def test_one_watcher_serves_many_environments(answers):
    with watched(vector_env()) as one, watched(vector_env()) as other:
        answers.clear()
        for slot in range(1, 6):
            assert [env.step(EDGE)[4]["state"].slot.item() for env in (one, other)] == [slot] * 2
    assert sum(answer != UNANSWERED for answer in answers) > 5


@pytest.mark.parametrize("threads", [1, 2])
def test_nobody_watches_a_batch_that_is_given_one_thread_or_uses_several(answers, threads):
    with vector_env(num_envs=2, threads=threads, vehicles=4, slots=6) as env:
        for _ in range(3):
            story(env)
    assert answers == []


@pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="it reads Linux's /proc")
def test_the_watcher_of_an_idle_environment_sleeps(patience):
    patience(100_000_000)
    with watched(vector_env()) as env:
        threads = Path(f"/proc/{env.batch.jvm.process.pid}/task").glob("*/status")
        (status,) = [one for one in threads if "offramp watcher" in one.read_text()]
        until(lambda: not env.batch.doorbell.watched and "sleeping" in status.read_text())
        switches = status.read_text().partition("voluntary")[2]
        time.sleep(0.2)
        assert status.read_text().partition("voluntary")[2] == switches
        assert env.step(EDGE)[4]["state"].slot.item() == 1


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="only Linux pins threads")
def test_the_watcher_backs_off_when_both_sides_turn_out_to_share_a_core(patience, answers):
    patience(USUAL)
    cores = os.sched_getaffinity(0)
    with vector_env(pace="task", timeout_s=75) as env:
        env.reset(seed=0)
        try:
            for thread in (0, *os.listdir(f"/proc/{env.batch.jvm.process.pid}/task")):
                with suppress(ProcessLookupError):
                    os.sched_setaffinity(int(thread), {min(cores)})
            for _ in range(2000):
                state = env.step([[1]])[4]["state"]
        finally:
            os.sched_setaffinity(0, cores)
    assert state.step.item() == 2000
    assert len(answers) < 100


def test_a_java_exception_is_the_same_error_both_ways(patience, answers):
    def failure(env):
        with env:
            env.reset(seed=0)
            env.batch.orders.server[:], env.batch.orders.share[:] = 999, 1
            with pytest.raises(SimulatorError, match="IndexOutOfBounds") as raised:
                env.batch.step(ranked=False)
            env.reset(seed=0)
            assert env.step(EDGE)[4]["state"].slot.item() == 1
        return str(raised.value)

    rung = failure(watched(vector_env()))
    assert answers.count(UNANSWERED) >= 1
    patience(NEVER)
    assert failure(vector_env()) == rung


@pytest.mark.parametrize(
    ("sent", "message"),
    [(signal.SIGKILL, "died with exit status -9"), (signal.SIGSTOP, "hung: no answer in 4 s")],
)
def test_a_jvm_that_dies_or_hangs_while_it_watches_is_reported(answers, sent, message):
    with watched(vector_env(timeout_s=4 if sent == signal.SIGSTOP else 76)) as env:
        env.batch.jvm.process.send_signal(sent)
        os.waitid(os.P_PID, env.batch.jvm.process.pid, os.WEXITED | os.WSTOPPED | os.WNOWAIT)
        with pytest.raises(SimulatorError, match=message):
            env.step(EDGE)
    assert answers[-1] == UNANSWERED


def test_after_ctrl_c_in_a_ring_a_reset_starts_afresh(patience, monkeypatch):
    expected = by_calls(patience)

    def interrupted(bell, request):
        bell.words[doorbell.Word.REQUEST] = request
        raise KeyboardInterrupt

    with watched(opened()) as env:
        with monkeypatch.context() as patch:
            patch.setattr(Doorbell, "ring", interrupted)
            with pytest.raises(KeyboardInterrupt):
                env.step(np.ones((2, 4), int))
        assert story(env) == expected


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_cannot_ring():
    with watched(vector_env()) as env:
        if not (child := os.fork()):
            try:
                env.step(EDGE)
            except SimulatorError as error:
                os._exit(7 if "forked" in str(error) else 1)
            finally:
                os._exit(1)
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7
        assert env.step(EDGE)[4]["state"].slot.item() == 1


def test_a_closed_environment_does_not_step():
    env = watched(vector_env())
    env.close()
    with pytest.raises(SimulatorError, match="closed"):
        env.step(EDGE)
