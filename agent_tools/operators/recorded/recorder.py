"""A copy of the example that also saves its inputs and its results."""

from __future__ import annotations

from dataclasses import replace

from agent_tools.cpp.reader import read_source
from agent_tools.cpp.statements import Statement, walk
from agent_tools.operators.reading.program import Unreadable
from agent_tools.operators.recorded.buffers import Buffer, named_type
from agent_tools.operators.recorded.cutting import function_text
from agent_tools.operators.recorded.effects import Effects
from agent_tools.operators.recorded.shapes import Shaper
from agent_tools.operators.rendering import render_text
from agent_tools.operators.targets import Target
from agent_tools.workspace.generating import licence_of
from agent_tools.workspace.text import decode
from agent_tools.workspace.tree import Tree


def recorder_source(tree: Tree, target: Target, effects: Effects, buffers: list[Buffer]) -> tuple[str, str]:
    """The source that it takes the place of, and its text."""
    driver = effects.program.function
    for path in target.sources:
        data = decode(tree.read(path) or b"", path).replace("\r\n", "\n").encode()
        for own in read_source(data, bodies=False).declarations:
            if own.body and own.signature == driver.signature:
                before, after = data[: own.span.start].decode(), data[own.span.end :].decode()
                licence = licence_of(data)
                rest = before.removeprefix(licence.rstrip()).lstrip()
                head = render_text("recorded/record.h", example=path)
                return path, f"{licence}{head}\n{rest}{_with_records(effects, buffers)}{after}"
    raise Unreadable(f"{driver.name} stands in a header")


def _with_records(effects: Effects, buffers: list[Buffer]) -> str:
    added: dict[Statement, list[str]] = {}
    for buffer in buffers:
        sizes = Shaper(effects, buffer).sizes
        for one in buffer.transfers:
            given = f'"{buffer.key}", {one.address}, {one.size}{"".join(f", {size}" for size in sizes)}'
            line = f"RecordBuffer<{named_type(effects, one)}>({given});"
            waits = ["aclrtSynchronizeDevice();"] * ("MemcpyAsync" in one.statement.code)
            added.setdefault(one.statement, []).extend([*waits, line])
        for statement, room in buffer.allocations.items() if buffer.role == "output" else ():
            line = f"aclrtMemset({buffer.variable[1]}, {room}, 0, {room}); // as in the operator"
            added.setdefault(statement, []).append(line)

    def followed(statements: list[Statement]) -> list[Statement]:
        result = []
        for one in statements:
            result.append(replace(one, branches=[followed(branch) for branch in one.branches]))
            end = one.span._replace(start=one.span.end)
            result += [Statement("simple", end, line, line, None) for line in added.get(one, ())]
        return result

    program = replace(effects.program)
    program.body = followed(effects.program.body)
    return function_text(program, {}, set(walk(program.body)))
