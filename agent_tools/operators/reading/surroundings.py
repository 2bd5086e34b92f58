"""What the kept code needs from the rest of the example: includes, macros, helpers and the command line."""

from __future__ import annotations

import posixpath
import re
import textwrap
from collections.abc import Mapping, Sequence

from agent_tools.cpp.directives import read_directives
from agent_tools.cpp.masking import code_only
from agent_tools.cpp.model import Declaration, Source, Span
from agent_tools.operators.reading.program import Program
from agent_tools.operators.reading.slicing import Slice, names_used, with_device_types
from agent_tools.project.checkout import Checkout
from agent_tools.project.includes import resolve
from agent_tools.workspace.changes import Edit, splice
from agent_tools.workspace.text import decode
from agent_tools.workspace.tree import is_inside

_HEADERS_BY_USE = {
    "<algorithm>": r"std::(?:min|max|sort|fill)\b",
    "<cmath>": r"\b(?:sqrt|ceil|floor|pow|exp|log)f?\(",
    "<cstring>": r"\bmem(?:cpy|set)\(",
    "<iostream>": r"\b(?:cout|cerr)\s*<<",
    "<string>": r"\bstring\b",
    "<vector>": r"\bvector<",
    "<tiling/platform/platform_ascendc.h>": r"\bPlatformAscendCManager\b",
}
_COORDINATES = {"GemmCoord": "$m, $n, $k", "GemvCoord": "$m, $n"}


def with_local_headers(checkout: Checkout, path: str, folders: Sequence[str], seen: set[str]) -> bytes:
    """A file with the example's own headers, and those that examples share, written into it."""
    data = decode(checkout.tree.read(path) or b"", path).replace("\r\n", "\n").encode()
    edits = []
    for include in read_directives(data, code_only(data)[1]).includes:
        found = None if include.angled else resolve(path, include.target, folders, checkout.tree.is_file)
        if found and is_inside(found, checkout.owner(found).root) and not checkout.header_name(found):
            is_new = found not in seen
            seen.add(found)
            edits.append(
                Edit(*include.span, with_local_headers(checkout, found, folders, seen) + b"\n" if is_new else b"")
            )
    return splice(data, edits)


def replace_options(program: Program) -> None:
    """Puts sizes in place of what the usual option structs take from the command line."""
    for parameter in program.function.inputs:
        kind = program.aliases.expand(re.sub(r"\bconst\b|&", "", parameter.type).strip(), program.function.span.start)
        options = next((found for found in program.source.declarations if found.name == kind and found.members), None)
        for member in options.members if options else ():
            use = rf"\b{parameter.name}\.{member.name}\b"
            sizes = _COORDINATES.get(member.type.rpartition("::")[2])
            for statement in program.statements:
                if sizes:
                    statement.text = re.sub(rf"{use}\.([mnk])\(\)", r"$\1", statement.text)
                    statement.text = re.sub(use, f"{member.type}{{{sizes}}}", statement.text)
                elif member.name in ("problemCount", "groupCount", "batchCount"):
                    statement.text = re.sub(use, "$batch", statement.text)


def undefined_parameters(sliced: Slice) -> list[str]:
    """The driver's parameters that the kept code still uses, as they are declared."""
    function, used = sliced.program.function, {name.partition("::")[0] for name in sliced.outside_names()}
    return [parameter.text for parameter in (*(function.parameters or ()), *function.inputs) if parameter.name in used]


def declarations_for(sliced: Slice) -> str:
    wanted = sliced.outside_names() | set(names_used(" ".join(undefined_parameters(sliced))))
    cut_down = {launcher.program.function.span: _text_of_launcher(launcher) for launcher in sliced.launchers}
    return gathered(sliced.program.source, wanted, cut_down, without=sliced.program.function)


def gathered(source: Source, wanted: set[str], texts: Mapping[Span, str], *, without: Declaration | None = None) -> str:
    """The wanted declarations and all that they use, some with other `texts`.

    Code `without` its driver has no command line either.
    """
    candidates = [found for found in source.declarations if found is not without and "golden" not in found.scope]
    chosen: dict[int, str] = {}
    while True:
        known = {part for name in wanted for part in (name.partition("::")[0], *re.findall(r"(?=\b(\w+::\w+))", name))}
        named = [found for found in candidates if _is_named(found, known)]
        more = {
            found.span.start: _in_scope(found, texts.get(found.span) or _text(source, found, parses=not without))
            for found in named
        }
        more |= {macro.span.start: source.text(macro.span).strip() for macro in source.macros if macro.name in known}
        if more.keys() <= chosen.keys():
            break
        chosen |= more
        wanted |= set(
            re.findall(
                r"(?<![\w.])[A-Za-z_][\w:]*", code_only("\n".join(more.values()).replace("#", "").encode())[0].decode()
            )
        )
    chosen |= _using_lines(source, known, without)
    pieces = [text for _, text in sorted(chosen.items())]
    spaced = [f"\n{text}\n" if "\n" in text else text for text in pieces]
    joined = re.sub(r"\} // namespace ([\w:]+)\s+namespace \1 \{", "", "\n".join(spaced))
    return re.sub(r"\n{3,}", "\n\n", with_device_types(joined)).strip() + "\n"


def _using_lines(source: Source, known: set[str], without: Declaration | None) -> dict[int, str]:
    """By their places in the code. Whole namespaces come first, so one of the example's own is opened there."""
    own = {found.scope for found in source.declarations if "Catlass" not in found.scope}
    lines: dict[str, int] = {}
    for line in re.finditer(rb"using (?:namespace ([\w:]+)|(?!op::)[\w:]+::(\w+));", source.code):
        text, namespace, name = ((part or b"").decode() for part in (line[0], line[1], line[2]))
        is_local = any(found.span.holds(line.start()) for found in source.declarations if found is not without)
        if not is_local and "golden" not in text and (namespace or name in known):
            opening = f"namespace {namespace} {{}}\n" if namespace and namespace in own else ""
            lines.setdefault(opening + text, line.start() - (len(source.code) if namespace else 0))
    return {place: text for text, place in lines.items()}


def includes_for(source: Source, code: str) -> list[str]:
    library = [include.target for include in source.includes if not include.angled and "/device/" not in include.target]
    # The golden functions bring in the coordinates of every kind of operator.
    library = [name for name in library if not name.endswith("_coord.hpp") or _kind(name) in code.lower()]
    code = re.sub(r"//.*", "", code)
    return [*(header for header, use in _HEADERS_BY_USE.items() if re.search(use, code)), *dict.fromkeys(library)]


def settings_of(source: Source) -> list[str]:
    """The macros that stand before the first library header, and so configure it."""
    first = next((include.span.start for include in source.includes if not include.angled), 0)
    early = [macro for macro in source.macros if macro.span.start < first and not macro.takes_arguments]
    return [f"{macro.name} {macro.body}".strip() for macro in early if not re.search(r"_H(PP)?_?$", macro.name)]


def _kind(header: str) -> str:
    return posixpath.basename(header).partition("_")[0]


def _is_named(found: Declaration, known: set[str]) -> bool:
    names = [found.name, *(member.name for member in found.members if found.kind == "enum")]
    if found.kind == "function" and f"{found.scope.rpartition('::')[2]}::{found.name}" in found.signature:
        names.append(found.scope.rpartition("::")[2])  # a class needs all its members
    return any(name in known or f"{found.scope.rpartition('::')[2]}::{name}" in known for name in names)


def _text(source: Source, found: Declaration, *, parses: bool) -> str:
    start, end = found.span
    # Without its command line and its defaulted constructor, an option struct can be filled with braces.
    parsing = [m for m in found.members if m.name in ("Parse", "HELPER") or "= default" in source.text(m.span)]
    parsing = parsing if found.kind == "struct" and found.member("Parse") and not parses else []
    edits = [Edit(member.span.start - start, member.span.end - start, b"") for member in parsing]
    text = re.sub(r"(?m)[ \t]+$", "", splice(source.data[start:end], edits).decode())
    return f"{text};" if found.kind != "function" and not text.endswith(";") else text


def _text_of_launcher(launcher: Slice) -> str:
    function = launcher.program.function
    assert function.body
    head = launcher.program.source.text(Span(function.span.start, function.body.start))
    return f"{head}{{\n{textwrap.indent(launcher.text(), '    ')}}}"


def _in_scope(found: Declaration, text: str) -> str:
    """A member that is defined outside its class has that class in its scope, and in its name as it is written."""
    written = re.search(rf"((?:\w+::)+)~?{re.escape(found.name)}\s*[(=;\[]", found.signature + ";")
    scope = f"{found.scope}::".removesuffix(written[1] if written else "").strip(":")
    return f"namespace {scope} {{\n{text}\n}} // namespace {scope}" if scope else text
