"""Writes the two reference pages from the docstrings and the command line: `make reference`.

They are committed as Markdown, so that they can be read without the site.
"""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import griffe
from typer.main import get_command

from offramp_experiments.cli import app

ROOT = Path(__file__).parents[2]
PACKAGES = {"offramp": "bridge", "offramp_agents": "agents", "offramp_experiments": "experiments"}
PUBLIC = {
    "Studies": """offramp_experiments.compare offramp_experiments.run
        offramp_experiments.load_results
        offramp_experiments.Results:figures,figure,latex,report,explain
        offramp_experiments.explain.explanation.Explanation:figure""",
    "Scenarios": "offramp.load_scenario offramp.Scenario",
    "Environments": """offramp.vector_env offramp.VectorEnv:reset,restart,step,close
        offramp.Interface offramp.gymnasium_env offramp.GymnasiumEnv:action_masks
        offramp.gymnasium_vector_env offramp.GymnasiumVectorEnv:action_masks
        offramp.parallel_env offramp.ParallelEnv:state
        offramp_agents.libraries.sb3_env.sb3_vec_env""",
    "Actions and rewards": """offramp.Placement:whole,declining offramp.action_scheme offramp.Tier
        offramp.splitting.branches offramp.AtDecision offramp.rewards.Credit""",
    "States and outcomes": """offramp.State:at,per_application offramp.state.Discipline
        offramp.Outcomes offramp.Status offramp.Records""",
    "Agents and learners": """offramp_agents.protocol.Agent:act
        offramp_agents.protocol.Learner:train,save
        offramp_agents.learning.training.Training:open,progress,record,snapshot,resume
        offramp_agents.checker.check_agent offramp_agents.draws.uniforms""",
    "EdgeCloudSim applications": """offramp.attach.app_env offramp.attach.AppEnv:reset,step,close
        offramp.attach.load_application""",
    "Errors": """offramp.OfframpError offramp.SettingError offramp.ActionError offramp.HostError
        offramp.SimulatorError offramp.errors.StorageError offramp_agents.protocol.AgentError
        offramp_experiments.MetricError""",
}
"""By section: each name as users import it, and after a colon the methods to show."""
_WITHOUT_ATTRIBUTES = {"offramp.Scenario": "[Scenario keys](scenario-keys.md) lists its keys."}
_LONGEST_SIGNATURE = 88


def _table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [head, ["---"] * len(head), *rows]
    cells = ([" ".join(cell.split()).replace("|", r"\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells) if lines[2:] else ""


def _default(value: Any, function: Any) -> str:
    """A constant is shown by its value."""
    if isinstance(value, griffe.ExprName):
        return str(function.modules_collection[value.canonical_path].value)
    return str(value)


def _signature(name: str, function: Any) -> str:
    parts: list[str] = []
    for one in function.parameters:
        if one.kind is griffe.ParameterKind.keyword_only and "*" not in parts:
            parts.append("*")
        if one.kind is griffe.ParameterKind.var_keyword:
            parts.append(f"**{one.name}")
        elif one.name not in ("self", "cls"):
            parts.append(one.name + (f"={_default(one.default, function)}" if one.default else ""))
    returns = f" -> {function.returns}"
    text = f"{name}({', '.join(parts)}){returns}"
    if len(text) > _LONGEST_SIGNATURE:
        text = "\n".join([f"{name}(", *(f"    {part}," for part in parts), f"){returns}"])
    return f"```python\n{text}\n```"


def _function(name: str, function: Any) -> Iterator[str]:
    """It refuses a docstring that leaves out an argument or the result."""
    missing = {one.name for one in function.parameters} - {"self", "cls"}
    missing |= set() if str(function.returns) == "None" else {"its result"}
    yield _signature(name, function)
    for section in function.docstring.parse(
        "google", returns_multiple_items=False, returns_named_value=False
    ):
        if section.kind is griffe.DocstringSectionKind.text:
            yield section.value
        elif section.kind is griffe.DocstringSectionKind.parameters:
            missing -= {one.name.lstrip("*") for one in section.value}
            rows = [(f"`{one.name}`", one.description) for one in section.value]
            yield _table(("Argument", "Meaning"), rows)
        else:
            missing.discard("its result")
            yield f"**{section.kind.value.title()}:** {section.value[0].description}"
    if missing:
        raise ValueError(f"The docstring of {name} does not describe {', '.join(sorted(missing))}.")


def _type_of(attribute: Any) -> str:
    value = attribute.value
    if isinstance(value, griffe.ExprCall) and str(value.function) == "Column":
        number, axes = (str(one).strip("'") for one in value.arguments)
        return f"{number} [{', '.join(axes.split())}]"
    return f"`{attribute.annotation}`" if attribute.annotation else ""


def _attributes(kind: Any, listed: set[str]) -> str:
    """Those with a docstring, and inherited ones unless another entry has `listed` them."""
    if "IntEnum" in map(str, kind.bases):
        rows = [(f"`{name}`", str(one.value)) for name, one in kind.members.items()]
        return _table(("Member", "Value"), rows)
    shown = [
        one
        for owner in [*reversed(kind.mro()), kind]
        for one in owner.members.values()
        if one.is_attribute and one.docstring and one.is_public and one.path not in listed
    ]
    listed.update(one.path for one in shown)
    described = [(f"`{one.name}`", _type_of(one), one.docstring.value) for one in shown]
    return _table(("Attribute", "Type", "Meaning"), described)


def _entries() -> Iterator[str]:
    loader = griffe.GriffeLoader(search_paths=[ROOT / folder for folder in PACKAGES.values()])
    for package in PACKAGES:
        loader.load(package)
    listed: set[str] = set()
    for section, entries in PUBLIC.items():
        yield f"## {section}"
        for entry in entries.split():
            path, _, methods = entry.partition(":")
            found, name = loader.modules_collection[path], path.rpartition(".")[2]
            yield f"### `{name}`"
            yield f"`from {path.removesuffix(f'.{name}')} import {name}`"
            if found.is_function:
                yield from _function(name, found)
                continue
            yield found.docstring.value
            yield _WITHOUT_ATTRIBUTES.get(path) or _attributes(found, listed)
            for method in filter(None, methods.split(",")):
                yield f"#### `{name}.{method}`"
                yield from _function(method, found[method])


def _parameter(one: Any) -> tuple[str, str, str]:
    if one.param_type_name == "argument":
        name = one.name.upper() + "..." * (one.nargs < 0)
    else:
        name = one.opts[0] + ("" if one.is_flag else f" {one.metavar or one.opts[0][2:].upper()}")
    default = "" if one.default is None or one.default is False else f"`{one.default}`"
    variable = f" Also from the variable `{one.envvar}`." if one.envvar else ""
    return f"`{name}`", "required" if one.required else default, f"{one.help or ''}{variable}"


def _commands() -> Iterator[str]:
    group: Any = get_command(app)
    links = [(f"[`{name}`](#offramp-{name})", one.help) for name, one in group.commands.items()]
    yield _table(("Command", "What it does"), links)
    for name, command in group.commands.items():
        usage = ["offramp", name]
        for one in command.params:
            if one.param_type_name == "argument":
                usage.append(("{}" if one.required else "[{}]").format(_parameter(one)[0][1:-1]))
        usage += ["[OPTIONS]"] * any(one.param_type_name == "option" for one in command.params)
        yield from (f"## `offramp {name}`", command.help, f"```text\n{' '.join(usage)}\n```")
        yield _table(("Argument or option", "Default", "Meaning"), map(_parameter, command.params))


def _page(title: str, opening: str, blocks: Iterable[str]) -> str:
    return "\n\n".join([f"# {title}", opening, *filter(None, blocks)]) + "\n"


def pages() -> dict[Path, str]:
    """Each page's file, and the text that it should have."""
    return {
        ROOT / "docs/python-api.md": _page(
            "Python reference",
            "The public functions and classes. Square brackets give an array's axes, as in "
            "[envs, rows], and\nthe [glossary](glossary.md) explains the terms. "
            "`make reference` writes this page from the docstrings.",
            _entries(),
        ),
        ROOT / "docs/command-line.md": _page(
            "Command-line reference",
            "`offramp COMMAND --help` prints the same text. `make reference` writes this page.",
            _commands(),
        ),
    }


if __name__ == "__main__":
    for file, text in pages().items():
        file.write_text(text, encoding="utf-8")
