"""Reads YAML text so that an empty value is not null, and no number is misread."""

import re
from itertools import pairwise
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.constructor import ConstructorError, SafeConstructor
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.reader import ReaderError

from offramp.errors import SettingError

MAX_VALUES = 100_000
HOW_TO_WRITE_NUMBERS = "write numbers with a decimal point and no separators, as in 0.5 or 1000"
POINT_OR_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}\.000")
_DECIMAL_OR_OCTAL = re.compile(r"[-+]?0+[1-7][0-7]+")
_LEADING_ZERO = re.compile(r"[-+]?\d+,0\d.*")
_ONE_NUMBER = re.compile(r"[-+]?(0,\d+|[1-9]\d{0,2},\d{3}(\.\d+)?)")


class MaybeThousands(float):
    """A number written like 10.000, which is 10000 in many countries. Its key decides."""


def _refusal(node: Node, problem: str) -> ConstructorError:
    return ConstructorError(problem=problem, problem_mark=node.start_mark)


def _joined(left: Node, right: Node) -> str:
    """The text of two numbers that only a comma parts, or else nothing."""
    if not (isinstance(left, ScalarNode) and isinstance(right, ScalarNode)):
        return ""
    text = f"{left.value},{right.value}"
    tight = right.end_mark.index - left.start_mark.index == len(text)
    return text if tight and re.fullmatch(r"[-+]?[\d.]+,\d.*", text) else ""


def _comma_refusal(node: Node, text: str) -> ConstructorError:
    fix = f"{HOW_TO_WRITE_NUMBERS}, and put a space after a comma that parts two values"
    return _refusal(node, f"{text} is ambiguous: {fix}")


class _Constructor(SafeConstructor):
    def null(self, node: ScalarNode) -> dict[str, Any] | None:
        return {} if node.value == "" else None

    def whole_number(self, node: ScalarNode) -> int:
        if _DECIMAL_OR_OCTAL.fullmatch(text := node.value):
            problem = f"{text} is ambiguous: write {int(text)}, or {int(text, 8)} if it is octal"
            raise _refusal(node, problem)
        return self.construct_yaml_int(node)

    def real_number(self, node: ScalarNode) -> float:
        number = self.construct_yaml_float(node)
        return MaybeThousands(number) if POINT_OR_THOUSANDS.fullmatch(node.value) else number

    def construct_sequence(self, node: SequenceNode, deep: bool = False) -> Any:
        """`[1,2,3]` is a list, but `[1,000]`, `[900, 1,100]` and `[1,5, 2,5]` are in doubt."""
        pairs = [_joined(left, right) for left, right in pairwise(node.value)]
        spaced = not all(pairs)
        in_twos = spaced and len(pairs) % 2 and all(pairs[::2]) and not any(pairs[1::2])
        for entry, text in zip(node.value, pairs, strict=False):
            if in_twos or _LEADING_ZERO.fullmatch(text) or (spaced and _ONE_NUMBER.fullmatch(text)):
                raise _comma_refusal(entry, text)
        return super().construct_sequence(node, deep)

    def construct_mapping(self, node: MappingNode, deep: bool = False) -> Any:
        """YAML takes `{gips: 0,5}` for a value of 0 and an empty key 5."""
        for (_, value), (key, following) in pairwise(node.value):
            if following.value == "" and (text := _joined(value, key)):
                raise _comma_refusal(value, text)
        return super().construct_mapping(node, deep)


_Constructor.add_constructor("tag:yaml.org,2002:null", _Constructor.null)
_Constructor.add_constructor("tag:yaml.org,2002:int", _Constructor.whole_number)
_Constructor.add_constructor("tag:yaml.org,2002:float", _Constructor.real_number)


def load_yaml(text: bytes, source: str) -> Any:
    """The values of a YAML text. One that is left empty is `{}`: a section with no changes."""
    reader = YAML(typ="safe", pure=True)
    reader.Constructor = _Constructor
    try:
        values = reader.load(text)
    except ReaderError as error:
        raise SettingError(f"{source} is not UTF-8 text: see position {error.position}.") from None
    except (YAMLError, ValueError, TypeError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{source}, line {mark.line + 1}" if mark else source
        problem = str(getattr(error, "problem", None) or error)
        if "\N{NO-BREAK SPACE}".encode() in text:
            problem += "; the text has a no-break space, which YAML does not take for a space"
        if r"'\t'" in problem:
            problem += "; indent with spaces, not tabs"
        raise SettingError(f"{where}: {problem}") from None
    pending = [values]
    for _ in range(MAX_VALUES):  # Aliases can make a short text stand for endless values.
        if not pending:
            return values
        if isinstance(value := pending.pop(), dict | list):
            pending += list(value.values() if isinstance(value, dict) else value)[:MAX_VALUES]
        if len(pending) > MAX_VALUES:
            break
    raise SettingError(f"{source} holds more than the limit of {MAX_VALUES:,} values.")
