"""The compiled loop that rings the doorbell and waits, and the machine instructions it needs.

Plain loads and stores would not do: a compiler may move them, and so may an ARM processor.
"""

import platform
import time
from collections.abc import Callable
from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba import extending, types
from numba.core import cgutils

from offramp.compiled import compiled
from offramp.runtime.doorbell import UNANSWERED, Word
from offramp.state import Array

_intrinsic: Callable[[Any], Callable[..., Any]] = extending.intrinsic
"""Such a function returns its signature and a builder of its code. Callers leave out `typing`."""
_INT, _LONG = ir.IntType(32), ir.IntType(64)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    words = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.gep(words.data, [arguments[1]])


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> None:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


@_intrinsic
def _load(typing: Any, words: Any, index: Any) -> Any:
    """Reads a word, and then sees all that its writer wrote before it."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load_atomic(_address(context, builder, signature, arguments), "acquire", 8)

    return types.int64(words, types.int64), build


@_intrinsic
def _store(typing: Any, words: Any, index: Any, value: Any) -> Any:
    """Writes a word after all that this thread wrote before."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments)
        builder.store_atomic(arguments[2], address, "release", 8)

    return types.none(words, types.int64, types.int64), build


@_intrinsic
def _now_ns(typing: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        fields = cgutils.alloca_once(builder, ir.ArrayType(_LONG, 2))
        _call(builder, "clock_gettime", _INT, _INT(time.CLOCK_MONOTONIC), fields)
        seconds, nanoseconds = cgutils.unpack_tuple(builder, builder.load(fields))
        return builder.add(builder.mul(seconds, _LONG(10**9)), nanoseconds)

    return types.int64(), build


@_intrinsic
def _pause(typing: Any) -> Any:
    """Leaves an x86 core to its other hardware thread for a moment, which may be the JVM's."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        if platform.machine() == "x86_64":
            _call(builder, "llvm.x86.sse2.pause", ir.VoidType())

    return types.none(), build


@compiled(inline="always")
def _reaches(words: Array, word: int, request: int, within_ns: int) -> bool:
    give_up_ns = _now_ns() + within_ns
    while _load(words, word) != request:
        if not _load(words, Word.WATCHED.value) or _now_ns() > give_up_ns:
            return bool(_load(words, word) == request)
        _pause()
    return True


@compiled(nogil=True)
def ring(words: Array, request: int, patience_ns: int) -> int:
    """The request's result, or `UNANSWERED` if the watcher has left, is held up or has failed."""
    _store(words, Word.REQUEST.value, request)
    if not _reaches(words, Word.TAKEN.value, request, patience_ns // 4):
        _store(words, Word.WATCHED.value, 0)  # It is not running, so the next steps do not wait.
        return UNANSWERED
    if not _reaches(words, Word.ANSWERED.value, request, 2 * patience_ns):
        return UNANSWERED
    return int(_load(words, Word.RESULT.value))
