"""What goes wrong with `#include` when a file is compiled among Ascend 950's headers instead of Atlas A2's."""

from __future__ import annotations

import re
from collections.abc import Iterable

from agent_tools.cpp.model import Declaration, Include, Source, Span
from agent_tools.migration.analysis.library import NEW_ARCH, Library
from agent_tools.project.model import Example
from agent_tools.workspace.changes import Edit
from agent_tools.workspace.generating import licence_of
from agent_tools.workspace.text import newline_of

_NAME = re.compile(rb"(?<![\w.])(?<!->)[A-Za-z_]\w*(?:::\w+)*")
_GUARD_MACRO = re.compile(rb"^#\s*ifndef\s+(\w+)\s+#\s*define\s+\1\s*$", re.M)


def lost_includes(library: Library, header: str, includer: str, offset: int) -> list[str]:
    """Headers that it uses but got only through its neighbours, which stay behind the guard."""

    def brought_by(lines: Iterable[Include]) -> set[str]:
        direct = {path for line in lines if (path := library.included(includer, line.target))}
        return direct | library.include_chains(direct).keys()

    earlier = [line for line in library.source(includer).includes if line.span.start < offset]
    kept = brought_by(line for line in earlier if NEW_ARCH in line.archs) | library.include_chains([header]).keys()
    lost = brought_by(earlier) - kept
    needed = set()
    for name in set(_NAME.findall(library.source(header).code)):
        homes = [symbol for symbol in library.table.named(name.decode()) if not symbol.declaration.is_specialization]
        if homes and all(symbol.path in lost and NEW_ARCH in symbol.compiled_archs for symbol in homes):
            needed.add(homes[0].include)
    return sorted(needed)


def add_includes(source: Source, targets: list[str]) -> Edit:
    """After the include that is most like them."""
    folder = targets[0].rpartition("/")[0]
    shared = [line for line in source.includes if NEW_ARCH in line.archs]
    alike = [line for line in shared if line.target.startswith(folder)] or shared
    first_code = len(source.code) - len(source.code.lstrip())
    offset = alike[-1].span.end if alike else first_code
    return Edit(
        offset, offset, b"".join(f'#include "{target}"'.encode() + newline_of(source.data) for target in targets)
    )


def after_includes(library: Library, path: str, source: Source, before: int) -> int:
    """Where an example's file can include one more header of the library, ahead of a byte."""
    lines = [line for line in source.includes if line.span.end <= before and library.included(path, line.target)]
    return lines[-1].span.end if lines else 0


def new_header(library: Library, path: str, like: str, targets: Iterable[str], scope: str, text: bytes) -> bytes:
    """With the licence notice and the line endings of the header `like`."""
    macro = re.sub(r"\W", "_", library.checkout.header_name(path) or path).upper()
    includes = "".join(f'#include "{target}"\n' for target in targets)
    opening, closing = (f"namespace {scope} {{\n\n", f"\n\n}} // namespace {scope}") if scope else ("", "")
    head = f"{licence_of(library.read(like))}#ifndef {macro}\n#define {macro}\n\n{includes}\n{opening}"
    data = head.encode() + text.replace(b"\r\n", b"\n") + f"{closing}\n\n#endif // {macro}\n".encode()
    return data.replace(b"\n", newline_of(library.read(like)))


def clashing_include_guards(library: Library, example: Example) -> list[str]:
    """The example's own headers would come out empty after a library header that has the same include guard."""
    own = {
        match[1]
        for path in example.sources
        if path.endswith((".h", ".hpp"))
        for match in _GUARD_MACRO.finditer(library.read(path))
    }
    headers = library.include_chains(example.sources) if own else {}
    theirs = {match[1] for path in headers for match in _GUARD_MACRO.finditer(library.read(path))}
    return sorted(macro.decode() for macro in own & theirs)


def repeated_constants(library: Library, example: Example, source: Source) -> list[Span]:
    """Global constants of the example's that a header for Ascend 950 also defines, word for word."""
    included = library.include_chains(example.sources)
    return [
        found.span
        for found in source.declarations
        if found.kind == "variable" and not found.scope
        if any(
            symbol.path in included and symbol.compiled_archs == (NEW_ARCH,) and _is_same(symbol.declaration, found)
            for symbol in library.table.named(found.name)
        )
    ]


def _is_same(first: Declaration, second: Declaration) -> bool:
    values = [found.value and found.value.text for found in (first, second)]
    return (first.scope, first.type, values[0]) == (second.scope, second.type, values[1])
