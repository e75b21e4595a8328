"""Where commands and studies print."""

from rich.console import Console


def plain_console(quiet: bool = False) -> Console:
    """It prints users' text as it is, and in a notebook too it prints plain lines."""
    return Console(
        markup=False, highlight=False, emoji=False, soft_wrap=True, force_jupyter=False, quiet=quiet
    )
