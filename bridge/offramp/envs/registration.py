"""The Gymnasium ids, which `import offramp` registers."""

import gymnasium

_NAMES = {
    "ThreeTier": "three-tier",
    "Partial": "partial",
    "Combined": "combined",
    "Highway": "highway",
}


def register_with_gymnasium() -> None:
    for name, scenario in _NAMES.items():
        gymnasium.register(
            f"offramp/{name}-v0",
            entry_point="offramp:gymnasium_env",
            vector_entry_point="offramp:gymnasium_vector_env",
            kwargs={"scenario": scenario},
        )
