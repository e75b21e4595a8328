"""The user's files and builds that a cell depends on, and the same cell with them elsewhere."""

import json
import os
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from offramp import Scenario
from offramp.attach import Application
from offramp.runtime.builds import Build, build_at
from offramp_agents.learning.checkpoint import DESCRIPTION
from offramp_agents.rules.stock import StockSpec
from offramp_agents.specs import plugins
from offramp_agents.specs.app_agents import AppAgentSpec
from offramp_agents.specs.recipes import AGENTS, APP_AGENTS
from offramp_agents.specs.registry import AgentSpec
from offramp_experiments.study.definition import Cell
from offramp_experiments.study.sources import source_files


def files_in(path: Path) -> list[Path]:
    """The file itself, or all files of the folder."""
    return sorted(one for one in (path, *path.rglob("*")) if one.is_file())


@dataclass
class Inputs:
    """`visit` notes what a cell needs, and gives the cell as it is with `files` under `root`."""

    root: Path = Path("/")
    homes: Mapping[Build, Build] = field(default_factory=dict)
    """The builds to use in place of the user's."""
    files: set[Path] = field(default_factory=set)
    settings: set[Path] = field(default_factory=set)
    """Those of `files` that a plug-in's settings name. It may write to them."""
    installed: dict[str, Path] = field(default_factory=dict)
    """The sources of installed agents, which stay where they are, by their names in the package."""
    builds: set[Build] = field(default_factory=set)

    def moved(self, path: Path) -> Path:
        return self.root / path.relative_to(path.anchor)

    def visit(self, cell: Cell) -> Cell:
        if cell.not_run:
            return cell
        scenario: Scenario | Application
        if isinstance(cell.scenario, Application):
            scenario = self._application(cell.scenario)
        else:
            scenario = cell.scenario.with_files(
                {one: self._place(one) for one in cell.scenario.files()}
            )
            if isinstance(cell.agent, StockSpec):
                build = cell.agent.make(cell.scenario).host.build
                assert build is not None
                self.builds.add(build)
        return replace(cell, scenario=scenario, agent=self._agent(cell.agent))

    def _place(self, path: Path) -> Path:
        path = path.resolve()
        self.files.update(files_in(path))
        return self.moved(path)

    def _application(self, application: Application) -> Application:
        build = build_at(str(application.build))
        self.builds.add(build)
        keys = ("properties", "edge_devices", "applications")
        return application.model_copy(
            update={
                **{key: str(self._place(application.file(key))) for key in keys},
                "class_path": tuple(str(self._place(Path(one))) for one in application.class_path),
                "build": str(self.homes.get(build, build).home),
            }
        )

    def _agent(self, spec: AgentSpec) -> AgentSpec:
        def beside(name: object) -> str:
            return str(self._place(spec.beside / Path(str(name)).expanduser()))

        name, settings = spec.name, spec.settings
        if isinstance(spec, StockSpec):
            if entries := settings.get("class_path"):
                entries = [entries] if isinstance(entries, str) else entries
                settings["class_path"] = list(map(beside, entries))
        elif spec.is_remote:
            if "agent" in settings and (inner := str(settings["agent"])) not in AGENTS:
                settings["agent"] = self._file_or_checkpoint(inner, spec.beside)
        elif spec.is_outside:
            name = self._plugin(name, spec.beside)
            for key, value in settings.items():
                if key != "checkpoint" and isinstance(value, str) and os.path.isfile(value):
                    settings[key] = str(self._place(Path(value)))
                    self.settings.add(Path(value).resolve())
        elif name not in (APP_AGENTS if isinstance(spec, AppAgentSpec) else AGENTS):
            name = self._file_or_checkpoint(name, spec.beside)
        if "checkpoint" in settings:
            settings["checkpoint"] = beside(settings["checkpoint"])
        fields = [
            text if value == before else f"{key}={json.dumps(value, ensure_ascii=False)}"
            for text, before, (key, value) in zip(
                spec._fields[1:], spec.settings.values(), settings.items(), strict=True
            )
        ]
        folder = self.moved(spec.beside.resolve())
        return replace(spec, text=",".join([name, *fields]), beside=folder)

    def _file_or_checkpoint(self, name: str, beside: Path) -> str:
        """Any other name stays as it is."""
        source, _, member = name.rpartition(":")
        if source.endswith(".py"):
            file = (beside / Path(source).expanduser()).resolve()
            self.files.update(source_files(file.parent, [file.stem]))
            return f"{self.moved(file)}:{member}"
        folder = (beside / Path(name).expanduser()).resolve()
        if not (folder / DESCRIPTION).is_file():
            return name
        self.files.update([folder / DESCRIPTION, *folder.glob("*.safetensors")])
        return str(self.moved(folder))

    def _plugin(self, name: str, beside: Path) -> str:
        target = name if ":" in name else plugins.installed()[name]
        source = target.rpartition(":")[0]
        if source.endswith(".py"):
            return self._file_or_checkpoint(name, beside)
        plugins.load(target, beside)
        module, file = source.split("."), Path(sys.modules[source].__file__ or "").absolute()
        root = file.parents[len(module) - (file.stem != "__init__")]
        if root.resolve() == beside.resolve():
            self.files.update(source_files(root.resolve(), module))
        else:
            for one in source_files(root, module, package=module[0]):
                self.installed[str(one.relative_to(root))] = one
        return name


def inputs_of(cells: Iterable[Cell]) -> Inputs:
    inputs = Inputs()
    for cell in {(id(cell.scenario), cell.agent): cell for cell in cells}.values():
        inputs.visit(cell)
    return inputs
