"""Finds where a function launches kernels."""

import re
from collections.abc import Container
from functools import partial

from agent_tools.cpp.lists import find_calls
from agent_tools.cpp.statements import Statement
from agent_tools.cpp.type_names import parse_type
from agent_tools.operators.reading.program import Program


def rewrite_launches(program: Program, launchers: Container[str]) -> tuple[list[Statement], set[Statement]]:
    """Makes `adapter(stream, cores)` and `RunAdapter(adapter, ...)` one call that also finds the workspace.

    Returns the statements that launch, and those that declare the adapters which are now unused.
    """
    kernel_of = _adapters(program)
    launches, initialized = [], {}

    def kernel_behind(user: Statement, name: str) -> str | None:
        declaring = program.declaring(name, user)
        return kernel_of.get(declaring) if declaring else None

    def kernel_or_same(user: Statement, name: re.Match[str]) -> str:
        return kernel_behind(user, name[0]) or name[0]

    for statement in (statement for statement in program.statements if statement.kind == "simple"):
        statement.text = re.sub(
            r"\b\w+(?=::(?:Arguments|Params)\b)", partial(kernel_or_same, statement), statement.text
        )
        calls = find_calls(program.source, r"\w+(?:\.Initialize|\.Run)?", statement.span)
        if any(call.launch or call.name in launchers for call in calls):
            launches.append(statement)
        for call in calls:
            adapter, _, method = call.name.partition(".")
            given = [argument.text for argument in call.arguments]
            if adapter == "RunAdapter" and len(given) >= 4:
                adapter, initialized[given[0]], given = given[0], given[1], given[2:]
            if not (kernel := kernel_behind(statement, adapter)) or not given:
                continue
            if method == "Initialize":
                initialized[adapter] = given[0]
            elif adapter in initialized and len(given) >= 2:
                statement.text = f"$launch<{kernel}>({initialized[adapter]}, {given[0]}, {given[1]});"
                launches.append(statement)
    return launches, set(kernel_of)


def _adapters(program: Program) -> dict[Statement, str]:
    """The statements that declare a `Device...<Kernel>` alias or variable, each with its kernel."""
    kernel_of: dict[Statement, str] = {}
    for statement in program.statements:
        for declared in statement.declares:
            written = parse_type(declared.value.text if declared.kind == "alias" and declared.value else declared.type)
            alias = program.declaring(written.name, statement)
            if written.base_name.startswith("Device") and written.arguments and not written.suffix:
                kernel_of[statement] = str(written.arguments[0])
            elif alias and alias in kernel_of:
                kernel_of[statement] = kernel_of[alias]
    return kernel_of
