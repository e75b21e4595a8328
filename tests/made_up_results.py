"""Result folders with made-up numbers, of any shape and size, for tests of the report."""

import numpy as np
import pandas as pd

from offramp_experiments.analysis.catalogue import Catalogue
from offramp_experiments.analysis.measures import PHASES
from offramp_experiments.analysis.results import ResultFolder, write_csv
from offramp_experiments.analysis.statistics import Comparison
from offramp_experiments.study.sweep import Sweep

SHARES = np.r_[np.linspace(0, 0.95, 20), 0.99, 0.999, 1]


def _rows(name, agents, sweep):
    """`level` rises with the agent's place, and with the setting's place as written."""
    names = agents if isinstance(agents, dict) else {one: one for one in agents}
    points = list(Sweep.of(sweep, {}).points())
    return pd.DataFrame(
        {"experiment": name, "scenario": "s", "host": "builtin", "agent": label}
        | {"agent_name": full, "setting": point.setting, "vehicles": 1, "build": ""}
        | {"level": (1 + place / 2) * (1 + at / len(points)), "learner": int(place == 0)}
        for at, point in enumerate(points)
        for place, (label, full) in enumerate(names.items())
    )


def _times(rows, **columns):
    for name, values in columns.items():
        rows = rows.merge(pd.DataFrame({name: values}), how="cross")
    return rows


def _episodes(rows, seeds, count, metrics, random):
    table = _times(rows, seed=range(seeds), episode=range(count))
    level = table.pop("level") * random.uniform(0.95, 1.05, len(table))
    failed = level.clip(0, 20).round()
    columns = {"tasks": 100, "completed": 100 - failed, "failed": failed, "failed_no_link": failed}
    columns |= {"failure_rate": failed / 100, "cost": level, "service_time_s": 0.21 * level}
    columns |= {one.column: 0.01 * at * level for at, one in enumerate(PHASES, 1)}
    columns |= {"share_edge": 0.7, "share_local": 0.3, "fairness": 1 / (1 + level / 20)}
    columns |= dict.fromkeys(metrics, 3 * level)
    return table.assign(**columns, training=np.where(table["learner"], "each seed", "none"))


def made_up(path, experiments, seeds=2, episodes=1, metrics=None, scenarios=(), **study):
    """`experiments` has `agents` and perhaps a `sweep` and `train_at`, by name."""
    path.mkdir(exist_ok=True)
    plain = {"scenario": "s", "sweep": {}}
    entries = [plain | {"name": name} | one for name, one in experiments.items()]
    study = {"name": "s", "seeds": list(range(seeds)), "notes": [], "experiments": entries} | study
    manifest = {"format": 1, "study": study, "host": "one host", "train_host": "", "versions": {}}
    manifest |= {"scenarios": list(scenarios), "metrics": metrics or {}}
    rows = pd.concat([_rows(one["name"], one["agents"], one["sweep"]) for one in entries])
    trained = pd.concat(
        _rows(one["name"], one["agents"], one["sweep"] | _held(one)) for one in entries
    )
    random, level = np.random.default_rng(0), rows["level"].to_numpy()
    each = _episodes(rows, seeds, episodes, metrics or {}, random)
    comparison = Comparison(each, Catalogue.of(manifest))
    curves = _times(trained[trained["learner"] == 1], seed=range(seeds), episodes=range(5, 105, 5))
    cost = curves["level"] * (1 + 10 / curves["episodes"]) + random.normal(0, 0.05, len(curves))
    delays = _times(rows, share=SHARES)
    slowness = 0.5 - np.log(1.0001 - delays["share"]) / 2
    tables = {
        "episodes": each,
        "summary": comparison.summary().assign(
            agent_name=rows["agent_name"].to_numpy(),
            service_p95_s=0.42 * level,
            service_p99_s=0.59 * level,
        ),
        "paired": comparison.paired(),
        "training": curves.assign(reward=-cost, cost=cost, failure_rate=0.1),
        "delays": delays.assign(service_s=0.21 * delays["level"] * slowness),
        "timing": rows.assign(decisions=9, calls=3, decision_s=1e-6 * level**4, call_s=3e-6),
    }
    for name, table in tables.items():
        (path / f"{name}.csv").unlink(missing_ok=True)
        if len(table):
            write_csv(table.drop(columns="level", errors="ignore"), path / f"{name}.csv")
    folder = ResultFolder(path)
    folder.write_manifest(manifest)
    return folder


def _held(experiment):
    return {key: [value] for key, value in experiment.get("train_at", {}).items()}
