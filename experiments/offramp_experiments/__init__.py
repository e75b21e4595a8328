"""Studies, their statistics and reports, the command line and benchmarks."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from offramp_experiments.api import compare, run
    from offramp_experiments.results import Results, load_results
    from offramp_experiments.study.metrics import MetricError

__all__ = ["MetricError", "Results", "compare", "load_results", "run"]
_HOMES = {"compare": "api", "run": "api", "MetricError": "study.metrics"}


def __getattr__(name: str) -> Any:
    """They load at their first use, which keeps `offramp --help` quick."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'results')}"), name)


def __dir__() -> list[str]:
    return __all__
