"""Saves one episode as an animated GIF, with a frame for each slot."""

from collections.abc import Iterator
from pathlib import Path

from PIL import Image

from offramp import Scenario, SettingError, VectorEnv
from offramp.envs.view import FRAMES_PER_S
from offramp.render.picture import Picture
from offramp.runtime.hosts import Host
from offramp_agents.learning.training import evaluation_seed
from offramp_agents.protocol import Agent, close
from offramp_agents.specs.registry import AgentSpec

MAX_FRAMES = 1000


def _frames(agent: Agent, env: VectorEnv, seed: int) -> Iterator[Image.Image]:
    obs, info = env.reset(seed=evaluation_seed(seed, 0))
    picture = Picture(env)
    while not (before := info["state"]).over[0]:
        obs, _, _, _, info = env.step(agent.act(obs, info))
        picture.record(before, info["outcomes"])
        if info["state"].slot[0] != before.slot[0]:
            yield picture.draw(info["state"]).quantize(32, Image.Quantize.FASTOCTREE)


def animate(spec: AgentSpec, scenario: Scenario, host: Host, seed: int, out: Path) -> None:
    """The episode is the first that `compare` evaluates with this seed."""
    if out.suffix.lower() != ".gif" or not out.parent.is_dir():
        raise SettingError(f"{out} must end in .gif and be in a folder that exists.")
    if out.exists():
        raise SettingError(f"{out} already exists, and offramp overwrites nothing.")
    if scenario.slots > MAX_FRAMES:
        raise SettingError(
            f"An animation has at most {MAX_FRAMES} frames: --set slots={MAX_FRAMES}."
        )
    spec.require_trained()
    agent = spec.make(scenario)
    try:
        with VectorEnv(scenario, agent.interface, 1, host, autoreset=False) as env:
            first, *rest = _frames(agent, env, seed)
    finally:
        close(agent)
    first.save(out, save_all=True, append_images=rest, duration=1000 // FRAMES_PER_S, loop=0)
