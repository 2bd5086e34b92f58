"""Races, hangs and broken protocols, as the model logged them."""

import posixpath
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile

from agent_tools.cpu_model.debug_info import Line, calling_function, calling_line
from agent_tools.cpu_model.sync_rules import RULES

_SHOWN_CALLS = 4
_QUEUE_CALLS = {
    ("MTE2", "V"): "with a queue at VECIN, call EnQue after {first} and DeQue before {second}",
    ("V", "MTE3"): "with a queue at VECOUT, call EnQue after {first} and DeQue before {second}",
    ("MTE2", "MTE3"): "with a TQueBind from VECIN to VECOUT, call EnQue after {first} and DeQue before {second}",
    ("V", "MTE2"): "with a queue at VECIN, call FreeTensor only after {first} and AllocTensor before {second}",
    ("MTE3", "V"): "with a queue at VECOUT, call FreeTensor only after {first} and AllocTensor before {second}",
}


@dataclass
class Access:
    """One instruction's part in a finding."""

    instruction: str
    action: str
    pipe: str
    core: str
    block: int
    path: str
    line: int
    calls: list[str]  # that led to it, the innermost first

    def summary(self) -> str:
        return f"{self.instruction} {self.action} on {self.pipe} of {self.core}"

    def text(self, last_calls: Collection[str]) -> str:
        chain = [f"{self.path}:{self.line}", *self.calls]
        shown = next((at for at, call in enumerate(chain) if call in last_calls), _SHOWN_CALLS)
        calls = (f"\n      called from {call}" for call in self.calls[:shown])
        return f"{self.summary()} at {self.path}:{self.line}{''.join(calls)}"


@dataclass
class Finding:
    """With two accesses, `path` and `line` are in the function where their calls part, which is where the fix goes."""

    rule: str
    severity: str
    path: str
    line: int
    message: str
    other: str  # the line of the earlier access, in that same function
    fix: str
    accesses: list[Access]  # the earlier first
    memory: str = ""
    bytes: list[int] | None = None  # the first and the last of one run of them

    def key(self) -> Hashable:
        lines = frozenset([f"{self.path}:{self.line}", self.other])
        return self.rule, lines, frozenset(access.pipe for access in self.accesses)

    def line_of_text(self) -> str:
        last = self.accesses[-1]
        more = f"; {self.fix}" if self.memory else self.other and f" (the other is at {self.other})"
        return f"{self.path}:{self.line}: {last.instruction} on {last.core}: {self.message}{more}"

    def text(self) -> str:
        here = f"{self.path}:{self.line}"
        head = f"{self.severity}: {here}: {self.accesses[-1].instruction}: {self.message} [{self.rule}]"
        # The calls above those two lines are the same for both.
        parted = {here, self.other} if self.memory and here != self.other else set()
        return "\n  ".join([head, *(access.text(parted) for access in self.accesses), f"fix: {self.fix}"])


def read_finding(kind: str, message: str, details: str) -> Finding:
    """`details` has a line with the rule, then the later place, the earlier, and a wait that nearly orders them."""
    (rule, memory, first, last, in_queue), *places = (line.split("\t")[1:] for line in details.splitlines())
    stacks = [stack_of(place[5:]) for place in places]
    found = list(map(_access, places, stacks))
    accesses, stacks = found[1::-1], stacks[1::-1]
    if places[1:]:
        message = message.replace(f"which {places[1][0]} ", f"which {found[1].instruction} ", 1)
    earlier, later = _where_calls_part(stacks[0], stacks[-1]) if memory else (stacks[0][0], stacks[-1][0])
    fix = _fix_of_wait(found[2], found[0]) if found[2:] else _fix(rule, accesses[0], accesses[-1], earlier, later)
    if in_queue == "1" and rule == "pipe-race" and (calls := _QUEUE_CALLS.get((accesses[0].pipe, accesses[-1].pipe))):
        fix = f"{calls.format(first=earlier, second=later)}; or {fix}"
    return Finding(
        rule,
        "error" if kind == "fail" else "warning",
        later.path,
        later.line,
        message,
        str(earlier) if len(places) > 1 else "",
        fix,
        accesses,
        memory.replace(" ./", " "),
        [int(first), int(last)] if memory else None,
    )


def _access(place: Sequence[str], stack: Sequence[Line]) -> Access:
    action, pipe, core, block = place[1:5]
    instruction = api_called(place[5:]) or place[0]
    return Access(instruction, action, pipe, core, int(block), stack[0].path, stack[0].line, list(map(str, stack[1:])))


def distinct(findings: Iterable[Finding]) -> list[Finding]:
    """One for a pair of lines, errors first, and a cause before what may follow from it.

    A hang can cause all the others. An instruction that reads too early also overtakes all before the write.
    """
    first: dict[Hashable, Finding] = {}
    turns: dict[tuple[str, int], int] = {}
    for finding in findings:
        first.setdefault(finding.key(), finding)
        turns.setdefault((finding.path, finding.line), len(turns))

    def rank(one: Finding) -> tuple[bool, bool, int, bool]:
        return (
            one.rule != "hang",
            one.severity != "error",
            turns[one.path, one.line],
            one.accesses[-1].action != "reads",
        )

    return sorted(first.values(), key=rank)


def stack_of(fields: Sequence[str]) -> list[Line]:
    """The instruction's own line, then those of its callers. The checkout's files have relative paths."""
    path, line, *frames = fields
    found = (calling_line(program, int(offset, 16)) for program, offset in zip(frames[::2], frames[1::2], strict=True))
    stack = [frame for frame in found if frame and not posixpath.isabs(frame.path)]
    site = Line(posixpath.normpath(path) if path else "", int(line))
    if not stack or (site.line and not posixpath.isabs(site.path)):
        stack[: bool(stack) and stack[0].path == site.path] = [site]
    return stack


def api_called(fields: Sequence[str]) -> str:
    """The function of the vendor's headers that the checkout's code called. Our own headers say it themselves."""
    path, _, *frames = fields
    inner = None
    for program, offset in () if path else zip(frames[::2], frames[1::2], strict=True):
        line = calling_line(program, int(offset, 16))
        if line and not posixpath.isabs(line.path):
            return calling_function(*inner) if inner else ""
        inner = (program, int(offset, 16)) if line else inner
    return ""


def _where_calls_part(one: list[Line], other: list[Line]) -> tuple[Line, Line]:
    pairs = list(zip(reversed(one), reversed(other), strict=False))
    shared = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
    return pairs[shared] if shared < len(pairs) else (one[0], other[0])


def _fix_of_wait(wait: Access, later: Access) -> str:
    caller = f" (called from {wait.calls[0]})" if wait.calls else ""
    return (
        f"the wait at {wait.path}:{wait.line}{caller} holds only PIPE_{wait.pipe}: make it name PIPE_{later.pipe}, "
        f"or pass it on with the event {wait.pipe}_{later.pipe}"
    )


def _fix(rule: str, earlier: Access, later: Access, first: Line, second: Line) -> str:
    pipe = earlier.pipe
    if rule == "pipe-race" and "S" in (earlier.pipe, later.pipe) and later.core.startswith("cube"):
        rule, pipe = "pipe-barrier", "ALL"  # a cube core has no events with its scalar unit
    set_flag, wait_flag = _cross_core_pair(earlier, later)
    fix = RULES[rule].remedy.format(
        first=first,
        second="that line runs again" if first == second and rule.endswith("barrier") else second,
        pipe=pipe,
        other=later.pipe,
        set_flag=set_flag,
        wait_flag=wait_flag,
    )
    both_write = rule == "core-race" and "reads" not in (earlier.action, later.action)
    return f"give each core its own bytes, or {fix}" if both_write else fix


def _cross_core_pair(earlier: Access, later: Access) -> tuple[str, str]:
    kinds = {access.core.split()[0] for access in (earlier, later)}
    if len(kinds) == 2 and earlier.block != later.block:
        return "SyncAll<false>", "the same on the other cores"
    mode = 2 if len(kinds) == 2 else int(earlier.block == later.block)
    # What the scalar unit has done comes before a flag on any pipe.
    pipe = earlier.pipe if earlier.pipe != "S" else "FIX" if earlier.core.startswith("cube") else "MTE3"
    return f"CrossCoreSetFlag<{mode}, PIPE_{pipe}>", "its CrossCoreWaitFlag"
