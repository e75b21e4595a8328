"""The command line.

Each command imports what it needs, even `offramp`, which loads NumPy. That keeps `--help` quick.
"""

import gc
import os
import signal
import sys
import threading
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

if TYPE_CHECKING:
    from rich.console import Console

SNAPSHOT_EVERY_S = 60.0
_OBJECTS_PER_COLLECTION = 20_000
"""At Python's usual threshold, a fifth of the imports' time goes to searching them for garbage."""

app = typer.Typer(
    help="Train and compare agents for vehicular task offloading.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

_AGENT_HELP = (
    "A bundled name, a checkpoint folder, file.py:Name, module:Name, grpc://HOST:PORT or "
    "docker:IMAGE, with any settings: edge,selector=default"
)
Agent = Annotated[str, Argument(help=_AGENT_HELP)]
Scenario = Annotated[str, Argument(help="A bundled name or a YAML file.")]
Folder = Annotated[Path, Argument(help="A result folder.")]
Changes = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Changes the scenario.")
]
Seed = Annotated[int, Option(min=0, max=2**32 - 1, help="Fixes training and episodes.")]
Out = Annotated[
    Path | None,
    Option(help="A new folder, or one to resume or add to. Default: one under results/."),
]
Host = Annotated[
    str | None, Option(help="Evaluates on builtin or edgecloudsim. Default: the latter if linked.")
]
TrainHost = Annotated[str, Option(help="Trains on builtin or edgecloudsim.")]
Jobs = Annotated[
    int | None,
    Option(
        min=1,
        max=1024,
        help="Processes. They do not change the results. "
        "Default: one for each core, up to 8, or the whole cluster.",
    ),
]
Tasks = Annotated[bool, Option("--tasks", help="Also writes every task to tasks.parquet.")]
Update = Annotated[
    bool, Option("--update", help="Runs outdated cells again, and keeps what they replace.")
]
Style = Annotated[
    str | None, Option(help="Figures for the report or for an ieee column. Default: the study's.")
]
Ray = Annotated[str | None, Option(metavar="ADDRESS", help="Runs the cells on this Ray cluster.")]
Device = Annotated[str, Option(help="Learners train on cpu, cuda or cuda:NUMBER.")]
TensorBoard = Annotated[
    bool, Option("--tensorboard", help="Writes learning curves for TensorBoard as they grow.")
]
SnapshotEvery = Annotated[
    float,
    Option("--snapshot-every", min=0, metavar="SECONDS", help="How often training is stored."),
]


def _console() -> Console:
    from offramp_experiments.commands.console import plain_console

    return plain_console()


def _settle_imports() -> None:
    """Spares the libraries' objects all later searches for garbage, such as those at the exit.

    It comes before the user's code is loaded, whose files must still be closed then.
    """
    gc.freeze()


@app.command()
def run(
    study: Annotated[str, Argument(help="A bundled name or a YAML file.")] = "demo",
    out: Out = None,
    host: Host = None,
    train_host: TrainHost = "builtin",
    jobs: Jobs = None,
    tasks: Tasks = False,
    update: Update = False,
    style: Style = None,
    ray: Ray = None,
    device: Device = "cpu",
    tensorboard: TensorBoard = False,
    snapshot_every_s: SnapshotEvery = SNAPSHOT_EVERY_S,
) -> None:
    """Run a study: train, evaluate on unseen episodes, and write a report."""
    from offramp_experiments import api

    _settle_imports()
    api.run(
        study,
        out=out,
        host=host,
        train_host=train_host,
        jobs=jobs,
        tasks=tasks,
        update=update,
        style=style,
        ray=ray,
        device=device,
        tensorboard=tensorboard,
        snapshot_every_s=snapshot_every_s,
    )


@app.command()
def compare(
    scenario: Scenario,
    agents: Annotated[list[str], Argument(help=_AGENT_HELP)],
    changes: Changes = None,
    episodes: Annotated[
        int | None, Option(help="Evaluation episodes. Default: 100, or 3 for an application.")
    ] = None,
    seed: Seed = 0,
    out: Out = None,
    host: Host = None,
    train_host: TrainHost = "builtin",
    jobs: Jobs = None,
    tasks: Tasks = False,
    update: Update = False,
    style: Style = None,
    ray: Ray = None,
    device: Device = "cpu",
    tensorboard: TensorBoard = False,
    snapshot_every_s: SnapshotEvery = SNAPSHOT_EVERY_S,
) -> None:
    """Train the learners among AGENTS, then evaluate all on the same unseen episodes."""
    from offramp.settings import parse_assignments
    from offramp_experiments import api

    _settle_imports()
    api.compare(
        scenario,
        agents,
        set=parse_assignments(changes or []),
        seeds=[seed],
        episodes=episodes,
        out=out,
        host=host,
        train_host=train_host,
        jobs=jobs,
        tasks=tasks,
        update=update,
        style=style,
        ray=ray,
        device=device,
        tensorboard=tensorboard,
        snapshot_every_s=snapshot_every_s,
    )


@app.command()
def train(
    scenario: Scenario,
    agent: Annotated[str, Argument(help="A learner, with any settings: mappo,episodes=500")],
    changes: Changes = None,
    seed: Seed = 0,
    out: Out = None,
    train_host: TrainHost = "builtin",
    device: Device = "cpu",
    tensorboard: TensorBoard = False,
    snapshot_every_s: SnapshotEvery = SNAPSHOT_EVERY_S,
) -> None:
    """Train one agent and write its checkpoint, which `compare` takes as an agent."""
    from offramp.settings import parse_assignments
    from offramp_experiments.commands.solo_training import train_one

    train_one(
        _console(),
        scenario,
        parse_assignments(changes or []),
        agent,
        seed,
        out=out,
        train_host=train_host,
        device=device,
        tensorboard=tensorboard,
        snapshot_every_s=snapshot_every_s,
    )


@app.command("check")
def check_agent(scenario: Scenario, agent: Agent, changes: Changes = None) -> None:
    """Check that an agent keeps the protocol and repeats its results."""
    from offramp import load_scenario
    from offramp.settings import parse_assignments
    from offramp_agents import checker

    loaded = load_scenario(scenario, parse_assignments(changes or []))
    for passed in checker.check_agent(agent, loaded):
        _console().print(f"ok: {passed}")


@app.command()
def animate(
    scenario: Scenario,
    agent: Agent,
    out: Annotated[Path, Option(help="A new GIF file.")] = Path("episode.gif"),
    changes: Changes = None,
    seed: Seed = 0,
    host: Host = None,
) -> None:
    """Save one episode as an animation."""
    from offramp import load_scenario
    from offramp.runtime.hosts import find_host
    from offramp.settings import parse_assignments
    from offramp_agents.specs.registry import AgentSpec
    from offramp_experiments.commands import animation

    loaded, found = load_scenario(scenario, parse_assignments(changes or [])), find_host(host)
    animation.animate(AgentSpec(agent), loaded, found, seed, out)
    _console().print(f"Ran on {found}.\nAnimation: {out}")


@app.command()
def trace(
    file: Annotated[str, Argument(help="A trace, a quoted pattern of files, or a scenario.")],
    changes: Changes = None,
    picture: Annotated[
        Path | None, Option("--map", help="A new picture of the traffic and the coverage.")
    ] = None,
) -> None:
    """Show what is understood of a trace."""
    from offramp.settings import parse_assignments
    from offramp_experiments.commands.trace_facts import describe_trace

    for line in describe_trace(file, parse_assignments(changes or []), picture):
        _console().print(line)


@app.command()
def serve(
    agent: Agent,
    listen: Annotated[
        str,
        Option(
            envvar="OFFRAMP_LISTEN",
            help="HOST:PORT or unix:PATH. Any host but loopback needs a token in OFFRAMP_TOKEN.",
        ),
    ] = "127.0.0.1:50051",
    stop_with_stdin: Annotated[
        bool,
        Option(
            "--stop-with-stdin",
            envvar="OFFRAMP_STOP_WITH_STDIN",
            help="Ends when standard input closes.",
        ),
    ] = False,
) -> None:
    """Host an agent over gRPC, for use as grpc://HOST:PORT."""
    from offramp_agents.remote.service import serving
    from offramp_agents.remote.transport import TOKEN_VARIABLE
    from offramp_agents.specs.registry import AgentSpec

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with serving(AgentSpec(agent), listen, os.environ.get(TOKEN_VARIABLE)) as name:
        _console().print(f"Serving {agent} as {name}")
        if stop_with_stdin:
            sys.stdin.buffer.read()
        else:
            threading.Event().wait()


@app.command()
def report(folder: Folder, style: Style = None) -> None:
    """Rebuild report.html, the figures and the LaTeX tables from the stored tables."""
    from offramp_experiments.results import load_results

    _console().print(f"Report: {load_results(folder).report(style)}")


@app.command()
def explain(
    folder: Folder,
    agent: Annotated[str, Argument(help="Its label in the tables, or its full name.")],
    episode: Annotated[int, Argument(help="As in episodes.csv, from 0.")],
    task: Annotated[int, Argument(help="Its id in that episode, as in tasks.parquet.")],
    seed: Annotated[int | None, Option(help="Default: the study's first.")] = None,
    setting: Annotated[str | None, Option(help="Of a sweep, as in vehicles=20.")] = None,
    experiment: Annotated[str | None, Option(help="Its name, if there are several.")] = None,
    picture: Annotated[
        Path | None, Option(help="A new file for the timeline. Default: one in DIR/explained.")
    ] = None,
) -> None:
    """Replay one task: what the agent saw and chose, where the time went, and why it failed."""
    from offramp_experiments.commands.explaining import explain_one

    chosen = {"seed": seed, "setting": setting, "experiment": experiment}
    explain_one(_console(), folder, agent, episode, task, chosen, picture)


@app.command("list")
def list_bundled() -> None:
    """List the bundled scenarios, studies, agents and selectors."""
    from offramp_experiments.commands.catalogue import print_catalogue

    print_catalogue(_console())


@app.command()
def link(paths: Annotated[list[Path], Argument(help="Built EdgeCloudSim checkouts.")]) -> None:
    """Remember your EdgeCloudSim builds. Studies use the first that works."""
    from offramp_experiments.commands import doctor

    doctor.link(_console(), paths)


@app.command("doctor")
def check() -> None:
    """Try each host, and say what is missing."""
    from offramp_experiments.commands import doctor

    raise typer.Exit(0 if doctor.check(_console()) else 1)


@app.command()
def bench(
    names: Annotated[list[str] | None, Argument(help="Benchmarks to run. Default: all.")] = None,
    json: Annotated[Path | None, Option(help="Also writes the figures to this new file.")] = None,
    rounds: Annotated[int, Option(help="Gives the median of this odd number of rounds.")] = 1,
) -> None:
    """Time offramp against baselines that are measured in the same run."""
    from offramp import SettingError
    from offramp_experiments.benchmarks import run_benchmarks

    if json is not None and json.exists():
        raise SettingError(f"{json} already exists, and offramp overwrites nothing.")
    run_benchmarks(_console(), names or [], json, rounds)


@app.command("scenario")
def print_scenario(
    name: Scenario = "three-tier",
    schema: Annotated[bool, Option("--schema", help="Prints the JSON schema instead.")] = False,
    keys: Annotated[bool, Option("--keys", help="Prints a table of every key instead.")] = False,
    check: Annotated[
        bool, Option("--check", help="Prints the loads, rates and times that it implies instead.")
    ] = False,
) -> None:
    """Print a scenario as a commented file to start from."""
    from offramp_experiments.commands.scenario_keys import json_schema, key_table
    from offramp_experiments.commands.scenario_template import template

    if check:
        from offramp_experiments.commands.scenario_check import check_text

        text = check_text(name)
    else:
        text = json_schema() if schema else key_table() if keys else template(name)
    sys.stdout.buffer.write(text.encode())  # Files are read as UTF-8 in every locale.


def main() -> None:
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    try:
        app(prog_name="offramp")
    except Exception as error:
        from offramp import OfframpError

        if not isinstance(error, OfframpError | OSError):
            raise
        sys.exit(f"offramp: {error}")
