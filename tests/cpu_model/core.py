"""Runs a few lines of Ascend C on one core of the model, with NumPy arrays as its tensors."""

import ctypes
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import ml_dtypes
import numpy as np

from agent_tools.cpu_model.build import build
from agent_tools.project.model import Program
from agent_tools.workspace.tree import Tree

BF16, E4M3, E5M2 = ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2
ARCHS = ["2201", "3510"]
_TYPES = {"float16": "half", "float32": "float", "float8_e4m3fn": "fp8_e4m3fn_t", "float8_e5m2": "fp8_e5m2_t"}
_POSITIONS = {"L1": "A1", "L0A": "A2", "L0B": "B2", "L0C": "CO1", "UB": "VECCALC", "BT": "C2", "FB": "C2PIPE2GM"}

_SOURCE = """
#include "cpu_model/harness.h"
using namespace AscendC;
using cpu_model::Space;
extern "C" uint8_t* memory(int space, int core) {{ return cpu_model::local_memory(Space(space), core); }}
extern "C" const char* run(const int64_t* given) {{
    const cpu_model::Fault* fault = cpu_model::run_on_core([&] {{
        {declarations}
        {code}
    }});
    return !fault ? nullptr : fault->not_modelled ? "not modelled" : fault->message;
}}
"""


class Fault(Exception):
    pass


@dataclass
class At:
    """An array that is copied into a memory space before the run, and back after it."""

    space: str
    array: np.ndarray
    element: str = ""  # the C++ type, where NumPy has none for it
    vector_core: int = 0

    @property
    def type(self):
        name = self.array.dtype.name
        return self.element or _TYPES.get(name, f"{name}_t")


@cache
def _library(source, arch):
    tree = Tree(Path("/nonexistent"), {"test.cpp": source.encode()})
    library = ctypes.CDLL(str(build(tree, Program(("test.cpp",), arch, shared=True)).path))
    library.run.restype = ctypes.c_char_p
    library.memory.restype = ctypes.c_void_p
    return library


def run(arch, code, **variables):
    """Each keyword becomes a C++ variable: an At gives a tensor, and an int an int."""
    declarations, given, used, copies = [], [], {}, []
    for index, (name, value) in enumerate(variables.items()):
        if not isinstance(value, At):
            declarations.append(f"int {name} = given[{index}];")
            given.append(int(value))
        elif value.space == "GM":
            declarations.append(f"GlobalTensor<{value.type}> {name};")
            declarations.append(f"{name}.SetGlobalBuffer(({value.type}*)given[{index}]);")
            given.append(value.array.ctypes.data)
        else:
            position = f"TPosition::{_POSITIONS[value.space]}"
            declarations.append(f"LocalTensor<{value.type}> {name}({position}, given[{index}], 0);")
            given.append(used.get((value.space, value.vector_core), 0))
            used[value.space, value.vector_core] = given[-1] + -(-value.array.nbytes // 1024) * 1024
            copies.append((value, given[-1]))
    library = _library(_SOURCE.format(declarations="\n".join(declarations), code=code), arch)

    def address(tensor, offset):
        return library.memory(1 + list(_POSITIONS).index(tensor.space), tensor.vector_core) + offset

    tensors = [value for value in variables.values() if isinstance(value, At)]
    assert all(tensor.array.flags.c_contiguous for tensor in tensors)
    lent = [(ctypes.c_void_p(t.array.ctypes.data), t.array.nbytes) for t in tensors if t.space == "GM"]
    for pointer, size in lent:
        library.cpu_model_lend(pointer, ctypes.c_size_t(size))
    for tensor, offset in copies:
        ctypes.memmove(address(tensor, offset), tensor.array.ctypes.data, tensor.array.nbytes)
    fault = library.run((ctypes.c_int64 * len(given))(*given))
    for tensor, offset in copies:
        ctypes.memmove(tensor.array.ctypes.data, address(tensor, offset), tensor.array.nbytes)
    for pointer, _ in lent:
        library.cpu_model_take_back(pointer)
    if fault:
        raise Fault(fault.decode())


def numbers(shape, dtype, low=-8, high=8, seed=0):
    """Small whole numbers, which every type holds exactly."""
    return np.random.default_rng(seed).integers(low, high + 1, shape).astype(dtype)


def reals(shape, dtype, low=-4, high=4, seed=0):
    return np.random.default_rng(seed).uniform(low, high, shape).astype(dtype)


def tags(shape, dtype=np.int16):
    """Values that differ, as far as the type allows."""
    return (
        (np.arange(1, np.prod(shape) + 1) % (251 if np.dtype(dtype).itemsize == 1 else 32749))
        .astype(dtype)
        .reshape(shape)
    )


def blocked(matrix, columns=None, rows=16):
    """Pads a matrix with zeros, and cuts it into fractals: [row of fractals][column of fractals][row][column]."""
    columns = columns or 32 // matrix.itemsize
    padded = np.zeros(
        [-(-size // unit) * unit for size, unit in zip(matrix.shape, (rows, columns), strict=True)], matrix.dtype
    )
    padded[: matrix.shape[0], : matrix.shape[1]] = matrix
    return padded.reshape(-1, rows, padded.shape[1] // columns, columns).swapaxes(1, 2)


def zz(matrix, columns=None):
    return np.ascontiguousarray(blocked(matrix, columns))


def nz(matrix, columns=None):
    return np.ascontiguousarray(blocked(matrix, columns).swapaxes(0, 1))


def nibbles(values):
    """Packs pairs along the last axis, the first into the low half."""
    values = values.astype(np.uint8) & 15
    return np.ascontiguousarray(values[..., ::2] | values[..., 1::2] << 4)


def same(actual, expected):
    np.testing.assert_array_equal(np.asarray(actual, np.float64).ravel(), np.asarray(expected, np.float64).ravel())


def one_of(calls):
    """One program for many instructions, of which the variable `which` picks one. It saves a build for each."""
    return "".join(f"if (which == {index}) {{ {call}; }}\n" for index, call in enumerate(calls))
