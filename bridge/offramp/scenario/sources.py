"""Where the values of the bundled scenarios come from: a paper, EdgeCloudSim, a fit or us."""

from pathlib import Path

from offramp.scenario.keys import BUNDLED
from offramp.settings import read_yaml

_FILE = Path(__file__).with_name("sources.yaml")


def sources(name: str) -> dict[str, str]:
    """The source of each dotted key or section of a scenario. Empty unless it is bundled."""
    listed = read_yaml(_FILE)
    if name not in listed:
        return {}
    base = read_yaml(BUNDLED / f"{name}.yaml").get("extends")
    own = {key: source for source, keys in listed[name].items() for key in keys}
    return (sources(base) if base else {}) | own


def source_of(key: str, known: dict[str, str], unknown: str = "default") -> str:
    """The source of a key, or else that of the nearest section around it."""
    while key and key not in known:
        key = key.rpartition(".")[0]
    return known.get(key, unknown)
