"""An example's host program: the function that uploads, launches and compares, as it is compiled."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from agent_tools.cpp.architectures import holds_on
from agent_tools.cpp.lists import find_calls
from agent_tools.cpp.masking import blank
from agent_tools.cpp.model import Call, Declaration, Source, Span
from agent_tools.cpp.reader import read_source
from agent_tools.cpp.statements import Statement, read_body, walk
from agent_tools.cpp.templates.aliases import Aliases, truth

_NUMBER = re.compile(r"-?\d+\.?\d*(?:e-?\d+)?(?=[fFuU]?$)")
_ABOUT_THE_CORE = re.compile(r"\b__(?:DAV_|CCE_AICORE|NPU_DEVICE|NPU_HOST)")


class Unreadable(Exception):
    """The example is built in a way that the reader does not follow. The message says how."""


def as_compiled(data: bytes, arch: str, defines: list[str]) -> Source:
    """The file without the conditional branches that are not taken."""
    source = read_source(data)
    values = {"CATLASS_ARCH": arch, "__NPU_ARCH__": arch}
    values |= {name: value or "1" for name, _, value in (define.partition(" ") for define in defines)}
    dead: list[Span] = []
    left_open: set[int] = set()
    taken_before: dict[int, bool | None] = {}

    def is_live(offset: int) -> bool:
        return not any(span.holds(offset) for span in dead)

    for guard in source.guards:
        # A kernel is compiled once for each kind of core, so such a choice stays in the code.
        if _ABOUT_THE_CORE.search(guard.condition) or guard.directive.start in left_open:
            left_open.add(guard.body.end)
            continue
        values.update(
            (m.name, m.body) for m in source.macros if m.span.start < guard.body.start and is_live(m.span.start)
        )
        condition = re.sub(r"defined\s*\(\s*(\w+)\s*\)", lambda name: str(int(name[1] in values)), guard.condition)
        condition = re.sub(r"\b[A-Za-z_]\w*", lambda name: values.get(name[0], "0"), condition)
        holds = True if guard.condition == "else" else holds_on(f"CATLASS_ARCH && ({condition})", arch)
        if holds is None and is_live(guard.body.start):
            raise Unreadable(f"only a compiler can judge `#if {guard.condition}`")
        earlier = taken_before.get(guard.directive.start, False)
        taken_before[guard.body.end] = earlier or holds
        if earlier or not holds:
            dead.append(guard.body)
    for span in dead:
        data = data[: span.start] + blank(data[span.start : span.end]) + data[span.end :]
    return read_source(data) if dead else source


@dataclass
class Program:
    source: Source
    function: Declaration
    # Whether a branch was chosen by comparing two types, so that the types can no longer vary.
    depends_on_types: bool = False

    @classmethod
    def find(cls, source: Source) -> Program | None:
        for found in source.declarations:
            if found.kind == "function" and found.body:
                code = source.code[found.body.start : found.body.end]
                if b"ACL_MEMCPY_DEVICE_TO_HOST" in code and b"aclrtMalloc" in code:
                    return cls(source, found)
        return None

    @cached_property
    def aliases(self) -> Aliases:
        return Aliases(self.source.declarations)

    @cached_property
    def body(self) -> list[Statement]:
        return self._without_dead_branches(read_body(self.source, self.function))

    @cached_property
    def statements(self) -> list[Statement]:
        return list(walk(self.body))

    def calls(self, name: str) -> Iterator[tuple[Statement, Call]]:
        for statement in self.statements:
            for call in find_calls(self.source, name, statement.span):
                yield statement, call

    def declaring(self, name: str, user: Statement) -> Statement | None:
        """The statement that declares the local `name` as `user` sees it."""
        around = [user, *user.ancestors()]
        for statement, declared in reversed(self._locals.get(name, [])):
            visible = statement in around or not declared.block or declared.block.holds(user.span.start)
            if statement.span.start <= user.span.start and visible:
                return statement
        return None

    def local(self, name: str, user: Statement) -> Declaration | None:
        statement = self.declaring(name, user)
        return next(declared for declared in statement.declares if declared.name == name) if statement else None

    def type_of(self, name: str, user: Statement) -> str:
        declared = self.local(name, user)
        return self.aliases.expand(declared.type, declared.span.start) if declared else ""

    def origin(self, expression: str, user: Statement) -> str:
        """What a variable was first set to, followed through other variables."""
        declared = self.local(expression, user)
        if not declared or not declared.value or declared.value.text == expression:
            return self.aliases.expand(expression, user.span.start)
        return self.origin(declared.value.text.removeprefix("{").removesuffix("}"), user)

    def number(self, expression: str, user: Statement) -> float | None:
        found = _NUMBER.match(self.origin(expression, user))
        return None if not found else int(found[0]) if found[0].lstrip("-").isdigit() else float(found[0])

    @cached_property
    def _locals(self) -> dict[str, list[tuple[Statement, Declaration]]]:
        found: dict[str, list[tuple[Statement, Declaration]]] = {}
        for statement in self.statements:
            for declared in statement.declares:
                found.setdefault(declared.name, []).append((statement, declared))
        return found

    def _without_dead_branches(self, statements: list[Statement]) -> list[Statement]:
        live = []
        for statement in statements:
            holds = self._truth(statement) if statement.code.startswith("if constexpr") else None
            if holds is not None:
                statement.branches = statement.branches[:1] if holds else statement.branches[1:]
                statement.kind, statement.text, statement.code = "block", "", ""
            statement.branches = [self._without_dead_branches(branch) for branch in statement.branches]
            if statement.kind != "block" or statement.branches:
                live.append(statement)
        return live

    def _truth(self, statement: Statement) -> bool | None:
        test = statement.condition
        if not re.fullmatch(r"!?[\w:]+<[\w:, ]+>", test):
            return None
        holds = truth(self.aliases.expand(test, statement.span.start))
        self.depends_on_types |= holds is not None and "is_void" not in test
        return holds
