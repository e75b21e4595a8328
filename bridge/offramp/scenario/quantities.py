"""The kinds of number that settings hold. A range may be written as one number."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema

BITS_PER_KB = 8000
MAX_GIPS = 1_000_000
MAX_COORDINATE_M = 1e8
MAX_VMS = 1000


def _as_pair(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else (value, value)


def _ordered(pair: tuple[float, float]) -> tuple[float, float]:
    if pair[0] > pair[1]:
        raise ValueError("a range is [low, high]")
    return pair


def _above_zero(pair: tuple[float, float]) -> tuple[float, float]:
    if pair[1] <= 0:
        raise ValueError("must be greater than 0")
    return pair


def _fits_cloudsim(pair: tuple[float, float]) -> tuple[float, float]:
    if pair[1] > MAX_GIPS:
        raise ValueError(f"is above the limit of {MAX_GIPS:,}")
    return pair


def _range_schema(most: float) -> WithJsonSchema:
    number = {"type": "number", "minimum": 0, "maximum": most}
    pair = {"type": "array", "items": number, "minItems": 2, "maxItems": 2}
    return WithJsonSchema({"anyOf": [number, pair]})


Amount = Annotated[float, Field(ge=0, le=1e15)]
Positive = Annotated[float, Field(gt=0, le=1e15)]
Share = Annotated[float, Field(ge=0, le=1)]
Percent = Annotated[float, Field(ge=0, le=100)]
Coordinate = Annotated[float, Field(ge=-MAX_COORDINATE_M, le=MAX_COORDINATE_M)]
Range = Annotated[
    tuple[Amount, Amount], BeforeValidator(_as_pair), AfterValidator(_ordered), _range_schema(1e15)
]
PositiveRange = Annotated[Range, AfterValidator(_above_zero)]
ShareRange = Annotated[
    tuple[Share, Share], BeforeValidator(_as_pair), AfterValidator(_ordered), _range_schema(1)
]
Gips = Annotated[PositiveRange, AfterValidator(_fits_cloudsim), _range_schema(MAX_GIPS)]
Vms = Annotated[int, Field(ge=1, le=MAX_VMS)]
Cores = Annotated[int, Field(ge=1, le=1024)]
