"""Reads the bytes of one C++ or Ascend C file."""

from __future__ import annotations

import re
from functools import cache
from typing import TYPE_CHECKING

from agent_tools.cpp.declarations import Collector
from agent_tools.cpp.directives import Directives, read_directives
from agent_tools.cpp.lists import parameters_at, split_list, with_literals
from agent_tools.cpp.masking import blank, code_only, plain_cpp, without_bodies
from agent_tools.cpp.model import Declaration, Piece, Source, Span
from agent_tools.cpp.recovery import Chunk, chunks

if TYPE_CHECKING:
    from tree_sitter import Language, Node

_COMMENT_MARKS = re.compile(r"^\s*(?:/\*+[!<]?|//+[!<]?|\*+(?!/))|\*+/\s*$|[/=*-]{4,}", re.M)
_LONGEST_COMMENT = 4000


def read_source(data: bytes, *, bodies: bool = True) -> Source:
    """Never fails: what does not parse is listed in `broken`.

    `bodies=False` skips the insides of functions, and is several times faster.
    """
    code, directive_spans = code_only(data)
    directives = read_directives(data, directive_spans)
    heads = tuple(macro.name for macro in directives.macros if macro.body.startswith("template"))
    declarations, broken = _parse(code, Chunk(Span(0, len(code)), "", 0), heads, bodies)
    if broken:
        parts = [_parse(code, chunk, heads, bodies) for chunk in chunks(code)]
        recovered = [declaration for found, _ in parts for declaration in found]
        if _worth(recovered) >= _worth(declarations):
            declarations, broken = recovered, [span for _, spans in parts for span in spans]
    source = Source(
        data,
        code,
        tuple(declarations),
        tuple(directives.includes),
        tuple(directives.guards),
        tuple(directives.macros),
        tuple(broken),
    )
    _locate(source, directives)
    _expand_template_macros(source)
    return source


@cache
def _language() -> Language:
    import tree_sitter
    import tree_sitter_cpp

    return tree_sitter.Language(tree_sitter_cpp.language())


def syntax_tree(plain: bytes) -> Node:
    from tree_sitter import Parser

    return Parser(_language()).parse(plain).root_node


def _parse(code: bytes, chunk: Chunk, heads: tuple[str, ...], bodies: bool) -> tuple[list[Declaration], list[Span]]:
    """`heads` are the file's macros for `template <...>`, which the parser must not see."""
    span, scope, missing_braces = chunk
    text = code[span.start : span.end]
    if heads:
        text = re.sub(rf"\b(?:{'|'.join(heads)})\b".encode(), lambda match: blank(match[0]), text)
    closers = b"};" * missing_braces
    text = plain_cpp((text if bodies else without_bodies(text)) + closers)
    root = syntax_tree(text)
    collector = Collector(code[: span.end] + closers if closers else code, span.start, bodies)
    try:
        declarations = list(collector.children(root, scope))
    except RecursionError:
        return [], [span]
    if closers:
        for declaration in (inner for outer in declarations for inner in outer.walk()):
            declaration.span = Span(declaration.span.start, min(declaration.span.end, span.end))
        return declarations, [span]
    return declarations, [collector.span(node) for node in _errors(root)]


def _errors(root: Node) -> list[Node]:
    found, pending = [], [root]
    while pending:
        node = pending.pop()
        if node.is_error or node.is_missing:
            found.append(node)
        elif node.has_error:
            pending += reversed(node.children)
    return found


def _worth(declarations: list[Declaration]) -> int:
    """Types count; functions and variables do not, since a cut class would spill them."""
    return sum(declaration.body is not None and declaration.kind != "function" for declaration in declarations)


def _locate(source: Source, directives: Directives) -> None:
    """Gives each declaration its line, its architectures, its comment and the text of its literals."""
    line, counted = 1, 0
    for declaration in source.walk():
        offset = declaration.name_span.start
        line += source.data.count(b"\n", counted, offset) - source.data.count(b"\n", offset, counted)
        counted = offset
        declaration.line = line
        declaration.archs = directives.archs_at(offset)
        declaration.comment = _comment(source, declaration.span)
        declaration.signature = with_literals(declaration.signature, declaration.span, source)
        if value := declaration.value:
            declaration.value = Piece(with_literals(*value, source), value.span)


def _comment(source: Source, span: Span) -> str:
    data, code = source.data, source.code
    end = start = data.rfind(b"\n", 0, span.start) + 1
    while start and end - start < _LONGEST_COMMENT:
        previous = data.rfind(b"\n", 0, start - 1) + 1
        text = data[previous:start].strip()
        if not text or text.startswith(b"#") or not code[previous:start].isspace():
            break
        start = previous
    if start == end:
        start, end = span.end, data.find(b"\n", span.end)
        if end - start < 4 or not code[start:end].isspace():
            return ""
    return " ".join(_COMMENT_MARKS.sub(" ", data[start:end].decode(errors="replace")).split())


def _expand_template_macros(source: Source) -> None:
    """Blaze writes template headers and argument lists as macros."""
    macros = {macro.name: macro.body.encode() for macro in source.macros if macro.body and not macro.takes_arguments}
    if not macros:
        return
    for declaration in source.declarations:
        first_word, _, rest = declaration.signature.partition(" ")
        header = macros.get(first_word, b"")
        if header.startswith(b"template") and b"<" in header:
            place = Span(declaration.span.start, declaration.span.start + len(first_word))
            listed = parameters_at(header, header.index(b"<"))
            declaration.parameters = tuple(parameter._replace(span=place) for parameter in listed)
            declaration.signature = f"{header.decode()} {rest}"
        if declaration.arguments and any(argument.text in macros for argument in declaration.arguments):
            written = declaration.label
            declaration.arguments = tuple(
                Piece(item.text, argument.span)
                for argument in declaration.arguments
                for item in split_list(b"<%s>" % macros.get(argument.text, argument.text.encode()), 0)[0]
            )
            declaration.signature = declaration.signature.replace(written, declaration.label)
