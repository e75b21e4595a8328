"""offramp's Java sources, and what it takes to compile them on the user's machine."""


class JavaError(Exception):
    """No JDK fits, or the sources do not compile."""
