"""Finds the Python files that a user's agent is made of, by reading its imports."""

import ast
from collections.abc import Iterator
from pathlib import Path


def _imports(file: Path, root: Path) -> Iterator[list[str]]:
    """The dotted name of all that may be a module, wherever in the file it is imported."""
    try:
        tree = ast.parse(file.read_bytes())
    except (SyntaxError, ValueError):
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
