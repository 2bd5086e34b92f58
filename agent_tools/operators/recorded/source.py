"""An example's sources as one text, in which every copy and allocation stands in the function that makes it."""

from __future__ import annotations

import re
from collections.abc import Mapping

from agent_tools.cpp.lists import find_calls
from agent_tools.cpp.model import Source, Span
from agent_tools.cpp.reader import read_source
from agent_tools.cpp.statements import read_body
from agent_tools.operators.reading.flow import NAME
from agent_tools.operators.reading.program import Program, Unreadable, as_compiled
from agent_tools.operators.reading.surroundings import with_local_headers
from agent_tools.operators.targets import Target
from agent_tools.project.checkout import Checkout
from agent_tools.workspace.changes import Edit, splice

_MEMORY = re.compile(r"\baclrt(?:Malloc|Memcpy)")
_DEEPEST = 4  # of macros and helpers within one another
_Pattern = tuple[list[str], str]  # the parameters and the body


def read_program(checkout: Checkout, target: Target) -> Program:
    seen = set(target.sources)
    folders = [target.example, *target.include_dirs]
    texts = [with_local_headers(checkout, path, folders, seen) for path in target.sources]
    texts.sort(key=lambda text: not re.search(rb"\bmain\s*\(", text))
    source = as_compiled(b"\n".join(texts), target.arch, list(target.defines))
    for _ in range(_DEEPEST):
        if not (edits := _expansions(source)):
            break
        source = read_source(splice(source.data, edits))
    if program := Program.find(source):
        return program
    raise Unreadable("no one function both allocates device memory and copies the result back")


def _expansions(source: Source) -> list[Edit]:
    patterns = _macros(source) | _helpers(source)
    bodies = [found.body for found in source.declarations if found.kind == "function" and found.body]
    edits: list[Edit] = []
    for call in find_calls(source, "|".join(patterns)) if patterns else ():
        parameters, body = patterns[call.name]
        is_inside = any(span.holds(call.span.start) for span in bodies)
        if is_inside and len(parameters) == len(call.arguments) and (not edits or edits[-1].end <= call.span.start):
            given = dict(zip(parameters, (source.text(argument.span) for argument in call.arguments), strict=True))
            edits.append(Edit(*call.span, _filled(body, given, source, call.span).encode()))
    return edits


def renamed(code: str, meanings: Mapping[str, str]) -> str:
    return NAME.sub(lambda name: meanings.get(name[0], name[0]), code)


def _filled(body: str, given: Mapping[str, str], source: Source, place: Span) -> str:
    text = renamed(body, given)
    text = re.sub(r"(?<![\w>)])\((\w+)\)\.", r"\1.", re.sub(r"\s*##\s*", "", text)).replace("*&", "")
    indent = " " * (place.start - source.data.rfind(b"\n", 0, place.start) - 1)
    text = re.sub(r";\s+(?=\S)", f";\n{indent}", " ".join(text.split())).rstrip(";")
    is_only_branch = source.code[: place.start].rstrip().endswith((b")", b"else"))
    return f"{{ {text}; }}" if is_only_branch and ";" in text else text


def _macros(source: Source) -> dict[str, _Pattern]:
    """Those that hide statements or variables. One that only wraps its argument, as a check does, stays."""
    found = {}
    for macro in source.macros:
        text = source.text(macro.span).replace("\\\n", " ")
        parts = re.match(r"\s*#\s*define\s+\w+\(([\w\s,]*)\)(.*)", text, re.S)
        if parts and re.search(r"\baclrt(?:Malloc|Memcpy)|<<<|\w*[sS]tream\b", parts[2]):
            body = re.sub(r"^\s*do\s*(\{.*\})\s*while\s*\(\w+\)\s*$", r"\1", parts[2], flags=re.S)
            found[macro.name] = re.findall(r"\w+", parts[1]), body
    return found


def _helpers(source: Source) -> dict[str, _Pattern]:
    """Functions that do nothing but allocate and copy."""
    found = {}
    for function in source.declarations:
        if function.kind == "function" and function.body and function.type.endswith("void") and not function.members:
            if function.parameters or not _MEMORY.search(source.text(function.body)):
                continue
            statements = read_body(source, function)
            if all(one.kind == "simple" and _MEMORY.search(one.code) for one in statements):
                found[function.name] = [one.name for one in function.inputs], " ".join(one.text for one in statements)
    return found
