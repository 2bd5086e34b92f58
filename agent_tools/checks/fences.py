"""The rule for a code fence that is not closed, and so shows what follows it as code."""

import re
from collections.abc import Iterator

from agent_tools.checks.rules import Problem

_OPENING = re.compile(rb"[ \t]*(`{3,}|~{3,})")


def fence_problems(data: bytes, start: int, code_end: int, end: int) -> Iterator[Problem]:
    """The block lies from `start` to `end`, and its code ends at `code_end`."""
    opening = _OPENING.match(data, start)
    if not opening:
        return
    fence = opening[1]
    code_start = data.find(b"\n", start, end) + 1 or end
    if fence not in data[max(code_start, code_end) : end]:
        message = f"this {fence.decode()} is never closed, so what follows shows as code"
        yield Problem(*opening.span(1), "unclosed-fence", message)
    elif data.find(fence, code_start, code_end) >= 0 and (
        inner := re.compile(rb"^[ \t>]*%b+([A-Za-z][\w+#-]*)\s*$" % fence, re.M).search(data, code_start, code_end)
    ):
        message = f"this block is still open where a {inner[1].decode()} block begins; close it, or use a longer fence"
        yield Problem(*opening.span(1), "unclosed-fence", message)
