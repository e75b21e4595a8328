"""Results of an independent simulator of the same rules."""

import pytest

from support import outcomes_of

# QoE % and failed % at 5, 10, 15, 20 and 40 vehicles, over 300 episodes.
THREE_TIER = {
    "randomss": [(73.5, 17.4), (70.6, 19.4), (65.5, 21.7), (55.3, 23.0), (31.4, 40.7)],
    "edge": [(98.0, 1.5), (91.3, 6.8), (78.5, 16.2), (65.2, 24.6), (29.1, 48.4)],
    "edge,selector=default": [(94.2, 4.7), (83.2, 13.7), (70.0, 23.1), (60.2, 28.4), (31.7, 45.9)],
    "cloud": [(77.1, 0.1), (10.1, 20.0), (3.5, 42.4), (1.1, 49.6), (0.1, 66.0)],
}
# Failed % and the mean delay of completed tasks in ms, over 200 episodes.
SCHEMES = ["local", "local-mec", "full", "grid", "equal-finish", "deadline-first"]
PROBABILITY, DEADLINE = "task_probability", "applications.task.deadline_s"
PARTIAL = {
    (PROBABILITY, 0.1): [(62.1, 333), (11.4, 110), (12.5, 119), (10.6, 104), (9.9, 98), (6.5, 107)],
    (PROBABILITY, 0.5): [
        (62.4, 335),
        (24.5, 220),
        (28.6, 244),
        (23.0, 207),
        (21.9, 199),
        (8.6, 232),
    ],
    (PROBABILITY, 0.9): [
        (62.3, 334),
        (31.4, 273),
        (37.2, 297),
        (31.0, 269),
        (30.0, 262),
        (11.8, 314),
    ],
    (DEADLINE, 0.2): [(85.1, 101), (54.5, 124), (61.9, 117), (51.1, 122), (48.6, 122)],
    (DEADLINE, 0.5): [(62.5, 251), (7.4, 250), (21.7, 244), (4.8, 239), (3.2, 232)],
    (DEADLINE, 1): [(25.0, 500), (0.3, 274), (0.4, 331), (0.2, 255), (0.2, 243)],
}


@pytest.mark.parametrize(
    ("agent", "vehicles", "expected"),
    [
        (agent, *cell)
        for agent, row in THREE_TIER.items()
        for cell in zip((5, 10, 15, 20, 40), row, strict=True)
    ],
)
def test_three_tier(agent, vehicles, expected):
    ended = outcomes_of(agent, "three-tier", range(300), vehicles=vehicles)
    assert (100 * ended.qoe.mean(), 100 * (ended.status != 0).mean()) == pytest.approx(
        expected, abs=1.5
    )


def test_greedy_reaches_98_percent_at_20_vehicles():
    ended = outcomes_of("greedy", "three-tier", range(300))
    assert ended.qoe.mean() >= 0.98
    assert ended.energy_j.mean() == pytest.approx(9.4, abs=0.15)


@pytest.mark.parametrize(
    ("setting", "agent", "expected"),
    [
        (setting, *cell)
        for setting, row in PARTIAL.items()
        for cell in zip(SCHEMES, row, strict=False)
    ],
    ids=str,
)
def test_partial(setting, agent, expected):
    ended = outcomes_of(agent, "partial", range(200), **dict([setting]))
    completed = ended.status == 0
    assert 100 * (~completed).mean() == pytest.approx(expected[0], abs=1)
    assert 1000 * (ended.finished_s - ended.created_s)[completed].mean() == pytest.approx(
        expected[1], rel=0.03
    )
