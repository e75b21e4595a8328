"""Arrays as protobuf messages: a type, a shape and plain bytes."""

from collections.abc import Mapping
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from offramp.errors import OfframpError
from offramp_proto.policy_pb2 import Array

_DTYPES: dict[Array.Type, np.dtype[Any]] = {
    Array.BOOL: np.dtype(bool),
    Array.UINT8: np.dtype("u1"),
    Array.INT32: np.dtype("<i4"),
    Array.INT64: np.dtype("<i8"),
    Array.FLOAT32: np.dtype("<f4"),
    Array.FLOAT64: np.dtype("<f8"),
}
_TYPES = {dtype: kind for kind, dtype in _DTYPES.items()}
_MAX_AXES = 8


class WireError(OfframpError):
    """A message does not hold what it should."""


def write_array(message: Array, values: Any) -> None:
    array = np.asarray(values)
    if array.dtype not in _TYPES:
        array = array.astype("<i8" if array.dtype.kind in "iu" else "<f8", casting="same_kind")
    message.type = _TYPES[array.dtype]
    message.shape.extend(array.shape)
    message.data = array.tobytes()


def read_array(message: Array) -> NDArray[Any]:
    """A read-only array."""
    shape, data, dtype = tuple(message.shape), message.data, _DTYPES.get(message.type)
    if dtype is None or len(shape) > _MAX_AXES or prod(shape) * dtype.itemsize != len(data):
        raise WireError(
            f"{len(data)} bytes are no array of type {message.type} and shape {shape!r:.60}"
        )
    return np.frombuffer(data, dtype).reshape(shape)


def write_arrays(field: Mapping[str, Array], arrays: Mapping[str, Any]) -> None:
    for name, values in arrays.items():
        write_array(field[name], values)


def read_arrays(field: Mapping[str, Array]) -> dict[str, NDArray[Any]]:
    return {name: read_array(field[name]) for name in field}
