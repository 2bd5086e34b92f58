"""Fills the templates, and the placeholders in a spec's C++."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from agent_tools.cpp.dtypes import DTYPES
from agent_tools.operators.formulas import to_cpp
from agent_tools.operators.spec import PLACEHOLDER, Spec
from agent_tools.workspace.generating import templates_in

if TYPE_CHECKING:
    from jinja2 import Environment

_TEMPLATES = Path(__file__).with_name("templates")
KERNEL_ATTRIBUTES = {"cube": "__cube__", "vec": "__vector__", "mix": "__mix__(1, 2)"}


def render(template: str, spec: Spec, licence: str = "", **values: object) -> str:
    """An operator with a recording has templates of its own for some files."""
    is_own = spec.recording and (_TEMPLATES / f"recorded/{template}.j2").is_file()
    return licence + render_text(f"recorded/{template}" if is_own else template, spec=spec, **values)


def render_text(template: str, **values: object) -> str:
    return _environment().get_template(f"{template}.j2").render(**values).strip("\n") + "\n"


def has_our_checks(test: bytes, spec: Spec) -> bool:
    """Whether a test file holds the spec's cases, reference and comparison as they are generated."""
    return b"".join(render("checks.py", spec).encode().split()) in b"".join(test.split())


def kernel_code(spec: Spec, meanings: Mapping[str, str]) -> tuple[str, str]:
    """The declarations and the statements. A type that `meanings` leaves out is the spec's own."""
    if spec.recording:
        return spec.kernel.declarations, ""
    known = {"launch": "LaunchKernel", "refuse": "RefuseProblem"}
    for tensor in spec.tensors:
        known[f"{tensor.name}_type"] = DTYPES[tensor.dtype or ""].ascend
        known[f"{tensor.name}_layout"] = f"Catlass::layout::{tensor.layout}"
    known |= meanings
    statements = "\n".join(part.rstrip() + "\n" for part in (spec.kernel.setup, spec.kernel.body) if part)
    declarations, body = (
        PLACEHOLDER.sub(lambda name: known[name[1]], part).strip("\n")
        for part in (spec.kernel.declarations, statements)
    )
    return declarations, body


def unused_name(spec: Spec, wanted: str) -> str:
    """A name for a parameter that the example's own code does not use."""
    while re.search(rf"(?<![\w$]){wanted}\b", re.sub(r"//.*", "", spec.kernel.code)):
        wanted = f"op{wanted[0].upper()}{wanted[1:]}"
    return wanted


def _as_function_body(python: str) -> str:
    return python.strip() if re.search(r"\breturn\b", python) else f"return {python.strip()}"


@cache
def _environment() -> Environment:
    environment = templates_in(_TEMPLATES)
    environment.filters |= {
        "cpp": to_cpp,
        "python": json.dumps,
        "function_body": _as_function_body,
        "used_in": lambda names, code: [name for name in names if re.search(rf"(?<![\w.]){name}\b", code)],
        "tuple": lambda items: f"({', '.join(items)}{',' * (len(items) == 1)})",
    }
    environment.globals |= {"DTYPES": DTYPES, "KERNEL_ATTRIBUTES": KERNEL_ATTRIBUTES}
    return environment
