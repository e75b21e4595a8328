"""Finds the Python files that a user's agent is made of, by reading its imports."""

import ast
import sysconfig
from collections.abc import Iterator
from pathlib import Path

OURS = ("offramp", "offramp_agents", "offramp_experiments", "offramp_java", "offramp_proto")


def is_users(module: str, file: str | None) -> bool:
    """Whether a module is Python source from outside Python, offramp and the installed packages."""
    if not file or not file.endswith(".py") or module.partition(".")[0] in OURS:
        return False
    installed = {"site-packages", "dist-packages"} & set(Path(file).parts)
    return not (installed or Path(file).is_relative_to(sysconfig.get_path("stdlib")))


def root_of(module: str, file: Path) -> Path:
    """The folder that the module's dotted name starts from."""
    return file.parents[module.count(".") + (file.stem == "__init__")]


def _imports(file: Path, root: Path) -> Iterator[list[str]]:
    """The dotted name of all that may be a module, wherever in the file it is imported."""
    try:
        tree = ast.parse(file.read_bytes())
    except SyntaxError, ValueError:
        return  # Importing it will say so.
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            package = file.relative_to(root).parts[: -node.level] if node.level else ()
            module = node.module.split(".") if node.module else []
            yield from ([*package, *module, alias.name] for alias in node.names)


def source_files(root: Path, module: list[str], package: str | None = None) -> list[Path]:
    """The module under `root`, and all that it imports from there, or from that `package` only."""
    found: set[Path] = set()
    pending = [module]
    while pending:
        name = pending.pop()
        if package not in (None, name[0]):
            continue
        for length in range(1, len(name) + 1):
            stem = root.joinpath(*name[:length])
            for file in (stem / "__init__.py", stem.with_name(f"{stem.name}.py")):
                if file not in found and file.is_file():
                    found.add(file)
                    pending += _imports(file, root)
    return sorted(found)
