"""The part of the contract that lies outside an example's folder: all that its sources include."""

from __future__ import annotations

import re

from agent_tools.migration.analysis.host_code import GOLDEN
from agent_tools.migration.analysis.library import Library
from agent_tools.migration.verify.contract import Terms
from agent_tools.project.includes import gather
from agent_tools.project.model import Example


def borrowed(library: Library, example: Example) -> dict[str, bytes]:
    """What its programs are built from, but for its own files."""
    files: dict[str, bytes] = {}
    for program in (executable.program for executable in example.executables):
        files |= gather(library.checkout.tree, program.sources, program.include_dirs)
    # Its CMake file may be beyond us.
    files = files or gather(library.checkout.tree, example.sources, library.checkout.include_dirs)
    own = set(library.files_of(example))
    return {path: data for path, data in files.items() if path not in own}


def shared_host_code(library: Library, example: Example) -> list[str]:
    return [path for path in borrowed(library, example) if not library.checkout.header_name(path)]


def replacements(library: Library, old: Example, new: Example, terms: Terms) -> list[str]:
    """One line for each file that only the new example includes, and that defines what the checks use."""
    before = {**borrowed(library, old), **terms.files}
    host = [
        library.source(path) for path in before if path not in terms.files and not library.checkout.header_name(path)
    ]
    checks = " ".join(statement.text for statement in terms.statements)
    words = set(re.findall(r"\w+", " ".join([checks, *(source.code.decode(errors="replace") for source in host)])))
    functions = {
        found.qualified_name: found.name
        for source in (*host, *terms.sources.values())
        for found in source.declarations
        if found.kind == "function" and found.name in words
    }
    names = {*functions.values(), *(found.name for source in host for found in source.declarations)}
    copies = {tuple(data.split()) for data in before.values()}
    breaches = []
    for path, data in borrowed(library, new).items():
        if tuple(data.split()) in copies:
            continue
        source = library.source(path)
        # Ascend 950's own headers are new too, and use common words for other things.
        is_header = library.checkout.header_name(path)
        declared = [d for d in source.declarations if (d.qualified_name in functions if is_header else d.name in names)]
        places = [(source.line(found.name_span.start), found.name) for found in declared]
        places += [(m.line, m.name) for m in source.macros if m.body and m.name in words and not is_header]
        if places:
            line, name = min(places)
            breaches.append(f"{GOLDEN}: {path}:{line}: it includes another `{name}` than {old.name} does")
    return breaches
