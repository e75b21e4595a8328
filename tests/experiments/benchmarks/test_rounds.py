"""`offramp bench --rounds`, on benchmarks whose figures are given."""

import io
import json

import pytest
from rich.console import Console

from offramp import SettingError
from offramp_experiments.benchmarks import Timing, command_line, once_a_round, run_benchmarks, scale


def test_a_ratio_is_the_median_of_rounds_that_each_measure_a_baseline_once(monkeypatch, tmp_path):
    baselines, ours = iter([10, 40, 20]), iter([90, 10, 80, 40, 60, 20])
    stock = once_a_round(lambda: Timing("stock", next(baselines)))

    def run():
        return [stock(), Timing("ours", next(ours), stock()), Timing("absent")]

    for benchmark in (command_line, scale):
        monkeypatch.setattr(benchmark, "run", run)
    console, file = Console(file=io.StringIO(), width=200), tmp_path / "figures.json"
    run_benchmarks(console, ["command_line", "scale"], file, rounds=3)
    rows = json.loads(file.read_text())["timings"]
    assert [(row["per_s"], row["ratio"]) for row in rows[:3]] == [(20, None), (60, 3), (None, None)]
    assert (rows[1]["ratios"], rows[1]["baseline"]["per_s"]) == ([9, 2, 3], 20)
    assert rows[4]["ratios"] == [1, 1, 1]
    assert "3.00 (2.00 to 9.00)" in console.file.getvalue()


@pytest.mark.parametrize("rounds", [-1, 0, 2])
def test_rounds_with_no_middle_one_are_refused(rounds):
    with pytest.raises(SettingError, match="odd number"):
        run_benchmarks(Console(), ["scale"], None, rounds)
