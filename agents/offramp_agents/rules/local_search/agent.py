"""The strongest baseline for a cost, and the slowest."""

from pydantic import Field

from offramp import Placement, Scenario
from offramp.compiled import compiled
from offramp.envs.vector import Info
from offramp.prediction import Facts
from offramp.rehearsal.board import Air
from offramp.state import Array
from offramp_agents.rules.local_search.sweeps import sweep
from offramp_agents.rules.myopic.added_cost import Aims
from offramp_agents.rules.myopic.agent import Myopic
from offramp_agents.rules.myopic.step import Planned, blank_desk, note_plans, plan_step

SWEEPS = 3


@compiled
def _search(
    facts: Facts,
    air: Air,
    aims: Aims,
    edges: Array,
    jobs: Array,
    passes: int,
    luck: Array,
    sweeps: int,
) -> Planned:
    desk, planned = blank_desk(facts, air, aims, edges)
    for env in range(len(edges)):
        step = plan_step(facts, air, aims, desk, env, edges, jobs, passes)
        sweep(facts, step, luck[env], sweeps)
        note_plans(step, planned)
        jobs = jobs[step.in_flight :]
    return planned


class LocalSearch(Myopic):
    """Where `myopic` estimates what a plan does to the others, this plays the whole step."""

    class Config(Myopic.Config):
        sweeps: int = Field(SWEEPS, ge=0, le=1000)
        """How often it tries every change on every task of a step."""

    def __init__(self, scenario: Scenario, config: Config) -> None:
        super().__init__(scenario, config)
        self._sweeps = config.sweeps

    def act(self, obs: Array, info: Info) -> Placement:
        return self.placed_by(_search, info["state"], info["state"].luck, self._sweeps)
