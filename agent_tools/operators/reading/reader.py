"""One reading of an example, for both `optest add` and `torch-op new`."""

from __future__ import annotations

import re

from agent_tools.cpp.architectures import Arch
from agent_tools.operators.cases import default_cases
from agent_tools.operators.reading import surroundings
from agent_tools.operators.reading.flow import trace
from agent_tools.operators.reading.open_types import open_types
from agent_tools.operators.reading.program import Program, Unreadable, as_compiled
from agent_tools.operators.reading.signature import SignatureReader
from agent_tools.operators.reading.slicing import Slice
from agent_tools.operators.spec import Kernel, Spec
from agent_tools.operators.targets import Target
from agent_tools.project.checkout import Checkout
from agent_tools.workspace.repo import Repo
from agent_tools.workspace.tree import Tree


def read_spec(repo: Repo, target: Target) -> Spec:
    kernel = Kernel(target.kind, defines=list(target.defines))
    spec = Spec(target.example, target.executable, target.name, target.arch, kernel=kernel)
    try:
        reader = _read_into(spec, _find_program(repo, target))
    except Unreadable as why:
        spec.inputs, spec.outputs, spec.kernel.body = [], [], None
        spec.gaps = dict.fromkeys(spec.open_gaps(), "follows from kernel.body")
        spec.gaps["kernel.body"] = f"{why}; write the type stack and the launch"
        return spec
    # Who describes the tensors, or writes a reference, wants an operator with real shapes.
    is_described = (target.given or {}).keys() & {"inputs", "outputs", "reference"}
    if spec.reference or is_described or spec.kernel.setup is None or not any(reader.program.calls("ReadFile")):
        return spec
    try:
        return _from_script(repo, target, reader)
    except Unreadable as why:
        spec.gaps["reference"] += f" (the test cannot run the script in its place: {why})"
        return spec


def _from_script(repo: Repo, target: Target, reader: SignatureReader) -> Spec:
    from agent_tools.cpu_model.recipe import read_recipe
    from agent_tools.index.library import open_index
    from agent_tools.operators.reading.lengths import Lengths
    from agent_tools.operators.reading.scripted import with_script
    from agent_tools.project.examples import choose_examples

    def constant(name: str) -> str | None:
        found = (symbol.declaration.value for symbol in open_index(repo).table.named(name))
        values = {value.text for value in found if value}
        return values.pop() if len(values) == 1 else None

    [example] = choose_examples(repo, target.example, None, None)
    recipe = read_recipe(Tree(repo.root), example, target.executable)
    return with_script(reader, Lengths(reader.program, reader.sliced.flow, constant), recipe)


def _find_program(repo: Repo, target: Target) -> Program:
    checkout = Checkout(Tree(repo.root))
    for path in target.sources:
        data = surroundings.with_local_headers(checkout, path, [target.example, *target.include_dirs], {path})
        if program := Program.find(as_compiled(data, target.arch, list(target.defines))):
            return program
    raise Unreadable("no one function both allocates device memory and copies the result back")


def _read_into(spec: Spec, program: Program) -> SignatureReader:
    sliced = Slice(program, trace(program))
    signature = SignatureReader(program, sliced, spec)
    signature.bind()
    surroundings.replace_options(program)
    sliced.cut()
    signature.finish()

    kernel = spec.kernel
    kernel.cores, kernel.body = sliced.cores, sliced.text()
    kernel.declarations = surroundings.declarations_for(sliced)
    kernel.includes = surroundings.includes_for(program.source, kernel.code)
    kernel.defines = [*surroundings.settings_of(program.source), *kernel.defines]
    if parameters := surroundings.undefined_parameters(sliced):
        kernel.setup = None
        spec.gaps["kernel.setup"] = (
            f"define from sizes and scalars what the command line chooses: {'; '.join(parameters)}"
        )
    open_types(signature)
    spec.gaps["tolerance"] = "the example does not compare through a function with a constant rtol"
    spec.tolerance = _tolerance(program)
    spec.gaps["cases"] = (
        "give every free size and scalar a value, in cases with tails, full tiles, and several tiles on a core"
    )
    arch: Arch = "3510" if spec.arch == "3510" else "2201"
    spec.cases = None if parameters else default_cases(spec, arch, guards_shape=sliced.guards_shape)
    return signature


def _tolerance(program: Program) -> dict[str, float] | None:
    """The bound for short sums, which is the stricter, from the function that the example compares with."""
    for _, call in program.calls(r"(?:golden::)?CompareData\w*"):
        for function in program.source.declarations:
            if function.name == call.name.removeprefix("golden::"):
                code = program.source.text(function.span)
                if bound := re.search(r"\brtol\w* = 1(?:\.0)?f? / (\d+)", code):
                    return {"rtol": 1 / int(bound[1]), "atol": 1 / int(bound[1])}
    return None
