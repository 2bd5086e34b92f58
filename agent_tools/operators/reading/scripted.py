"""For an example whose data comes from a script: the test runs that script, and needs no formula.

Only the script knows what its bytes mean, so each tensor is a flat array and the sizes are scalars.
"""

from __future__ import annotations

import json
import re
from dataclasses import replace

from agent_tools.cpp.architectures import Arch
from agent_tools.cpp.statements import Statement
from agent_tools.cpu_model.arguments import Usage
from agent_tools.cpu_model.recipe import Recipe
from agent_tools.cpu_model.shapes import shapes_for
from agent_tools.operators.formulas import names_in
from agent_tools.operators.reading.flow import Copy
from agent_tools.operators.reading.lengths import Lengths
from agent_tools.operators.reading.program import Program, Unreadable
from agent_tools.operators.reading.signature import SignatureReader, other_use_of
from agent_tools.operators.spec import Spec, Tensor

# A script often computes row by row, so the case with the most tiles would take too long.
_SHAPES = ("ragged", "aligned", "reuse", "tall", "deep")


def with_script(reader: SignatureReader, lengths: Lengths, recipe: Recipe) -> Spec:
    """The spec with its gaps filled. Raises Unreadable if the example does not fit."""
    spec, program, flow = reader.spec, reader.program, reader.sliced.flow
    sizes = [name for name in ("batch", "m", "n", "k") if spec.kernel.mentions(name)]
    arguments = _script_arguments(recipe, sizes)
    if spec.scalars or len(spec.outputs) != 1 or any(t.on_host for t in spec.inputs) or spec.outputs[0].starts_as:
        raise Unreadable("it has scalars, host tensors or several results")
    files = _files_read(program)

    def flat(tensor: Tensor, copies: list[Copy]) -> tuple[Tensor, Copy]:
        copy = next(copy for copy in copies if copy.device == reader.device_variables[tensor.name])
        dtype = tensor.dtype or "uint8"
        return replace(tensor, dtype=dtype, shape=[lengths.elements(copy.size, dtype, copy.statement)]), copy

    def loaded(variable: str, dtype: str | None, tensor: Tensor, user: Statement) -> str:
        if variable not in files or not dtype:
            raise Unreadable(f"{variable} is not read from one file")
        if change := other_use_of(program, variable, files[variable][1], user):
            raise Unreadable(f"the example goes on with `{change.code}`")
        return f'from_script("{files[variable][0]}", torch.{dtype}, {tensor.sizes[0]}, {arguments})'

    inputs = []
    for tensor, copy in (flat(tensor, flow.uploads) for tensor in spec.inputs):
        inputs.append(replace(tensor, make=loaded(copy.host, tensor.dtype, tensor, copy.statement)))
    output, download = flat(spec.outputs[0], flow.downloads)
    comparison, expected = _comparison(program, download)
    if not spec.outputs[0].dtype or other_use_of(program, download.host, download.statement):
        raise Unreadable("its result is not compared as it is")
    reference = loaded(expected, reader.dtype_of(expected, comparison), output, comparison)
    if any(name not in sizes for tensor in (*inputs, output) for name in names_in(tensor.sizes[0])):
        raise Unreadable("a length depends on a size that the kernel is not given")
    filled = replace(spec, inputs=inputs, outputs=[output], reference=reference, script=recipe.script)
    return replace(
        filled,
        scalars=dict.fromkeys(sizes, "int"),
        cases=_cases(sizes, recipe, "3510" if spec.arch == "3510" else "2201"),
    )


def _script_arguments(recipe: Recipe, sizes: list[str]) -> str:
    """As Python: the README's, with the names of the sizes in place of their values."""
    if not recipe.script or not recipe.program or recipe.ties_sizes or sizes[-3:] != ["m", "n", "k"]:
        raise Unreadable("its README has no commands for a script and the program that take M, N and K")
    words = recipe.script_arguments(sizes, len(sizes))
    if not words or not set(sizes) <= set(words):
        raise Unreadable(f"its README does not show where {recipe.script} takes the sizes")
    return ", ".join(word if word in sizes else json.dumps(word, ensure_ascii=False) for word in words)


def _files_read(program: Program) -> dict[str, tuple[str, Statement]]:
    """For each variable, the name of the file that fills it, and the statement."""
    found = {}
    for statement, call in program.calls("ReadFile"):
        path, buffer = (argument.text for argument in [*call.arguments, *call.arguments][:2])
        declaring = program.declaring(re.sub(r"\.c_str\(\)$", "", path), statement)
        if name := re.search(r'([\w.-]+)"[\s);]*$', declaring.text if declaring else path):
            found[buffer.removesuffix(".data()")] = name[1], statement
    return found


def _comparison(program: Program, download: Copy) -> tuple[Statement, str]:
    calls = list(program.calls(r"(?:golden::)?CompareData\w*"))
    given = [argument.text for argument in calls[0][1].arguments] if len(calls) == 1 else []
    if len(given) != 3 or given[0] != download.host:
        raise Unreadable("it does not compare its whole result in one call")
    return calls[0][0], given[1]


def _cases(sizes: list[str], recipe: Recipe, arch: Arch) -> dict[str, dict[str, float]]:
    """Within the limits that the README states."""
    usage = Usage(sizes, recipe.documented, recipe.readme)
    shapes = (shape.on_whole_chip(arch) for shape in shapes_for({"m"}) if shape.name in _SHAPES)
    return {shape.name: dict(zip(sizes, map(int, usage.choices(shape)[0]), strict=False)) for shape in shapes}
