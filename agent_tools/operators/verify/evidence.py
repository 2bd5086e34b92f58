"""Gives a reference the inputs of a recorded run, and compares it with that run's results. It runs in the harness."""

from __future__ import annotations

import inspect
import math
from typing import Any

import torch
from torch import Tensor

from agent_tools.operators.recording import Evidence
from agent_tools.operators.rendering import render
from agent_tools.operators.spec import FRACTAL_LAYOUTS, Spec
from agent_tools.operators.spec import Tensor as Described

# The results are the kernel's, which the example's own comparison has put within one tolerance of its golden values.
_SLACK = 2


class NotRecorded(Exception):
    """The record does not hold what the reference needs, in the form that the spec gives."""


def disagreement(spec: Spec, evidence: Evidence) -> str:
    """Empty if the reference gives the example's results."""
    names: dict[str, Any] = {"torch": torch}
    exec(render("checks.py", spec), names)
    wanted = inspect.signature(names["reference"]).parameters
    numbers = _numbers(spec, evidence)
    arguments = {name: _argument(spec, evidence, numbers, name) for name in wanted}
    results = [_tensor(evidence, numbers, output, f"{output.name}.out") for output in spec.outputs]
    rows = _rows_in_groups(spec, arguments, numbers)
    rtol, atol = (_SLACK * (spec.tolerance or {})[name] for name in ("rtol", "atol"))
    try:
        expected = names["reference"](**arguments)
        for result, values in zip(results, expected if len(results) > 1 else [expected], strict=True):
            torch.testing.assert_close(result[:rows], values.double()[:rows], rtol=rtol, atol=atol)
    except Exception as error:  # the reference is the caller's code
        return " ".join(" ".join(str(error).splitlines()[:4]).split())[:300] or type(error).__name__
    return ""


def _rows_in_groups(spec: Spec, arguments: dict[str, Any], numbers: dict[str, int]) -> int | None:
    """An example's groups need not reach the last row, as a reference may expect. So the last one is made longer."""
    for tensor in spec.inputs:
        if tensor.name in arguments and tensor.ends_of == spec.outputs[0].sizes[0]:
            rows: int = arguments[tensor.name][-1]
            arguments[tensor.name][-1] = numbers[tensor.ends_of]
            return rows
    return None


def _numbers(spec: Spec, evidence: Evidence) -> dict[str, int]:
    whole = [*spec.dims, *(name for name, kind in spec.scalars.items() if kind == "int")]
    if missing := [name for name in whole if name not in evidence.numbers]:
        raise NotRecorded(f"it has no size called {missing[0]}")
    numbers = {name: evidence.numbers[name] for name in whole}
    for name, formula in spec.derived.items():
        numbers[name] = eval(formula, {}, numbers)
    return numbers


def _argument(spec: Spec, evidence: Evidence, numbers: dict[str, int], name: str) -> object:
    if name in numbers:
        return numbers[name]
    if name in spec.scalars:
        return _tensor(evidence, numbers, Described(name, "float32", ["1"]), f"{name}.in").item()
    tensor = next(tensor for tensor in spec.inputs if tensor.name == name)
    holder = next((output.name for output in spec.outputs if output.starts_as == name), name)
    values = _tensor(evidence, numbers, tensor, f"{holder}.in")
    return values.long().tolist() if tensor.ends_of else values


def _tensor(evidence: Evidence, numbers: dict[str, int], tensor: Described, key: str) -> Tensor:
    name, _, side = key.partition(".")
    path = evidence.folder / f"{evidence.variables.get(name)}.{side}"
    if not path.is_file():
        raise NotRecorded(f"none of its buffers is {tensor.name}")
    dtype, shape = getattr(torch, tensor.dtype or ""), [eval(size, {}, numbers) for size in tensor.sizes]
    is_turned, is_fractal = tensor.layout in ("ColumnMajor", "nZ"), tensor.layout in FRACTAL_LAYOUTS
    shape[-2:] = shape[-2:][:: -1 if is_turned else 1]
    width = 32 // dtype.itemsize
    stored = [*shape[:-2], -(-shape[-1] // width), -(-shape[-2] // 16) * 16, width] if is_fractal else shape
    data = bytearray(path.read_bytes())
    if len(data) != math.prod(stored) * dtype.itemsize:
        raise NotRecorded(f"its buffer for {tensor.name} has another length")
    values = torch.frombuffer(data, dtype=dtype).double().view(stored)
    if is_fractal:
        values = values.transpose(-3, -2).flatten(-2)[..., : shape[-2], : shape[-1]]
    return values.mT if is_turned else values
