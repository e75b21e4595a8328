"""Says what this machine can run, and what is missing."""

from collections.abc import Sequence
from pathlib import Path

from rich.console import Console

from offramp import OfframpError, vector_env
from offramp.runtime.builds import HOME_VARIABLE, Build, build_at, linked_builds, remember
from offramp.runtime.hosts import HOW_TO_LINK, Host, host_on


def _try(build: Build | None) -> Host:
    """Compiles offramp's Java for the host, and runs a short episode on it."""
    host = host_on(build)
    with vector_env(host=host, vehicles=2, slots=1) as env:
        env.reset(seed=0)
        env.step([[0, 1]])
    return host


def link(console: Console, paths: Sequence[Path]) -> None:
    """Remembers these builds in place of any earlier ones, if all of them work."""
    builds = list(dict.fromkeys(map(build_at, paths)))
    hosts = [_try(build) for build in builds]
    remember(builds)
    for host in hosts:
        console.print(f"Linked {host}.")
    if linked_builds() != builds:
        console.print(f"{HOME_VARIABLE} is set, and overrides these links.")


def check(console: Console) -> bool:
    healthy = True
    builds = linked_builds()
    for build in (None, *builds):
        name = "edgecloudsim" if build else "builtin"
        try:
            console.print(f"{name}: ok, {_try(build)}")
        except OfframpError as error:
            console.print(f"{name}: {error}")
            healthy = False
    if not builds:
        console.print(f"edgecloudsim: no build is linked; to use one, {HOW_TO_LINK}.")
    return healthy
