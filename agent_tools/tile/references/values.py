"""Numbers as each element type stores them."""

from __future__ import annotations

from functools import cache
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from agent_tools.cpp.dtypes import BITS, torch_name

Numbers = NDArray[np.float64]
Places = NDArray[np.int64]
INT4 = "AscendC::int4b_t"
# How far a result may lie from the exact one, as a share of its size plus one: a few roundings.
TOLERANCE = {"float": 1e-5, "half": 6e-3, "bfloat16_t": 4e-2}


def is_known(element: str) -> bool:
    return element in (INT4, "uint16_t") or torch_name(element) is not None


def is_integer(element: str) -> bool:
    return "int" in element


@cache
def _dtype(element: str) -> np.dtype[Any]:
    name = "int4" if element == INT4 else torch_name(element) or element.removesuffix("_t")
    return np.dtype(getattr(ml_dtypes, name, name))


def _stored(numbers: Numbers, element: str) -> NDArray[Any]:
    dtype = _dtype(element)
    if is_integer(element):
        limits = ml_dtypes.iinfo(dtype)  # type: ignore[no-untyped-call]
        numbers = np.clip(np.rint(numbers), float(limits.min), float(limits.max))
    elif BITS[element] == 8:
        largest = float(ml_dtypes.finfo(dtype).max)  # type: ignore[no-untyped-call]
        numbers = np.clip(numbers, -largest, largest)
    with np.errstate(all="ignore"):
        return np.asarray(numbers).astype(dtype)


def rounded(numbers: Numbers, element: str) -> Numbers:
    """To the nearest, ties to even. Integers and 8-bit floats stop at their largest value."""
    return _stored(numbers, element).astype(np.float64)


def bits_of(element: str) -> int:
    return 4 if element == INT4 else _dtype(element).itemsize * 8


def to_bytes(numbers: Numbers, element: str) -> bytes:
    stored = _stored(numbers, element)
    if element != INT4:
        return stored.tobytes()
    halves = stored.view(np.uint8) & 15
    return bytes((halves[::2] | halves[1::2] << 4).tobytes())


def from_patterns(patterns: NDArray[Any], element: str) -> Numbers:
    dtype = _dtype(element)
    with np.errstate(invalid="ignore"):
        return patterns.astype(f"<u{dtype.itemsize}").view(dtype).astype(np.float64)


def grid(*axes: tuple[int, int], first: int = 0) -> Places:
    """The offsets of a tensor whose axes each have a length and a stride."""
    places = np.array(first, np.int64)
    for length, stride in axes:
        places = places[..., None] + np.arange(length) * stride
    return places
