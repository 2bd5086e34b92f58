"""The data that a copy is given. Memory repeats a table, so any address's value is known without storing it."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from agent_tools.cpp.dtypes import BITS, torch_name
from agent_tools.tile.variants import Variant

# A prime number of 8-byte words, so that an offset that is wrong by a power of two finds other data.
TABLE_BYTES = 4093 * 8
Values = NDArray[np.generic]
_CONVERTED = ("float", "int32_t", "half", "bfloat16_t")
TABLES = ("bits", "scales", *(f"{sign}{element}" for element in _CONVERTED for sign in "±+"))


def source_table(variant: Variant) -> str:
    """Any bits will do unless they are converted; then small even numbers survive every type and scale exactly."""
    src, dst = variant.elements
    if variant.spaces[0] != "L0C" and BITS[src] == BITS[dst]:
        return "bits"
    return f"{'+' if BITS[dst] == 8 else '±'}{src}"


@cache
def numbers(table: str) -> NDArray[np.float32]:
    random = np.random.default_rng(TABLES.index(table))
    if table == "scales":
        return random.choice(np.array([0.5, 1, 2], np.float32), TABLE_BYTES // 8)
    count = TABLE_BYTES * 8 // BITS[table[1:]]
    signs = random.choice([-1, 1], count) if table[0] == "±" else 1
    return (random.integers(1, 32, count) * 2 * signs).astype(np.float32)


@cache
def table_bytes(table: str) -> bytes:
    if table == "bits":
        return np.random.default_rng(0).bytes(TABLE_BYTES)
    if table == "scales":
        return numbers(table).view("<u4").astype("<u8").tobytes()
    return encoded(numbers(table), table[1:]).tobytes()


@cache
def table_elements(table: str, bits: int) -> Values:
    return as_elements(table_bytes(table), bits)


def as_elements(data: bytes, bits: int) -> Values:
    """The bit pattern of each element."""
    if bits > 4:
        return np.frombuffer(data, f"<u{bits // 8}")
    packed = np.frombuffer(data, np.uint8)
    return np.stack([packed & 15, packed >> 4], axis=1).ravel()


def encoded(values: NDArray[np.float32], element: str) -> Values:
    if element == "bfloat16_t":
        return values.view("<u2")[..., 1::2]
    return values.astype(torch_name(element)).view(f"<u{BITS[element] // 8}")


def look_up(table: Values, index: NDArray[np.int64], shift: int) -> Values:
    """The elements at some addresses, when memory starts `shift` words into the table."""
    return table[(index + shift * (len(table) * 8 // TABLE_BYTES)) % len(table)]
