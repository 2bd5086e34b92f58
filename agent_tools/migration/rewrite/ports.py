"""Gives Ascend 950 a tile that only Atlas A2 has, made from the A2 version in the checkout.

Where both architectures compile the header, the new specialization inherits from A2's. Where A2 has a header of its
own, the declaration is copied into the namesake in the `ascend950` folder. A tile whose instructions differ gets its
interface only, and a person writes the bodies.
"""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from agent_tools.cpp.model import Declaration, Source, Span
from agent_tools.index.model import Symbol
from agent_tools.migration.analysis.library import NEW_ARCH, NEW_TAG, OLD_ARCH, OLD_TAG, Library
from agent_tools.migration.rewrite import guards
from agent_tools.migration.rewrite.includes import add_includes, new_header
from agent_tools.migration.rewrite.l0a_layout import NEW_LAYOUT, OLD_LAYOUT
from agent_tools.workspace.changes import Edit, splice
from agent_tools.workspace.text import line_at, newline_of

UNWRITTEN = "Write this for Ascend 950"
_OLD_TAG = re.compile(rb"\b%s\b" % OLD_TAG.encode())
_INSTRUCTION = re.compile(rb"\b(?:Load(?:Data|Image)\w*|DataCopy\w*|Fixpipe|Fill|InitConstValue|Set\w+Boundary)\s*[(<]")
_L0A_LAYOUT = re.compile(rb"(LayoutDst\s*=\s*(?:\w+::)*)%s\b" % OLD_LAYOUT.encode())


class Port(NamedTuple):
    symbol: Symbol
    home: str  # the header that gets it
    notes: tuple[str, ...] = ()  # for the person who has to write its bodies; none if it is whole

    def step(self) -> str:
        found = self.symbol.declaration
        what = "in a draft, add a skeleton of" if self.notes else "derive" if found.is_specialization else "declare"
        return f"{what} {found.name} for Ascend 950 from A2's ({self.symbol.path}:{found.line})"


def home_of(library: Library, symbol: Symbol) -> str:
    if library.can_serve(symbol):
        return symbol.path
    folder, file = posixpath.split(symbol.path)
    return posixpath.join(posixpath.dirname(folder), NEW_TAG.lower(), file)


def port_edits(library: Library, ports: Iterable[Port]) -> Iterator[tuple[str, Edit]]:
    moved: dict[str, list[Port]] = defaultdict(list)
    for port in sorted(ports, key=lambda port: (port.symbol.path, port.symbol.line)):
        if port.home == port.symbol.path:
            end = port.symbol.declaration.span.end
            yield port.home, Edit(end, end, _with_newlines(library.read(port.home), b"\n\n" + _text(library, port)))
        else:
            moved[port.home].append(port)
    for home, held in moved.items():
        yield from _into_namesake(library, home, held)


def with_own_check(data: bytes, home: str, original: str) -> tuple[bytes, str | None]:
    """Narrows a skeleton's tile check from its header to its line, which is known once the header is formatted."""
    form = rb"(?s)%s\b.*?(cann-skills tile check %s)( --arch \d+).*?\b(?:struct|class) \w+<"
    match = re.search(form % (re.escape(original).encode(), re.escape(home).encode()), data)
    if not match:
        return data, None
    line = b":%d" % line_at(data, match.end())
    return splice(data, [Edit(match.end(1), match.end(1), line)]), (match[1] + line + match[2]).decode()


def _into_namesake(library: Library, home: str, ports: list[Port]) -> Iterator[tuple[str, Edit]]:
    first = ports[0].symbol
    original, scope = library.source(first.path), first.declaration.scope
    text = b"\n\n".join(_text(library, port) for port in ports)
    targets = [line.target for line in original.includes if OLD_TAG.lower() not in line.target and not line.angled]
    if library.as_read(home) is None:
        yield home, Edit(0, 0, new_header(library, home, first.path, targets, scope, text))
        yield from _gate_edits(library, first.path, home)
        return
    source = library.source(home)
    if lacking := [target for target in targets if all(line.target != target for line in source.includes)]:
        yield home, add_includes(source, lacking)
    last = [found for found in source.declarations if found.scope == scope and not _is_guarded(source, found)]
    if last:
        end = last[-1].span.end
        yield home, Edit(end, end, _with_newlines(source.data, b"\n\n" + text))
    else:
        end = len(source.code.rstrip())
        end += len(source.data[end:].partition(b"\n")[0].rstrip())
        yield (
            home,
            Edit(end, end, _with_newlines(source.data, b"\n\nnamespace %s {\n\n%s\n\n}" % (scope.encode(), text))),
        )


def _is_guarded(source: Source, found: Declaration) -> bool:
    return any(
        guard.directive.start > source.declarations[0].span.start for guard in source.guards_at(found.span.start)
    )


def _gate_edits(library: Library, old_header: str, new: str) -> Iterator[tuple[str, Edit]]:
    """Whoever includes A2's header under A2's guard includes the new one under the same guard for Ascend 950."""
    for gate in library.includers(old_header):
        source = library.source(gate)
        for line in source.includes:
            guard = guards.barrier(source, line.span.start)
            if guard and library.included(gate, line.target) == old_header:
                opening = f"#if {guard.condition.replace(OLD_ARCH, NEW_ARCH)}"
                lines = f'{opening}\n#include "{library.checkout.header_name(new)}"\n#endif\n'
                start = source.guards_at(line.span.start)[-1].directive.start
                yield gate, Edit(start, start, _with_newlines(source.data, lines.encode()))


def _text(library: Library, port: Port) -> bytes:
    source, found = library.source(port.symbol.path), library.with_bodies(port.symbol)
    if port.notes:
        return _skeleton(source, found, port.notes)
    if not found.is_specialization:
        return _retagged(source, found.span, [])
    comment = f"/// For {NEW_TAG}, which has the same instructions as {OLD_TAG} here.\n".encode()
    if port.home == port.symbol.path and _can_inherit(source, found):
        assert found.body
        head = _retagged(source, Span(found.span.start, found.body.start), []).rstrip()
        return comment + head + f" : public {found.label} {{}};".encode()
    return comment + _retagged(source, found.span, [])


def _can_inherit(source: Source, found: Declaration) -> bool:
    takes_arguments = any(member.name == found.name and member.inputs for member in found.members)
    return bool(found.body and not (found.bases or takes_arguments or _OLD_TAG.search(source.code, *found.body)))


def _skeleton(source: Source, found: Declaration, notes: tuple[str, ...]) -> bytes:
    """It stops the build only of a program that calls it."""
    types = [item.name for item in found.parameters or () if item.type in ("class", "typename")]
    stop = f'static_assert(!std::is_same_v<{types[0]}, {types[0]}>, "{UNWRITTEN}");' if types else f'// "{UNWRITTEN}"'
    bodies = [
        Edit(*member.body, f"{{\n{stop}\n}}".encode())
        for member in found.members
        if member.kind == "function" and member.body
        if member.name == "operator()" or _INSTRUCTION.search(source.code, *member.body)
    ]
    text = _L0A_LAYOUT.sub(rb"\1" + NEW_LAYOUT.encode(), _retagged(source, found.span, bodies))
    text = re.sub(rb"\b%s(, [\w:]*\bA2>)" % OLD_LAYOUT.encode(), NEW_LAYOUT.encode() + rb"\1", text)
    return "".join(f"// {note}\n" for note in notes).encode() + text


def _retagged(source: Source, span: Span, edits: list[Edit]) -> bytes:
    shifted = [Edit(edit.start - span.start, edit.end - span.start, edit.new) for edit in edits]
    return _OLD_TAG.sub(NEW_TAG.encode(), splice(source.data[slice(*span)], shifted)).replace(b"\r\n", b"\n")


def _with_newlines(like: bytes, text: bytes) -> bytes:
    return text.replace(b"\n", newline_of(like))
