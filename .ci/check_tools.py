"""Stops `make` before a long installation if Python or the JDK does not fit.

It runs before anything is installed, so it uses only the standard library and offramp_java.
"""

import platform
import sys
from pathlib import Path

PYTHON = (3, 14)


def main() -> None:
    if sys.version_info[:2] != PYTHON:
        sys.exit(
            f"offramp needs Python 3.14; found {platform.python_version()}. "
            "Install it and name it, as in: make PYTHON=python3.14"
        )
    sys.path.insert(0, str(Path(__file__).parents[1] / "java_ext"))
    from offramp_java import JavaError
    from offramp_java.jdk import find_jdk

    try:
        find_jdk()
    except JavaError as error:
        sys.exit(f"{error}\nNothing was installed. Get a JDK, and run make again.")


if __name__ == "__main__":
    main()
