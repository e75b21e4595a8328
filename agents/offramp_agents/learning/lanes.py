"""Sixteen float32 numbers that a compiled loop holds in vector registers and treats as one.

Numba vectorises only long inner loops, and keeps their sums in memory. A small network's loops are
short, so `forward` spells the vectors out. LLVM maps them to whatever the processor has.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.extending import intrinsic, models, register_model

LANES = 16
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_FLOATS = types.Array(types.float32, 1, "C")


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(_Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Lanes) -> None:
        super().__init__(manager, kind, _VECTOR)


def _instruction(definition: Callable[..., Any]) -> Callable[..., Any]:
    """Compiled loops call it without its first argument."""
    return intrinsic(definition)


def _address(context: Any, builder: Any, array: Any, index: Any) -> Any:
    start = context.make_array(_FLOATS)(context, builder, array).data
    return builder.bitcast(builder.gep(start, [index]), _VECTOR.as_pointer())


def _spread(builder: Any, number: Any) -> Any:
    first = builder.insert_element(_VECTOR(None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


@_instruction
def load(typing: Any, array: Any, index: Any) -> Any:
    """array[index : index + LANES]"""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, *arguments), align=4, typ=_VECTOR)

    return _Lanes()(_FLOATS, types.intp), emit


@_instruction
def store(typing: Any, array: Any, index: Any, lanes: Any, floor: Any) -> Any:
    """array[index : index + LANES] = maximum(lanes, floor)"""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array, index, lanes, floor = arguments
        floor = _spread(builder, floor)
        lanes = builder.select(builder.fcmp_ordered("<", lanes, floor), floor, lanes)
        builder.store(lanes, _address(context, builder, array, index), align=4)

    return types.void(_FLOATS, types.intp, _Lanes(), types.float32), emit


@_instruction
def multiply_add(typing: Any, total: Any, lanes: Any, array: Any, index: Any) -> Any:
    """total + lanes * array[index], fused where the processor can"""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        total, lanes, array, index = arguments
        start = context.make_array(_FLOATS)(context, builder, array).data
        factor = _spread(builder, builder.load(builder.gep(start, [index])))
        product = builder.fmul(lanes, factor, flags=["contract"])
        return builder.fadd(total, product, flags=["contract"])

    return _Lanes()(_Lanes(), _Lanes(), _FLOATS, types.intp), emit
