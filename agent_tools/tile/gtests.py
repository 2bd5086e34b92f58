"""The text of one GoogleTest case."""

from __future__ import annotations

from collections.abc import Iterator

from agent_tools.tile.cases import UnitCase
from agent_tools.tile.recording import Field, Logged

_WIDTH = 120


def test_case(fixture: str, case: UnitCase, logged: list[Logged]) -> str:
    lines = [line for comment in case.comments for line in _wrapped(comment, "// ", "//     ")]
    lines += [*_wrapped(f"TEST_F({fixture}, {case.name})", "", "    "), "{"]
    body = [
        *case.statements,
        "",
        "const auto& logs = AscendCCallLogger::Instance().GetLogs();",
        f"ASSERT_EQ(logs.size(), {len(logged)}U);",
    ]
    for first, count in _runs(logged):
        steps = _steps(logged[first], logged[first + 1]) if count > 1 else None
        place = _sum(first, 1, suffix="") if steps else str(first)
        body.append(f"for (uint64_t i = 0; i < {count}; ++i) {{" if steps else "{")
        checks = [f"const auto& log = logs[{place}];", *_assertions(logged[first], steps)]
        body += [*(f"    {line}" for line in checks), "}"]
    for line in body:
        indent = " " * (4 + len(line) - len(line.lstrip()))
        lines += _wrapped(line.lstrip(), indent, indent + "    ") if line else [""]
    return "\n".join([*lines, "}", "", ""])


def _steps(first: Logged, second: Logged) -> list[int] | None:
    """By how much each number grows from one call to the next. None if they differ in more than that."""
    if first[:2] != second[:2] or [field[:3] for field in first.fields] != [field[:3] for field in second.fields]:
        return None
    steps = []
    for before, after in zip(first.fields, second.fields, strict=True):
        if isinstance(before.value, int) and isinstance(after.value, int) and 0 <= before.value <= after.value:
            steps.append(after.value - before.value)
        elif before.value == after.value:
            steps.append(0)
        else:
            return None
    return steps


def _runs(logged: list[Logged]) -> Iterator[tuple[int, int]]:
    """The first call and the length of each stretch that one loop can check."""
    first = 0
    while first < len(logged):
        end = first + 1
        if end < len(logged) and (steps := _steps(logged[first], logged[end])):
            while end < len(logged) and _steps(logged[end - 1], logged[end]) == steps:
                end += 1
        yield first, end - first
        first = end


def _sum(start: int, step: int, suffix: str = "U") -> str:
    growth = ["i" if step == 1 else f"i * {step}{suffix}"] if step else []
    return " + ".join([f"{start}{suffix * (start >= 0)}"] * bool(start or not step) + growth)


def _assertions(call: Logged, steps: list[int] | None) -> Iterator[str]:
    yield f'ASSERT_EQ(log.name, "{call.instruction}");'
    yield f"ASSERT_EQ(log.args.size(), {call.argument_count}U);"
    opened: list[int] = []
    for field, step in zip(call.fields, steps or [0] * len(call.fields), strict=True):
        argument = f"log.GetArgsAt({field.argument})"
        if field.type == "tensor":
            yield _expectation(f"{argument}.GetInstAddr()", field, step)
            continue
        if field.argument not in opened:
            opened.append(field.argument)
            yield f"ASSERT_EQ({argument}.Type(), typeid({field.type}));"
        holder = f"params{len(opened) if len(opened) > 1 else ''}"
        if not field.name:
            yield _expectation(f"*{argument}.Value<{field.type}>()", field, step)
            continue
        if field is next(other for other in call.fields if other.argument == field.argument):
            yield f"const auto* {holder} = {argument}.Value<{field.type}>();"
        yield _expectation(f"{holder}->{field.name}", field, step)


def _expectation(actual: str, field: Field, step: int) -> str:
    if field.value in ("true", "false"):
        return f"ASSERT_{str(field.value).upper()}({actual});"
    return f"ASSERT_EQ({actual}, {_sum(field.value, step) if isinstance(field.value, int) else field.value});"


def _wrapped(text: str, first: str, later: str) -> list[str]:
    """Breaks a long line after its outermost comma or opening bracket that fits."""
    lines, indent = [], first
    while len(indent + text) > _WIDTH:
        depth, breaks = 0, []
        for place, character in enumerate(text[: _WIDTH - len(indent)]):
            depth += (character in "(<") - (character in ")>")
            if character in "(," and place > 8:
                breaks.append((-depth, place + 1))
        if not breaks:
            break
        cut = max(breaks)[1]
        lines.append(indent + text[:cut])
        text, indent = text[cut:].lstrip(), later
    return [*lines, indent + text]
