"""Walks tree-sitter's tree and collects declarations."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

from agent_tools.cpp.lists import one_line, parameters_at, piece, split_list
from agent_tools.cpp.model import Declaration, Kind, Piece, Span

if TYPE_CHECKING:
    from tree_sitter import Node

_TYPE_KINDS: dict[str, Kind] = {
    "struct_specifier": "struct",
    "class_specifier": "class",
    "union_specifier": "union",
    "enum_specifier": "enum",
}
_WITH_DECLARATORS = ("declaration", "field_declaration", "function_definition", "type_definition")
_TRANSPARENT = ("ERROR", "linkage_specification", "declaration_list")
_STATEMENTS = frozenset(
    [f"{word}_statement" for word in ("compound", "if", "for", "while", "do", "switch", "case", "try")]
    + ["else_clause", "for_range_loop", "ERROR"]
)
_NAME_AND_ARGUMENTS = re.compile(rb"(operator\s*(?:\(\s*\)|\[\s*\]|[^\w\s(]+|[\w\s:*&<>]+)|~?\w+)\s*(<)?")
_ACCESS = re.compile(r"^(?:(?:public|protected|private|virtual) )+")
_SPACE = re.compile(rb"\s*")


class Collector:
    """Reads the tree of `code[offset:]`. Text comes from `code`, so it keeps the vendor words the parser never saw."""

    def __init__(self, code: bytes, offset: int, bodies: bool) -> None:
        self.code = code
        self.offset = offset
        self.bodies = bodies

    def span(self, node: Node) -> Span:
        return Span(node.start_byte + self.offset, node.end_byte + self.offset)

    def text(self, node: Node) -> str:
        return one_line(self.code[node.start_byte + self.offset : node.end_byte + self.offset])

    def children(self, parent: Node, scope: str, access: str = "public") -> Iterator[Declaration]:
        previous_end = parent.start_byte if parent.parent else 0
        for node in parent.children:
            kind = node.type
            if kind == "namespace_definition":
                name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
                if body:
                    yield from self.children(body, _join(scope, self.text(name)) if name else scope)
            elif kind in _TRANSPARENT:
                yield from self.children(node, scope, access)
            elif kind == "access_specifier":
                access = self.text(node)
            elif node.is_named:
                for declaration in self.declared_by(node, scope, self._start(previous_end, node)):
                    declaration.access = access
                    yield declaration
            previous_end = node.end_byte

    def _start(self, previous_end: int, node: Node) -> int:
        """Where a declaration starts, counting the hidden words before it but no macro statement."""
        start, end = previous_end + self.offset, node.start_byte + self.offset
        start = max(start, self.code.rfind(b";", start, end) + 1, self.code.rfind(b")\n", start, end) + 1)
        return end - len(self.code[start:end].lstrip())

    def declared_by(self, node: Node, scope: str, start: int) -> Iterator[Declaration]:
        kind = node.type
        if kind == "template_declaration":
            yield from self._template(node, scope, start)
        elif kind in _TYPE_KINDS:
            yield from self._type(node, scope, start)
        elif kind == "alias_declaration":
            if name := node.child_by_field_name("name"):
                alias = self._named("alias", name, scope, Span(start, self.span(node).end))
                alias.value = piece(self.code, self.code.find(b"=", alias.name_span.end) + 1, alias.span.end - 1)
                yield alias
        elif kind in _WITH_DECLARATORS:
            specifier = node.child_by_field_name("type")
            declarators = node.children_by_field_name("declarator")
            names_a_type = specifier and specifier.type in _TYPE_KINDS
            if specifier and names_a_type and (not declarators or specifier.child_by_field_name("body")):
                yield from self._type(specifier, scope, start)
            for declarator in declarators:
                yield from self._declarator(node, declarator, declarators[0], scope, start)

    def _template(self, node: Node, scope: str, start: int) -> Iterator[Declaration]:
        listed = node.child_by_field_name("parameters")
        for child in node.named_children[1:]:
            for declaration in self.declared_by(child, scope, start):
                if listed and declaration.parameters is None:
                    declaration.parameters = parameters_at(self.code, self.span(listed).start)
                yield declaration

    def _named(self, kind: Kind, name: Node, scope: str, span: Span, head_end: int | None = None) -> Declaration:
        while name.type == "qualified_identifier" and (inner := name.child_by_field_name("name")):
            if owner := name.child_by_field_name("scope"):
                scope = _join(scope, self.text(owner).partition("<")[0])
            name = inner
        name_span = self.span(name)
        arguments = None
        if match := _NAME_AND_ARGUMENTS.match(self.code, name_span.start):
            name_span = Span(*match.span(1))
            if match[2]:
                arguments = split_list(self.code, match.start(2))[0]
        signature = one_line(self.code[span.start : head_end or span.end]).rstrip("; ")
        text = one_line(self.code[name_span.start : name_span.end])
        text = re.sub(r"^operator ?\( ?\)", "operator()", text)
        return Declaration(kind, text, scope, span, name_span, 0, signature, arguments=arguments)

    def _type(self, node: Node, scope: str, start: int) -> Iterator[Declaration]:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name is None:
            return
        end = self.span(node).end
        after = _SPACE.match(self.code, end)
        if after and self.code.startswith(b";", after.end()):
            end = after.end() + 1
        braces = self.span(body) if body else None
        found = self._named(_TYPE_KINDS[node.type], name, scope, Span(start, end), braces.start if braces else None)
        found.body = braces
        if body and braces:
            found.bases = self._bases(node, braces.start)
            if found.kind == "enum":
                found.members = tuple(self._enumerators(body, found.qualified_name))
            else:
                access = "private" if found.kind == "class" else "public"
                found.members = tuple(self.children(body, found.qualified_name, access))
                found.assertions = tuple(self._assertions(body))
            for member in found.members:
                member.block = braces
        yield found

    def _bases(self, node: Node, end: int) -> tuple[Piece, ...]:
        clause = next((child for child in node.children if child.type == "base_class_clause"), None)
        if clause is None:
            return ()
        commas = [self.span(child).start for child in clause.children if child.type == ","]
        cuts = [self.span(clause).start, *commas, end]
        bases = []
        for start, stop in pairwise(cuts):
            base = piece(self.code, start + 1, stop)
            access = _ACCESS.match(base.text)
            bases.append(piece(self.code, base.span.start + (access.end() - 1 if access else 0), stop))
        return tuple(bases)

    def _assertions(self, body: Node) -> Iterator[Piece]:
        for node in body.named_children:
            if node.type == "static_assert_declaration" and (condition := node.child_by_field_name("condition")):
                yield piece(self.code, *self.span(condition))

    def _enumerators(self, body: Node, scope: str) -> Iterator[Declaration]:
        for node in body.named_children:
            if node.type == "enumerator" and (name := node.child_by_field_name("name")):
                enumerator = self._named("variable", name, scope, self.span(node))
                if value := node.child_by_field_name("value"):
                    enumerator.value = piece(self.code, *self.span(value))
                yield enumerator

    def _declarator(self, node: Node, declarator: Node, first: Node, scope: str, start: int) -> Iterator[Declaration]:
        name, inputs = _unwrap(declarator)
        if name.is_missing:
            return
        span = Span(start, self.span(node).end)
        if node.type == "type_definition":
            found = self._named("alias", name, scope, span)
            found.value = piece(self.code, self.span(node).start + len("typedef"), self.span(first).start)
        elif inputs:
            found = self._named("function", name, scope, span, self.span(declarator).end)
            found.inputs = parameters_at(self.code, self.span(inputs).start)
            if body := node.child_by_field_name("body"):
                found.body = self.span(body)
                found.members = tuple(self._locals(body, scope)) if self.bodies else ()
        else:
            found = self._named("variable", name, scope, span)
            if value := declarator.child_by_field_name("value") or node.child_by_field_name("default_value"):
                equals = self.code.find(b"=", self.span(name).end, self.span(value).start)
                found.value = piece(
                    self.code, equals + 1 if equals >= 0 else self.span(value).start, self.span(value).end
                )
                if self.bodies and value.type == "lambda_expression" and (body := value.child_by_field_name("body")):
                    found.members = tuple(self._locals(body, scope))
        if found.kind != "alias":
            if self.code.startswith(b"template", start):
                start = split_list(self.code, self.code.index(b"<", start))[1]
            found.type = one_line(self.code[start : self.span(_unwrap(first)[0]).start])
        yield found

    def _locals(self, body: Node, scope: str) -> Iterator[Declaration]:
        pending = [(body, self.span(body))]  # a stack, as long else-if chains nest deeply
        while pending:
            node, block = pending.pop()
            kind = node.type
            if kind in _STATEMENTS:
                inner = self.span(node) if kind in ("compound_statement", "for_statement") else block
                pending += [(child, inner) for child in reversed(node.named_children)]
            elif kind != "expression_statement":
                for declaration in self.declared_by(node, scope, self.span(node).start):
                    if declaration.kind == "function" and declaration.body is None:  # `Type name(a, b);`
                        declaration.kind, declaration.inputs = "variable", ()
                        declaration.value = piece(self.code, declaration.name_span.end, declaration.span.end - 1)
                    declaration.block = block
                    yield declaration


def _unwrap(declarator: Node) -> tuple[Node, Node | None]:
    """A declarator's name, and its parameter list if it declares a function."""
    inputs = None
    while declarator.type.endswith("declarator"):
        if declarator.type == "function_declarator":
            inputs = declarator.child_by_field_name("parameters")
        inner = declarator.child_by_field_name("declarator") or declarator.named_child(0)
        if inner is None:
            break
        declarator = inner
    if declarator.type == "operator_cast" and (cast := declarator.child_by_field_name("declarator")):
        inputs = cast.child_by_field_name("parameters")
    return declarator, inputs


def _join(scope: str, name: str) -> str:
    return f"{scope}::{name}" if scope else name
