"""Reduces what javac or a failing JVM printed to one line that names the cause."""

import re

from offramp.errors import OfframpError, SettingError, SimulatorError

_THROWABLE = re.compile(
    r"^(?:: |Caused by: |Exception in thread \S+ |[^\n]*?(?=\bjava\.\w+\.))?"
    r"(?P<type>(?:[\w$]+\.)+[\w$]+)(?:: (?P<message>.*(?:\n(?!\tat ).*)*?))?\n"
    r"(?P<frames>(?:\t.*\n?)+)",
    re.MULTILINE,
)
_FRAME = re.compile(r"\tat (?!java\.base|java\.xml|jdk\.|py4j\.)(\S+\(.*\))")
_MISFIT = "offramp.episode.Misfit"
_ABSENT = ("java.lang.ClassNotFoundException", "java.lang.NoClassDefFoundError")
_CAUSE_IS_PRINTED = (
    "Simulation terminated because of the preceding error",  # v5.1's, in place of System.exit.
    "EdgeCloudSim refused its settings",
)
_OTHER_API = (
    "NoSuchMethodError",
    "NoSuchFieldError",
    "NoSuchFieldException",
    "AbstractMethodError",
)


def _last_throwable(text: str) -> re.Match[str] | None:
    """Java prints the first cause last."""
    return next(reversed(list(_THROWABLE.finditer(text))), None)


def _described(found: re.Match[str]) -> str:
    kind, message = found["type"], " ".join((found["message"] or "").split())
    if kind in _ABSENT:
        return f"the class {message.replace('/', '.')} is neither in the build nor on `class_path`"
    text = kind.rpartition(".")[2] + (f": {message}" if message else "")
    if kind.endswith(_OTHER_API):
        text += ", so the classes do not fit this build, or it differs from v4.0 to v5.1"
    frame = _FRAME.search(found["frames"])
    return f"{text} (at {frame[1]})" if frame else text


def _after(log: str) -> str:
    """The last thing that the JVM printed."""
    last = log.strip().rpartition("\n")[2]
    if last.startswith("\t") and (found := _last_throwable(log)):
        return f"after {_described(found)}"
    return f"after printing {last.lstrip('.0123456789')[-300:]!r}"


def thrown(trace: str, log: str) -> OfframpError:
    """The error for a Java exception, given Py4J's text of it and the end of the JVM's log."""
    if not (found := _last_throwable(trace)):
        return SimulatorError(f"The simulator failed: {trace}")
    if found["type"] == _MISFIT:
        return SettingError(found["message"])
    if found["message"] in _CAUSE_IS_PRINTED:
        printed = re.sub(rf"(?m)^.*{found['message']}\n(\t.*\n?)*", "", log)
        return SimulatorError(f"EdgeCloudSim stopped, {_after(printed)}.")
    return SimulatorError(f"The simulator failed: {_described(found)}.")


def exit_cause(log: str, status: int) -> str:
    """Why the user's code called `System.exit`; empty if it did not."""
    before, called, caller = log.rpartition("System.exit was called by ")
    if not called:
        return ""
    text = f"The JVM ended with exit status {status}: System.exit was called by {caller.strip()}"
    return f"{text}, {_after(before)}."


def compile_failure(output: str) -> str:
    """The first of javac's errors, with the member or class that it is about."""
    errors = re.split(r"^.*?error: ", output, flags=re.MULTILINE)[1:] or [output]
    message, *details = errors[0].splitlines() or [""]
    facts = dict(re.findall(r"^ +(symbol|location|required): +(.*)$", "\n".join(details), re.M))
    if "symbol" in facts:
        owner = facts.get("location", "").rpartition(" ")[2]
        message = f"{owner or 'it'} has no {facts['symbol']}"
    elif missed := re.search(r"does not override abstract method (.*) in (\S+)", message):
        message = f"{missed[2]} asks for the method {missed[1]}"
    elif message.startswith("method does not override"):
        method = re.search(r"(\w+)\(", "\n".join(details))
        message = f"a method{f' {method[1]}' if method else ''} that it overrides is not there"
    elif "required" in facts:
        message += f" it takes ({facts['required']})"
    more = f" ({len(errors)} differences in all)" if len(errors) > 1 else ""
    return message + more
