"""Code as a tree of statements. What the parser does not understand is kept, as part of a simple statement."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from agent_tools.cpp.lists import one_line, piece
from agent_tools.cpp.masking import plain_statements
from agent_tools.cpp.model import Declaration, Source, Span
from agent_tools.cpp.reader import syntax_tree

if TYPE_CHECKING:
    from tree_sitter import Node

Kind = Literal["simple", "if", "loop", "block"]
_KINDS: dict[str, Kind] = {
    "if_statement": "if",
    "compound_statement": "block",
    **dict.fromkeys(("for_statement", "for_range_loop", "while_statement", "switch_statement"), "loop"),
}
_DEEPEST = 100  # what nests deeper, such as the end of a long chain of `else if`, stays one statement
_BRACES = ("compound_statement", "field_declaration_list")


@dataclass(eq=False)
class Statement:
    kind: Kind
    span: Span  # of a compound statement, only its head
    code: str  # on one line, without comments or the insides of strings
    text: str  # as written, less its indentation
    parent: Statement | None
    condition: str = ""
    branches: list[list[Statement]] = field(default_factory=list)
    declares: list[Declaration] = field(default_factory=list)
    writes: list[str] = field(default_factory=list)  # the variables that it assigns to or takes the address of

    def ancestors(self) -> Iterator[Statement]:
        if self.parent:
            yield self.parent
            yield from self.parent.ancestors()


def walk(statements: Iterable[Statement]) -> Iterator[Statement]:
    for statement in statements:
        yield statement
        for branch in statement.branches:
            yield from walk(branch)


def read_body(source: Source, function: Declaration) -> list[Statement]:
    """`do`, `try`, lambdas and local classes stay whole, so that any statement can be left out."""
    assert function.body
    return _Reader(source, function, function.body, opens_all=False).read()


def read_declaration(source: Source, found: Declaration) -> list[Statement]:
    """A function, class or variable, with all its braces opened. What follows them is a statement of its own."""
    return _Reader(source, found, found.span, opens_all=True).read()


@dataclass
class _Reader:
    """Offsets count from the start of `span`, as the parser's do."""

    source: Source
    owner: Declaration
    span: Span
    opens_all: bool

    def read(self) -> list[Statement]:
        root = syntax_tree(plain_statements(self.source.code[slice(*self.span)]))
        end = self.span.end - self.span.start
        if not self.opens_all and root.child_count == 1 and root.children[0].type in _BRACES:
            return self._branch(root.children[0], None)
        return self._sequence(root.children, 0, end, None)

    def _branch(self, node: Node, parent: Statement | None) -> list[Statement]:
        if node.type in _BRACES:
            return self._sequence(node.children[1:-1], node.start_byte + 1, node.end_byte - 1, parent)
        return self._sequence([node], _start_of(node), node.end_byte, parent)

    def _sequence(self, nodes: list[Node], start: int, end: int, parent: Statement | None) -> list[Statement]:
        """A label, or anything else that is no statement by itself, becomes the beginning of the next one."""
        statements = []
        may_nest = not parent or len(list(parent.ancestors())) < _DEEPEST
        for node in self._flattened(nodes):
            if may_nest and (bodies := self._bodies(node)):
                statements.append(self._compound(node, bodies, start, parent))
                start = bodies[-1].end_byte
            if self._ends_statement(node) and start < node.end_byte:
                statements.append(self._statement("simple", node, start, node.end_byte, parent))
                start = node.end_byte
        statements.append(self._statement("simple", None, start, end, parent))
        return [statement for statement in statements if statement.branches or statement.code.strip("; ")]

    def _flattened(self, nodes: list[Node]) -> Iterator[Node]:
        for node in nodes:
            is_open = node.type in ("case_statement", "ERROR") or (self.opens_all and node.type == "try_statement")
            yield from self._flattened(node.children) if is_open else [node]

    def _ends_statement(self, node: Node) -> bool:
        ends = (b";", b"}") if node.type.endswith(("_statement", "_definition")) else (b";",)
        return self.source.code.endswith(ends, 0, self.span.start + node.end_byte)

    def _bodies(self, node: Node) -> list[Node]:
        if node.type == "if_statement":
            otherwise = node.child_by_field_name("alternative")
            return [*node.children_by_field_name("consequence"), *(otherwise.named_children[-1:] if otherwise else ())]
        if _KINDS.get(node.type) == "loop":
            return node.children_by_field_name("body")
        if node.type in _BRACES:
            return [node]
        opens = self.opens_all and node.type not in ("argument_list", "binary_expression", "field_expression")
        return [body for child in node.named_children for body in self._bodies(child)] if opens else []

    def _compound(self, node: Node, bodies: list[Node], start: int, parent: Statement | None) -> Statement:
        statement = self._statement(_KINDS.get(node.type, "block"), node, start, _start_of(bodies[0]), parent)
        if test := node.child_by_field_name("condition") if node.type != "for_statement" else None:
            first, last = (self.span.start + offset for offset in test.byte_range)
            statement.condition = one_line(self.source.code[first + 1 : last - 1])
        statement.branches = [self._branch(body, statement) for body in bodies]
        return statement

    def _statement(self, kind: Kind, node: Node | None, start: int, end: int, parent: Statement | None) -> Statement:
        code, span = piece(self.source.code, self.span.start + start, self.span.start + end)
        column = span.start - self.source.data.rfind(b"\n", 0, span.start) - 1
        text = re.sub(rf"\r?\n[ \t]{{0,{column}}}", "\n", self.source.text(span))
        statement = Statement(kind, span, code, text, parent)
        statement.declares = [member for member in self.owner.members if span.holds(member.name_span.start)]
        statement.writes = list(_written(node, start, end)) if node else []
        return statement


def _start_of(body: Node) -> int:
    """With the words before it that the parser did not see."""
    return body.start_byte if body.type in _BRACES or not body.prev_sibling else body.prev_sibling.end_byte


def _written(root: Node, start: int, end: int) -> Iterator[str]:
    pending = [root]
    while pending:
        node = pending.pop()
        pending += [child for child in node.named_children if child.start_byte < end and child.end_byte > start]
        takes_address = node.type == "pointer_expression" and node.children[0].type == "&"
        if takes_address or node.type in ("assignment_expression", "update_expression"):
            while inner := node.named_child(0) if node.named_child_count else None:
                node = inner
            yield (node.text or b"").decode(errors="replace")
