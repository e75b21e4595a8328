"""The JVM's life: who can reach it, when it ends, and what its failures look like."""

import gc
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest
from py4j.java_gateway import GatewayParameters, JavaGateway
from py4j.protocol import Py4JError

from offramp import SimulatorError, vector_env
from offramp.runtime.hosts import Host, find_host
from offramp.runtime.jvm import Jvm

EDGE = np.ones((1, 20), int)


def own_env(timeout_s=77):
    """A timeout that no other test uses gives it a JVM of its own."""
    env = vector_env(timeout_s=timeout_s)
    env.reset(seed=0)
    return env


def has_ended(pid):
    try:
        process = psutil.Process(pid)
        for _ in range(300):
            if process.status() == psutil.STATUS_ZOMBIE or not psutil.wait_procs([process], 0.1)[1]:
                return True
    except psutil.NoSuchProcess:
        return True
    return False


def test_it_listens_on_loopback_and_wants_the_token(jvm):
    process = psutil.Process(jvm.process.pid)
    listening = [one.laddr for one in process.net_connections() if one.status == "LISTEN"]
    assert [(one.ip.removeprefix("::ffff:"), one.port) for one in listening] == [
        ("127.0.0.1", jvm.port)
    ]
    assert jvm.gateway.gateway_parameters.auth_token not in " ".join(process.cmdline())
    stranger = JavaGateway(gateway_parameters=GatewayParameters(port=jvm.port))
    with pytest.raises(Py4JError):
        stranger.jvm.System.currentTimeMillis()
    stranger.close()


def test_it_ends_with_its_last_environment():
    first, second = own_env(), own_env()
    process = first.batch.jvm.process
    first.close()
    assert second.step(EDGE)[0].shape == (1, 20, 13)
    second.close()
    assert process.poll() is not None


def test_it_ends_when_python_is_killed_and_leaves_no_file(tmp_path):
    script = (
        "import offramp, os, sys\n"
        "env = offramp.vector_env()\n"
        "if os.fork():\n"
        "    print(env.batch.jvm.process.pid, flush=True)\n"
        "sys.stdin.read()\n"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"TMPDIR": str(tmp_path)},
    ) as python:
        java = int(python.stdout.readline())
        python.kill()
        assert has_ended(java)
    assert list(tmp_path.iterdir()) == []


def test_its_death_is_reported_with_its_log():
    with own_env() as env:
        jvm = env.batch.jvm
        jvm.gateway.jvm.System.err.println("last words")
        jvm.process.kill()
        with pytest.raises(SimulatorError, match=r"(?s)died with exit status -9.*last words"):
            env.step(EDGE)
        with own_env() as fresh:
            assert fresh.step(EDGE)[0].shape == (1, 20, 13)


def test_an_exit_with_status_0_is_a_failure():
    with own_env() as env, pytest.raises(SimulatorError, match="ended with exit status 0"):
        env.batch.jvm.call(env.batch.jvm.gateway.jvm.System.exit, 0)


def test_a_hang_is_reported_with_its_log():
    with own_env(timeout_s=5) as env:
        env.batch.jvm.process.send_signal(signal.SIGSTOP)
        with pytest.raises(SimulatorError, match=r"(?s)hung: no answer in 5 s.*gateway on port"):
            env.step(EDGE)
        assert env.batch.jvm.process.poll() is not None


def test_ctrl_c_in_a_call_is_a_keyboard_interrupt_and_the_jvm_survives():
    with own_env() as env:
        jvm = env.batch.jvm
        sleep = jvm.gateway.jvm.Thread.sleep
        threading.Timer(0.3, signal.pthread_kill, (threading.get_ident(), signal.SIGINT)).start()
        with pytest.raises(KeyboardInterrupt):
            jvm.call(sleep, 60_000)
        assert env.step(EDGE)[0].shape == (1, 20, 13)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_cannot_use_the_parents_environment():
    with own_env() as env:
        if not (child := os.fork()):
            try:
                env.step(EDGE)
            except SimulatorError as error:
                os._exit(7 if "forked" in str(error) else 1)
            os._exit(1)
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7
        assert env.step(EDGE)[4]["state"].slot.item() == 1


def test_a_jvm_that_another_thread_is_stopping_is_not_leased(monkeypatch):
    first, stop, leased = own_env(), Jvm._stop, []

    def stop_late(jvm):
        monkeypatch.undo()
        with ThreadPoolExecutor(1) as other:
            leased.append(other.submit(own_env).result(60))
        stop(jvm)

    monkeypatch.setattr(Jvm, "_stop", stop_late)
    first.close()
    with leased[0] as second:
        assert second.step(EDGE)[0].shape == (1, 20, 13)


def test_an_environment_may_be_collected_in_the_middle_of_a_lease(monkeypatch):
    forgotten, alive = [own_env()], Jvm.alive.fget

    def collecting(jvm):
        answer = alive(jvm)
        forgotten.clear()
        gc.collect()
        return answer

    monkeypatch.setattr(Jvm, "alive", property(collecting))
    with own_env() as env:
        assert env.step(EDGE)[0].shape == (1, 20, 13)
    assert env.batch.jvm.process.poll() is not None


@pytest.fixture
def while_one_starts(monkeypatch):
    """Calls a function while another thread is held up in the start of a JVM."""

    def call(function):
        inside, go_on, class_path = threading.Event(), threading.Event(), Host.gateway_class_path

        def held_up(host):
            monkeypatch.undo()
            inside.set()
            assert go_on.wait(60)
            return class_path(host)

        monkeypatch.setattr(Host, "gateway_class_path", held_up)
        with ThreadPoolExecutor(1) as other:
            starting = other.submit(Jvm.lease, find_host("builtin"), 78)
            assert inside.wait(60)
            try:
                return function()
            finally:
                go_on.set()
                starting.result().release()

    return call


def test_closing_does_not_wait_for_another_jvms_start(while_one_starts):
    env = own_env()
    while_one_starts(env.close)
    assert env.batch.jvm.process.poll() is not None


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_child_forked_during_a_start_gets_a_jvm_of_its_own(while_one_starts):
    def fork():
        if not (child := os.fork()):
            try:
                signal.alarm(30)
                own_env().close()
                os._exit(7)
            finally:
                os._exit(1)
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])

    assert while_one_starts(fork) == 7


def test_closing_many_times_at_once_counts_once():
    with own_env() as kept, ThreadPoolExecutor(4) as threads:
        closed = own_env()
        list(threads.map(lambda _: closed.close(), range(8)))
        assert kept.step(EDGE)[0].shape == (1, 20, 13)
    jvm = kept.batch.jvm
    jvm.release()
    with pytest.raises(SimulatorError, match="closed"):
        jvm.call(lambda: jvm.gateway.jvm.System.nanoTime())
    with own_env() as fresh:
        assert fresh.batch.jvm.alive
    assert not fresh.batch.jvm.alive


def test_ctrl_c_during_its_start_ends_it(monkeypatch):
    started = []

    def interrupted(jvm):
        started.append(jvm.process)
        raise KeyboardInterrupt

    monkeypatch.setattr(Jvm, "_wait_for_port", interrupted)
    with pytest.raises(KeyboardInterrupt):
        own_env()
    assert started[0].poll() is not None


@pytest.mark.parametrize(
    "use",
    [
        "import offramp.runtime.jvm",
        "import offramp; offramp.vector_env()",
        "from offramp_experiments.cli import main; sys.argv[1:] = ['doctor']; main()",
    ],
)
def test_windows_is_told_to_use_wsl_or_docker(use):
    script = f"import os, sys; del os.fork, os.register_at_fork; {use}"
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert ended.stderr.endswith("On Windows, use WSL or Docker.\n")
    assert "main()" not in use or ended.stderr.count("\n") == 1
