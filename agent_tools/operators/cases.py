"""The cases of a generated test: the shapes of `run`, sized for a whole chip, since the test runs on one too."""

from __future__ import annotations

import re

from agent_tools.cpp.architectures import Arch
from agent_tools.cpu_model.shapes import shapes_for
from agent_tools.operators.spec import PLACEHOLDER, Spec

_SCALAR_VALUES = (0.75, -0.5, 1.25, 0.25)
_FEW_TILES = ("ragged", "aligned", "deep")
_AXES = {"batch": "count", "m": "m", "n": "n", "k": "k"}


def default_cases(spec: Spec, arch: Arch, *, guards_shape: bool) -> dict[str, dict[str, float]] | None:
    """None where the problem is no matmul. `guards_shape`: the example refuses some problems, as a rule a deep K."""
    used = {*spec.dims, *PLACEHOLDER.findall(spec.kernel.code)}
    if "int" in spec.scalars.values() or len(spec.scalars) > len(_SCALAR_VALUES) or "m" not in used:
        return None
    has_groups = any(tensor.ends_of for tensor in spec.inputs)
    cases: dict[str, dict[str, float]] = {}
    for shape in shapes_for({"m", "count"} if has_groups else {"m"}):
        if shape.name not in _FEW_TILES and _limits_tiles(spec):
            continue
        for_vectors = "m == 1" in spec.requires
        sizes = (shape.shallow() if guards_shape else shape).on_whole_chip(arch).sizes
        case: dict[str, float] = {name: sizes[axis] for name, axis in _AXES.items() if name in used}
        # With one row, the tiles can only lie along N.
        case |= {"m": 1, "n": max(sizes["m"], sizes["n"])} if for_vectors else {}
        cases[shape.name] = case | dict(zip(spec.scalars, _SCALAR_VALUES, strict=False))
    return cases


def _limits_tiles(spec: Spec) -> bool:
    """Whether the kernel refuses a problem by comparing it with the number of cores."""
    code = spec.kernel.code
    cores = "|".join([r"\$cores", *re.findall(r"(\w+) = \$cores;", code)])
    return bool(re.search(rf"\bif \([^;{{]*(?:{cores})\b[^;{{]*\{{\s*\$refuse", code))
