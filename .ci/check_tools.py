"""Stops `make` before a long installation if Python is too old or no JDK fits.

It runs before anything is installed, so it uses only the standard library and offramp_java.
"""

import platform
import sys
from pathlib import Path

OLDEST_PYTHON = (3, 14)


def main() -> None:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(
            f"offramp needs Python 3.14 or newer; found {platform.python_version()}. "
            "Name a newer one, as in: make PYTHON=python3.14"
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
