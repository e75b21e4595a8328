"""offramp's Java sources, and what it takes to compile them on the user's machine."""


class JavaError(Exception):
    """No JDK fits, or the sources do not compile."""


class CompileError(JavaError):
    """javac failed. `output` holds all that it said, in English."""

    def __init__(self, message: str, output: str = "") -> None:
        super().__init__(message)
        self.output = output
