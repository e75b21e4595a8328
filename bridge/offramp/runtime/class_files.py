"""What compiled Java classes mention, read from their files without a JVM."""

import re
import struct
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path

from offramp.errors import HostError, SettingError

_TEXT, _CLASS, _STRING = 1, 7, 8
_SIZES = (0, 3, 0, 5, 5, 9, 9, 3, 3, 5, 5, 5, 5, 0, 0, 4, 3, 5, 5, 3, 3)
"""Of each kind of constant, by its tag in chapter 4.4 of the JVM specification."""


def class_bytes(class_name: str, class_path: Sequence[Path]) -> bytes | None:
    """The file of a class, or None if it is not on this class path."""
    file = class_name.replace(".", "/") + ".class"
    for entry in class_path:
        root = zipfile.Path(entry) if zipfile.is_zipfile(entry) else entry
        if (root / file).is_file():
            return (root / file).read_bytes()
    return None


def java_of(class_name: str, class_path: Sequence[Path]) -> int | None:
    """The oldest Java that loads a class, or None if it is not on this class path."""
    code = class_bytes(class_name, class_path)
    return None if code is None else int.from_bytes(code[6:8]) - 44


def _constants(code: bytes) -> Iterator[tuple[int, str]]:
    """The texts, classes and strings of a class file, each with its tag."""
    texts, links = {}, []
    index, at = 1, 10
    while index < int.from_bytes(code[8:10]):
        tag, number = struct.unpack_from(">BH", code, at)
        at += _SIZES[tag]
        if tag == _TEXT:
            texts[index] = code[at : at + number].decode(errors="replace")
            at += number
        elif tag in (_CLASS, _STRING):
            links.append((tag, number))
        index += 2 if _SIZES[tag] == 9 else 1
    yield from ((_TEXT, text) for text in texts.values())
    yield from ((tag, texts[number]) for tag, number in links)


@dataclass
class Mentions:
    """What a class and all the classes that it uses contain."""

    strings: set[str] = field(default_factory=set)
    """The string literals."""
    names: dict[str, set[str]] = field(default_factory=dict)
    """For each class, the names of the methods and fields that it has or uses."""

    @classmethod
    def of(cls, class_name: str, class_path: Sequence[Path]) -> Mentions:
        found, pending = cls(), [class_name]
        while pending:
            if (name := pending.pop()) in found.names:
                continue
            found.names[name] = set()
            try:
                constants = (
                    list(_constants(code)) if (code := class_bytes(name, class_path)) else []
                )
            except struct.error, LookupError:
                raise HostError(f"The file of the class {name} is damaged.") from None
            found.names[name].update(text for tag, text in constants if tag == _TEXT)
            found.strings.update(text for tag, text in constants if tag == _STRING)
            used = (text.replace("/", ".") for tag, text in constants if tag == _CLASS)
            pending += [one for one in used if not one.startswith(("[", "java.", "org.cloudbus."))]
        return found

    def without(self, strings: Iterable[str]) -> Mentions:
        """Leaves out strings that are known to mean something else."""
        return Mentions(self.strings.difference(strings), self.names)

    def check_name(self, kind: str, name: str, listed: Sequence[str], *, strict: bool) -> None:
        """Refuses a name that the code never compares with, and would take for some other one.

        Without `strict`, only what looks like a misspelling is refused.
        """
        words = {text for text in self.strings if re.fullmatch(r"[\w.-]{3,}", text)}
        prefixes = tuple(word for word in words if word.endswith(("_", "-")))
        if name in listed or name in self.strings or name.startswith(prefixes):
            return
        by_upper = {word.upper(): word for word in (*sorted(words), *listed)}
        if close := get_close_matches(name.upper(), by_upper, n=1, cutoff=0.8):
            raise SettingError(f"Unknown {kind} {name!r}; did you mean {by_upper[close[0]]!r}?")
        if strict:
            raise SettingError(f"Unknown {kind} {name!r}; choose from {', '.join(listed)}.")
