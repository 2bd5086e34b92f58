"""Where an example's data comes from and goes: made on the host, uploaded, written by the kernel, downloaded."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from agent_tools.cpp.lists import arguments_of, find_calls
from agent_tools.cpp.statements import Statement
from agent_tools.operators.reading.program import Program, Unreadable

NAME = re.compile(r"(?<![\w.$])(?<!::)(?<!->)[A-Za-z_]\w*")
MAKES_DATA = re.compile(r"\b(?:Fill\w*Data|Gen\w*(?:Data|List)|ReadFile|rand)\s*[<(]")
_CALL = re.compile(r"[\w:]+(?:<[^=]*>)?\s*\(")
_METHOD_CALL = re.compile(r"(\w+)(?:\[.*?\])?(?:\.|->)\w+")
PRINTS = re.compile(r"(?:std::)?(?:cout|cerr|printf|fprintf)\b")


class Copy(NamedTuple):
    statement: Statement
    device: str
    host: str
    source: str  # the expression that is copied from
    size: str


@dataclass
class Flow:
    allocations: dict[Statement, tuple[str, str]]  # the pointer and its size
    uploads: list[Copy]
    downloads: list[Copy]
    writers: dict[Statement, list[Statement]]  # by the statement that declares what they write
    made: dict[str, Statement]  # variables filled with random numbers or from files, and the statement that fills each


def trace(program: Program) -> Flow:
    flow = Flow({}, [], [], defaultdict(list), {})
    for statement, call in program.calls("aclrtMalloc|aclrtMemcpy"):
        given = [argument.text for argument in call.arguments]
        if call.name == "aclrtMalloc" and len(given) == 3:
            flow.allocations[statement] = _variable(program, given[0], statement), given[1]
        elif len(given) == 5:
            _note_copy(flow, program, statement, given)
    _note_writers(flow, program)
    return flow


def _variable(program: Program, expression: str, user: Statement) -> str:
    locals_used = (program.local(name, user) for name in NAME.findall(expression))
    return next((found.name for found in locals_used if found and found.kind != "alias"), "")


def _note_copy(flow: Flow, program: Program, statement: Statement, arguments: list[str]) -> None:
    into, _, out_of, size, direction = arguments
    target, origin = _variable(program, into, statement), _variable(program, out_of, statement)
    place, pointer = (into, target) if direction.endswith("TO_DEVICE") else (out_of, origin)
    if not pointer or re.search(r"[.\[+]|->", place):
        raise Unreadable(f"the device buffer `{place}` is no local variable of its own")
    if direction.endswith("HOST_TO_DEVICE"):
        flow.uploads.append(Copy(statement, target, origin, out_of, size))
    elif direction.endswith("DEVICE_TO_HOST"):
        flow.downloads.append(Copy(statement, origin, target, out_of, size))


def _note_writers(flow: Flow, program: Program) -> None:
    copies = {copy.statement: copy.device for copy in flow.uploads}
    copies |= {copy.statement: copy.host for copy in flow.downloads}
    for statement in program.statements:
        if statement in copies:
            written = [copies[statement]]
        elif MAKES_DATA.search(statement.code):
            written = [_variable(program, target, statement) for target in filled_by(statement)]
            flow.made |= {name: statement for name in written if name and name not in flow.made}
        else:
            written = _written_by(statement) + _written_by_helpers(program, statement)
        for name in written:
            if (declaring := program.declaring(name, statement)) and declaring is not statement:
                flow.writers[declaring].append(statement)


def filled_by(statement: Statement) -> list[str]:
    maker = MAKES_DATA.search(statement.code)
    assert maker
    if maker[0].startswith(("Fill", "ReadFile", "GenRandom")):
        position = 1 if maker[0].startswith("ReadFile") else 0
        return arguments_of(statement.code[maker.start() :])[position : position + 1]
    return [declared.name for declared in statement.declares] or _written_by(statement)


def _written_by_helpers(program: Program, statement: Statement) -> list[str]:
    """What the example's own functions are handed by reference, wherever in the statement they are called."""
    written = []
    for call in find_calls(program.source, within=statement.span):
        for helper in program.source.declarations:
            if helper.kind == "function" and helper.name == call.name.rpartition("::")[2] and not call.launch:
                pairs = zip(helper.inputs, call.arguments, strict=False)
                written += [given.text for taken, given in pairs if "&" in taken.type and "const" not in taken.type]
    return written


def _written_by(statement: Statement) -> list[str]:
    """Errs towards too many: a call may write any variable that it is handed."""
    code = statement.code
    if statement.kind != "simple" or statement.declares or PRINTS.match(code) or re.search(r"<<<|\baclrt\w+\(", code):
        return statement.writes
    if method_call := _METHOD_CALL.match(code):
        return [*statement.writes, method_call[1]]
    handed = arguments_of(code) if _CALL.match(code) else []
    return [*statement.writes, *(argument.removesuffix(".data()") for argument in handed)]
