"""The libraries that only some options need."""

from importlib.util import find_spec

from offramp import SettingError


def require_extra(name: str) -> None:
    """`name` is that of the option, the library and the extra alike."""
    if find_spec(name) is None:
        raise SettingError(f"--{name} needs the extra of that name: pip install '.[{name}]'")
