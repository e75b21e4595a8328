"""Describes an EdgeCloudSim application. The bundled descriptions are in applications/."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from xml.etree import ElementTree

from pydantic import BeforeValidator, Field, field_validator

from offramp.attach.deciders import decider_of
from offramp.attach.layout import AppOutcomes, AppState
from offramp.attach.properties import SET_BY, check_overrides, misspelt
from offramp.errors import SettingError, look_up
from offramp.interface import Interface
from offramp.problem import APP_PREFIX, Environment, Named, Player, Problem, Watcher, Wired
from offramp.records import Recorded
from offramp.runtime.builds import Build, build_at
from offramp.runtime.class_files import java_of
from offramp.runtime.hosts import Host, NotLinkedError, host_with
from offramp.scenario.inheritance import extended_values
from offramp.settings import Settings, find_yaml, merged
from offramp.state import Array, Block, Ended
from offramp.tally import Tally

BUNDLED = Path(__file__).parent / "applications"
IN_BUILD = "$BUILD/"
"""A path that starts so lies in the linked checkout."""
COMMON_FEATURES = ("length", "input", "output", "deadline", "edge_load", "cloud_load", "own_load")
TARGET_FEATURES = ("delay", "upload", "download")
FORECASTS = (
    *("alone", "transfer", "service", "slowdown", "crowd", "neighbours"),
    *("fill", "blocked", "refusals", "leaving", "quickness", "regret"),
)
"""Of each target, as `Forecaster.java` writes them."""
_STANDARD_TARGETS = {
    "edge": {"id": 1003, "tier": "edge"},
    "cloud": {"id": 1000, "tier": "cloud"},
    "local": {"id": 1001, "tier": "local"},
}
FILE_KEYS = ("properties", "edge_devices", "applications")
_FIRST_TASK_S = 10
_INFO_BLOCKS: Mapping[str, type[Block]] = {"state": AppState, "outcomes": AppOutcomes}
_NOTE = (
    "An application runs unmodified, and only the choice of target is replaced. Tasks of the "
    "warm-up, and those in flight at the stop, are left out. SimLogger's own totals also count "
    "what the first link rejects during the warm-up (`logged_failed` in summary.csv)."
)
_PROPERTY = re.compile(r"^[ \t]*([^#!\s=:][^\s=:]*)[ \t]*[=:]?[ \t]*(.*?)[ \t]*$", re.MULTILINE)
Texts = Annotated[
    tuple[str, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
]


class Target(Settings):
    id: int = Field(ge=-(2**31), lt=2**31)
    """What `getDeviceToOffload` returns for it."""
    tier: Literal["edge", "cloud", "local"]
    link: Literal["wan", "gsm"] | None = None
    """The link that all its tasks share, with the bandwidth that the properties give."""


class Application(Problem):
    """Whatever is left as None comes from the application's own properties."""

    kind = "application"
    usual_episodes = 3  # One can hold a million tasks.
    needs_edgecloudsim = True
    has_road = takes_placements = restarts_singly = False

    format: Literal[1] = 1
    factory: str
    """Its `ScenarioFactory`, with a constructor (devices, seconds, policy, scenario)."""
    targets: dict[str, Target] = Field(min_length=1, max_length=256)
    """The legal answers, by name. A list of `edge`, `cloud` and `local` gives the standard ids."""
    config: str
    """The folder of the three files."""
    properties: str = "default_config.properties"
    edge_devices: str = "edge_devices.xml"
    applications: str = "applications.xml"
    class_path: Texts = ()
    """Folders and jars with classes that are not in the linked build."""
    libraries: dict[str, str] = Field(default_factory=dict)
    """A class of each library that it needs, by the library's name."""
    build: str | None = None
    """The checkout to run on; by default the first linked one that has the factory."""
    vehicles: int | None = Field(None, ge=1, le=100_000)
    """Mobile devices; by default the most that the properties name."""
    minutes: float | None = Field(None, gt=_FIRST_TASK_S / 60, le=100_000)
    warm_up_minutes: float | None = Field(None, ge=0)
    simulation_scenario: str | None = None
    """By default the first of `simulation_scenarios`."""
    policies: Texts | None = None
    """The stock policies. The first picks the VM after an agent has picked the target."""
    overrides: dict[str, int | float | str] = Field(default_factory=dict)
    """Other properties to change."""
    qoe: bool = False
    """Whether it gives `SimLogger` a QoE for each task."""
    probe: bool = False
    """Whether its network model's `getUploadDelay` may be called without side effects."""
    forget_tasks: bool = False
    """Whether it never reads earlier tasks from `getCloudletList`, so that may be kept empty."""
    event_gap_s: float = Field(0.01, gt=0)
    """The least time between events, as its `main` gives it to `CloudSim.init`."""
    adapter: Literal["plain", "vehicular"] = "plain"
    """`vehicular` is for sample_app5, which casts to its own classes."""

    @field_validator("targets", mode="before")
    @classmethod
    def _standard_names(cls, value: Any) -> Any:
        if not isinstance(value, list):
            return value
        return {name: look_up("target", str(name), _STANDARD_TARGETS) for name in value}

    @property
    def features(self) -> list[str]:
        """The names of an observation's values."""
        each = [f"{target}_{name}" for target in self.targets for name in TARGET_FEATURES]
        return [*COMMON_FEATURES, *each]

    @property
    def features_and_forecasts(self) -> list[str]:
        """The names of the longer observation, which a network in the JVM can ask for."""
        each = [f"{target}_{name}" for target in self.targets for name in FORECASTS]
        return [*self.features, *each]

    def file(self, key: str) -> Path:
        """Of a linked application: `properties`, `edge_devices` or `applications`."""
        return Path(self.config, getattr(self, key))

    def host(self) -> Host:
        class_path = [Path(entry) for entry in self.class_path]
        host = host_with(self.factory, class_path, build_at(self.build) if self.build else None)
        assert host.build is not None
        for library, name in self.libraries.items():
            if java_of(name, [*class_path, *host.build.class_path]) is None:
                lib = host.build.checkout / "lib"
                raise NotLinkedError(f"No jar in {lib} is {library}: {name}.")
        return host

    def own_properties(self) -> dict[str, str]:
        text = re.sub(r"\\\n\s*", "", self.file("properties").read_text(encoding="latin-1"))
        changed = {key: str(value) for key, value in self.overrides.items()}
        return dict(_PROPERTY.findall(text)) | changed

    def kinds(self) -> list[str]:
        """The names of its kinds of task."""
        return [one.get("name", "") for one in self._xml("applications").iter("application")]

    def linked(self) -> Self:
        """With its build found, its files checked, and nothing left as None."""
        host = self.host()
        build = host.build
        assert build is not None
        config = self.config.replace(IN_BUILD, f"{build.checkout}/", 1)
        found = self.model_copy(update={"build": str(build.home), "config": config})
        for key in FILE_KEYS:
            if not found.file(key).is_file():
                raise SettingError(f"The application's file {found.file(key)} does not exist.")
        own = found._defaults()
        found = self.parse(own | found.model_dump(exclude_none=True), str(found.file("properties")))
        found._check_names(host)
        if float(found.minutes or 0) <= float(found.warm_up_minutes or 0):
            raise SettingError(
                f"minutes={found.minutes:g} ends within the warm-up of {found.warm_up_minutes:g} "
                "minutes, so no task would count. Raise it, or lower warm_up_minutes."
            )
        return found

    def _check_names(self, host: Host) -> None:
        """EdgeCloudSim passes over a name that it does not know, and runs something else."""
        code, own = host.mentions(self.factory), self.own_properties()
        links = {target.link for target in self.targets.values() if target.link}
        if self.overrides:
            check_overrides(self.overrides, code, links, self._xml_names())
        scenarios, policies = (
            own[key].split(",") for key in ("simulation_scenarios", "orchestrator_policies")
        )
        name = self.simulation_scenario or ""
        others = [*policies, *(self.policies or ())]
        code.without(others).check_name("simulation_scenario", name, scenarios, strict=True)
        for name in self.policies or ():
            code.without(scenarios).check_name("policy", name, policies, strict=True)

    def _xml(self, key: str) -> ElementTree.Element:
        try:
            return ElementTree.parse(self.file(key)).getroot()
        except ElementTree.ParseError as error:
            raise SettingError(f"{self.file(key)}: {error}") from None

    def _xml_names(self) -> set[str]:
        elements = [*self._xml("applications").iter(), *self._xml("edge_devices").iter()]
        return {name for one in elements for name in (one.tag, *one.attrib)}

    def _defaults(self) -> dict[str, Any]:
        own = self.own_properties()
        for key in self.overrides:
            if key in SET_BY:
                raise SettingError(f"Set {SET_BY[key]} in place of overrides.{key}.")
        for key in (*SET_BY, "vm_load_check_interval"):
            if not own.get(key):
                raise SettingError(f"{self.file('properties')} does not set {key}.")
        if not own["vm_load_check_interval"].strip("-0."):
            raise SettingError("With vm_load_check_interval=0, EdgeCloudSim would never finish.")
        values: dict[str, Any] = {name: own[key] for key, name in SET_BY.items()}
        return values | {
            "policies": values["policies"].split(","),
            "simulation_scenario": values["simulation_scenario"].split(",")[0],
        }

    @classmethod
    def load(cls, source: Named, changes: Mapping[str, Any], beside: Path = Path()) -> Application:
        if isinstance(source, Problem):
            return cls.parse(merged(source.model_dump(), changes), "application")
        return load_application(source, changes, beside)

    def files(self) -> list[Path]:
        return [*map(self.file, FILE_KEYS), *map(Path, self.class_path)]

    def with_files(self, mapping: Mapping[Path, Path]) -> Self:
        files = {
            key: str(mapping[self.file(key)]) for key in FILE_KEYS if self.file(key) in mapping
        }
        class_path = tuple(str(mapping.get(Path(entry), entry)) for entry in self.class_path)
        return self.model_copy(update={**files, "class_path": class_path})

    def with_builds(self, mapping: Mapping[Build, Build]) -> Self:
        build = build_at(str(self.build))
        return self.model_copy(update={"build": str(mapping.get(build, build).home)})

    def own_host(self) -> Host:
        return self.host()

    def most_like(self) -> str:
        """sample_app5 has weights of its own, and others on v4.0, which swaps its data sizes."""
        if self.adapter != "vehicular":
            return "applications"
        old = self.build and build_at(self.build).cloudsim == "cloudsim-4.0"
        return "sample_app5-v4" if old else "sample_app5"

    def stock_policies(self) -> Sequence[str]:
        return self.policies or ()

    def notes(self, name: str) -> list[str]:
        if not (keys := misspelt(self.own_properties())):
            return [_NOTE]
        return [
            _NOTE,
            f"{name}: its properties spell {' and '.join(keys)}, which EdgeCloudSim does not read, "
            "so those delays are 0. The file was run as it is.",
        ]

    def completed(self, interface: Interface) -> Interface:
        if interface not in (Interface(), Interface(pace="task")):
            raise SettingError("an application has its own observation and targets: no `interface`")
        return Interface()

    def wiring(self, interface: Interface) -> Wired:
        from offramp.attach.env import TargetScheme, TargetWiring

        self.completed(interface)
        return TargetWiring(TargetScheme(self))

    def info_arrays(self) -> dict[str, list[str]]:
        return {key: [one.name for one in block.columns()] for key, block in _INFO_BLOCKS.items()}

    def info_block(self, key: str, arrays: Mapping[str, Array]) -> Block:
        return _INFO_BLOCKS[key](arrays)

    def decides_for(self, agent: object) -> bool:
        return bool(decider_of(agent))

    @classmethod
    def open(cls, source: Named, num_envs: int, settings: Mapping[str, Any]) -> Environment:
        from offramp.attach.env import AppEnv

        keys = dict(settings)
        options = {
            name: keys.pop(name) for name in ("observation", "reward", "record") if name in keys
        }
        host, pace = keys.pop("host", "edgecloudsim"), keys.pop("pace", "task")
        if (host, pace) != ("edgecloudsim", "task") or keys.keys() & {"actions", "selector"}:
            raise SettingError(
                "An application runs on EdgeCloudSim and takes a target for each task."
            )
        return AppEnv(cls.load(source, keys), num_envs, **options)

    def play(
        self,
        agent: Player,
        seeds: Sequence[int],
        host: Host | None = None,
        threads: int | None = None,
        watch: Watcher | None = None,
    ) -> Iterator[Recorded]:
        from offramp.attach.episodes import play_application

        return play_application(self, agent, seeds, watch)

    def tally(self, ended: Ended, episodes: int) -> Tally:
        from offramp.attach.tally import tally_episode

        return tally_episode(self, ended, episodes)

    def repeats(self, agent: Player, seed: int) -> bool:
        from offramp.attach.episodes import starts_alike

        return starts_alike(self, agent, seed)


def load_application(
    source: str | Path, changes: Mapping[str, Any] | None = None, beside: Path = Path()
) -> Application:
    """Reads the description of an EdgeCloudSim application, and checks it.

    Args:
        source: A bundled name, or a YAML file, whose paths are relative to that file.
        changes: New values for its keys.
        beside: The folder that paths in `source` and `changes` are relative to.

    Returns:
        The description, which `compare`, `gymnasium_env` and `AppEnv` take.
    """
    path = find_yaml("application", str(source).removeprefix(APP_PREFIX), BUNDLED, beside)
    values = merged(extended_values("application", path, BUNDLED), changes or {})
    given = Application.parse(values, f"Application {source}")

    def anchored(key: str, entry: str) -> str:
        folder = beside if key in (changes or {}) else path.parent
        inside = entry.startswith(IN_BUILD)
        return entry if inside else str((folder / Path(entry).expanduser()).absolute())

    return given.model_copy(
        update={
            "config": anchored("config", given.config),
            "class_path": tuple(anchored("class_path", entry) for entry in given.class_path),
            "build": given.build and anchored("build", given.build),
        }
    )
