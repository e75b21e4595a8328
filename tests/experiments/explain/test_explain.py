"""Replaying one task, and what is said about it."""

from html import escape
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text

from offramp import Interface, SettingError, Status, episodes, load_scenario, vector_env
from offramp.attach import load_application
from offramp.errors import HostError
from offramp.observations import FEATURE_NAMES, OBSERVATIONS
from offramp.runtime.hosts import find_host
from offramp.runtime.jvm import Jvm
from offramp.state import DECLINE
from offramp_agents.specs.registry import AgentSpec
from offramp_experiments.execution.evaluation import episode_table
from offramp_experiments.execution.task_records import task_table
from offramp_experiments.explain.replay import explain_task
from offramp_experiments.explain.scenario_causes import CAUSES
from offramp_experiments.explain.wording import number
from small_road import (
    CLOUD,
    DRIVING,
    FAR,
    FIRST,
    HELPER,
    IN_GAP,
    LEAVING,
    NEAR,
    OWN,
    RELAYED,
    RESERVED,
    SECOND,
    small_road,
    task,
)

SEEDS = [5, 6, 7]


def words(explanation):
    return " ".join(str(explanation).split())


def of_last(folder, tasks, changes=None):
    scenario, agent = small_road(folder, tasks, changes)
    return explain_task(agent, scenario, [0], 0, len(tasks) - 1)


def stored(agent, problem, episode, host=None):
    """The episode's tasks and its row, as an evaluation has them."""
    for ended in problem.play(agent, SEEDS, host):
        if episode in ended.env:
            tally = problem.tally(ended, len(SEEDS))
            return task_table(tally).query(f"episode == {episode}"), episode_table(tally).loc[
                episode
            ]
    raise AssertionError


def assert_as_stored(explanation, record, totals):
    pd.testing.assert_series_equal(explanation.record, record, check_names=False, check_exact=True)
    pd.testing.assert_series_equal(explanation.totals, totals, check_exact=True)


class Dice:
    """Draws from a generator of its own, so its actions depend on all earlier calls."""

    def __init__(self, **interface):
        self.interface, self.random, self.calls = (
            Interface(**interface),
            np.random.default_rng(1),
            [],
        )

    def act(self, obs, info):
        actions = self.random.integers(3, size=info["active"].shape)
        self.calls.append((info["state"], obs, actions))
        return actions


@pytest.mark.parametrize("pace", ["slot", "task"])
@pytest.mark.parametrize("arrivals", ["together", "poisson"])
def test_it_replays_what_a_random_agent_saw_and_did(monkeypatch, pace, arrivals):
    monkeypatch.setitem(episodes._ENVS, "builtin", 2)  # Episode 2 opens the second batch.
    scenario = load_scenario("three-tier", {"slots": 3, "arrivals": arrivals})
    tasks, totals = stored(agent := Dice(pace=pace), scenario, 2)
    explanation = explain_task(Dice(pace=pace), scenario, SEEDS, 2, 31)
    assert_as_stored(explanation, tasks.iloc[31], totals)
    state, obs, actions = [call for call in agent.calls if 31 in call[0].task[0]][-1]
    row = list(state.task[0]).index(31)
    assert f"raw action was {actions[0, row]}." in words(explanation)
    for index, name in enumerate(FEATURE_NAMES["tiers"](scenario)):
        assert f" {index} {name} {number(obs[0, row, index])} " in words(explanation)


@pytest.mark.parametrize(
    ("name", "agent", "changes"),
    [
        ("partial", "grid", {}),
        ("combined", "equal-finish", {"battery.capacity_j": 5}),
        ("city", "randomss", {}),
        ("highway", "random", {"late": "drop", "radio.v2i.sharing": "channels"}),
    ],
)
def test_every_status_of_a_bundled_scenario_is_explained(name, agent, changes):
    scenario = load_scenario(name, {"slots": 4} | changes)
    tasks, totals = stored(AgentSpec(agent).make(scenario), scenario, 1)
    assert tasks.status.nunique() >= 2
    for _, record in tasks.drop_duplicates("status").iterrows():
        explanation = explain_task(AgentSpec(agent).make(scenario), scenario, SEEDS, 1, record.task)
        assert_as_stored(explanation, record, totals)
        assert record.status in explanation.text.splitlines()[0]
        assert not {"nan", "inf", "<NA>", "None"} & set(
            words(explanation).replace(".", " ").split()
        )


DROP = {"late": "drop"}
BOTH = [task(FIRST, NEAR), task(SECOND, NEAR, deadline_s=3)]
REASONS = {
    "late, shared": ({}, BOTH, "3 s after its deadline", "compute_s, with 4 s", "2 times as long"),
    "late, queued": (
        {"edge.discipline": "fifo"},
        [task(FIRST, NEAR), task(SECOND, NEAR), task(RELAYED, NEAR, 0.9375, deadline_s=3)],
        "largest time was queue_s, with 3.938 s",
        "edge server 1, which serves in the order of arrival",
    ),
    "late, own radio": (
        {"radio.v2i.sharing": "live"},
        [task(FIRST, FAR), task(FIRST, FAR, time=0.125), task(FIRST, CLOUD, 0.25, deadline_s=1)],
        "largest time was wait_s, with 1.75 s. The vehicle sends one upload at a time",
    ),
    "declined": ({}, [task(FIRST, DECLINE)], "The task was declined", "chose not to run it"),
    "gap": ({}, [task(IN_GAP, NEAR)], "No RSU covered the vehicle at (500, 0) m"),
    "nobody": ({}, [task(RELAYED, -1)], "No vehicle that would serve was within 395 m"),
    "too far": ({}, [task(RELAYED, HELPER)], "vehicle 6 (server 10), which was not within 395 m"),
    "faint": ({}, [task(FIRST, NEAR, power=1e-6)], "At 0.0001% of its 1 W"),
    "slow": ({}, [task(FIRST, OWN, frequency=1e-6)], "At a frequency of 1e-06"),
    "full": (
        {"applications.navigation.vm_share_pct.edge": 60},
        [task(FIRST, NEAR), task(SECOND, {OWN + SECOND: 0.25, NEAR: 0.75}, time=0.5)],
        "When its 75% part reached edge server 1, 1.5 s after",
        "held 60% of the VM. It needed 45%, and 105% is over 100%",
    ),
    "handover": (
        {},
        [task(DRIVING, {OWN + DRIVING: 0.25, NEAR: 0.75})],
        "upload of its 75% part ended, 0.75 s after",
        "the vehicle had left RSU 1",
        "20 m/s, and at that speed its time left at RSU 1 was 0.5 s",
    ),
    "gap at delivery": (
        {},
        [task(DRIVING, {OWN + DRIVING: 0.75, NEAR: 0.25})],
        "result of its 25% part was ready, 0.75 s after",
        "the vehicle was in a gap",
    ),
    "foreseen handover": (RESERVED, [task(DRIVING, NEAR)], "after 3 s. That is after the vehicle"),
    "lost": ({}, [task(DRIVING, HELPER)], "was over 395 m away", "390 m apart", "was 0.25 s"),
    "foreseen loss": (RESERVED, [task(DRIVING, HELPER)], "after 1.5 s. By then the two"),
    "refused": (RESERVED, BOTH, "on edge server 1 after 5 s. That is after its deadline of 3 s"),
    "dropped": (DROP | {"edge.discipline": "fifo"}, BOTH, "of 3 s", "still waiting for a core"),
    "battery": (
        {"battery": {"capacity_j": 1}, "local": {"gips": 1, "power_w": 1}},
        [task(FIRST, OWN), task(FIRST, OWN, time=0.5)],
        "battery of vehicle 0 was empty",
        "its charge was 0%",
    ),
    "off road": ({}, [task(LEAVING, OWN + LEAVING)], "4 s after", "vehicle 5 had left the road"),
}


@pytest.mark.parametrize("case", REASONS)
def test_the_reason_is_given_in_the_tasks_numbers(tmp_path, case):
    changes, tasks, *phrases = REASONS[case]
    text = words(of_last(tmp_path, tasks, changes))
    assert [phrase for phrase in phrases if phrase not in text] == [], text


def test_every_failure_has_a_reason():
    assert set(CAUSES) == set(Status) - {Status.COMPLETED}


def test_a_placement_is_shown_with_its_servers_links_and_controls(tmp_path):
    tasks = [task(FIRST, {OWN: 0.25, CLOUD: 0.75}, frequency=0.5)]
    text = words(of_last(tmp_path, tasks))
    for phrase in (
        "answered with a Placement",
        "0 its own processor 25% 2 s 1 the cloud 75%",
        "frequency = 0.5",
        "the cloud 1 x 16 GIPS shared 0 0 s 0%",
        "RSU 1 8 Mbit/s 0 unlimited",
        "The times follow part 0",
        "Alone on a core of 1 GIPS at a frequency of 0.5, 1 GI take 2 s.",
        "with 18 s to spare",
    ):
        assert phrase in text


class WithControls:
    interface = Interface(
        controls=["power"], observation=lambda state: state.x_m[..., None] * 0 + 7
    )

    def act(self, obs, info):
        return {"action": np.full(obs.shape, 0.75), "power": np.full(obs.shape[:2], 0.5)}


def test_a_dict_action_and_an_own_observation_are_shown():
    text = words(explain_task(WithControls(), load_scenario("highway", {"slots": 1}), [0], 0, 3))
    assert "1 value from its own observation function. [7]" in text
    assert "answered with action = [0.75], power = 0.5." in text


@pytest.mark.parametrize("observation", OBSERVATIONS)
@pytest.mark.parametrize("changes", [{}, {"cloud": {"gips": 9}, "radio.v2i.sharing": "channels"}])
def test_every_bundled_value_has_a_name(observation, changes):
    with vector_env("highway", observation=observation, **changes) as env:
        names = FEATURE_NAMES[observation](env.scenario)
        assert len(set(names)) == len(names) == env.reset(seed=0)[0].shape[2]


def test_the_picture_has_the_times_end_to_end(tmp_path):
    figure = of_last(tmp_path, [task(FIRST, CLOUD, time=0.5, deadline_s=1.5)]).figure()
    panel = figure.axes[0]
    bars = [(bar.get_x(), bar.get_width()) for bar in panel.patches]
    assert bars == [(0, 1), (1, 0.5), (1.5, 0.25), (1.75, 0.28125)]
    assert {line.get_label(): line.get_xdata()[0] for line in panel.lines} == {
        "creation": 0,
        "end, 2.031 s": 2.03125,
        "deadline, 1.5 s": 1.5,
    }
    assert len({line.get_linestyle() for line in panel.lines}) == 3


def test_a_users_name_stays_text():
    name = r"<b>$\oops$"
    kinds = {name: {"input_kb": 10, "length_gi": 1, "deadline_s": 1}, "task": None}
    scenario = load_scenario("highway", {"slots": 1, "applications": kinds})
    explanation = explain_task(AgentSpec("edge").make(scenario), scenario, [0], 0, 0)
    (figure := explanation.figure()).savefig(BytesIO(), format="png")
    assert any(name in text.get_text() for text in figure.findobj(Text))
    html = explanation._repr_html_()
    assert escape(name) in html
    assert "<b>" not in html
    assert '<img src="data:image/png;base64,' in html


@pytest.mark.parametrize(
    ("episode", "task_id", "message"),
    [
        (3, 0, "no episode 3. They run from 0 to 2"),
        (-1, 0, "no episode -1"),
        (0, 40, "no task 40. Its tasks run from 0 to 39"),
        (0, -1, "no task -1"),
        (0, 2**70, "Its tasks run from 0 to 39"),
        (0, "1", "task must be a whole number"),
    ],
)
def test_what_is_not_there_is_refused(episode, task_id, message):
    with pytest.raises(SettingError, match=message):
        explain_task(Dice(), load_scenario("three-tier", {"slots": 2}), SEEDS, episode, task_id)


def test_an_episode_with_no_tasks_is_refused():
    scenario = load_scenario("three-tier", {"slots": 1, "vehicles": 1, "task_probability": 1e-9})
    with pytest.raises(SettingError, match="Episode 1 has no tasks"):
        explain_task(Dice(), scenario, SEEDS, 1, 0)


@pytest.fixture(scope="module")
def edgecloudsim():
    """Only the first linked build. The tests of the records run on all of them."""
    try:
        host = find_host("edgecloudsim")
    except HostError as error:
        pytest.skip(str(error))
    with Jvm.lease(host):
        yield host


def test_a_stock_orchestrator_decides_in_the_jvm(edgecloudsim):
    scenario = load_scenario("three-tier", {"slots": 3})
    agent = AgentSpec("stock:WORST_FIT").make(scenario)
    tasks, totals = stored(agent, scenario, 1, agent.host)
    explanation = explain_task(agent, scenario, SEEDS, 1, 2, agent.host)
    assert_as_stored(explanation, tasks.iloc[2], totals)
    assert "orchestrator decided in the JVM" in words(explanation)
    assert "backlog" not in words(explanation)


@pytest.fixture
def application(edgecloudsim):
    short = {"minutes": 0.3, "warm_up_minutes": 0.2, "vehicles": 100}
    return load_application("sample_app5", short | {"build": str(edgecloudsim.build.home)}).linked()


class InPython:
    """Takes the decisions of a network that would otherwise run in the JVM."""

    interface = Interface()

    def __init__(self, layers):
        self.layers_ = layers

    def act(self, obs, info):
        values = obs[:, 0]
        for weight, bias in self.layers_[:-1]:
            values = np.maximum(values @ weight.T + bias, 0)
        weight, bias = self.layers_[-1]
        return (values @ weight.T + bias).argmax(axis=1)


def test_a_network_in_the_jvm_is_explained_like_the_same_agent_in_python(application):
    agent = AgentSpec("link-budget").make(application)
    tasks, totals = stored(agent, application, 0)
    record = tasks[tasks.status == "completed"].iloc[-1]
    in_jvm, in_python = (
        explain_task(one, application, SEEDS[:1], 0, record.task)
        for one in (agent, InPython(agent.layers()))
    )
    assert_as_stored(in_jvm, record, totals)
    assert "cloud_via_gsm_delay" in in_jvm.text
    assert in_jvm.text.replace("The JVM decided", "The agent decided") == in_python.text
    assert sum(bar.get_width() for bar in in_jvm.figure().axes[0].patches) == pytest.approx(
        record.service_s
    )


def test_an_applications_own_policy_a_failure_and_the_warm_up(application):
    application = application.model_copy(update={"vehicles": 1800})  # Enough to fill a link.
    agent = AgentSpec("stock:RANDOM").make(application)
    with pytest.raises(SettingError, match=r"warm-up .* lie from \d+ to \d+"):
        explain_task(agent, application, [0], 0, 1)
    tasks, _ = stored(agent, application, 0)
    failed = tasks[tasks.status == "no_link"].iloc[0]
    explanation = explain_task(agent, application, SEEDS, 0, failed.task)
    assert "policy RANDOM decided in the JVM" in words(explanation)
    elapsed_s = failed.finished_s - failed.created_s
    assert f"or no WLAN was in range, {number(elapsed_s)} s after" in words(explanation)
    marks = {line.get_label(): line.get_xdata()[0] for line in explanation.figure().axes[0].lines}
    assert marks["failure"] == elapsed_s
