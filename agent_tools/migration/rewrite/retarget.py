"""The files of the new example: the old one's, with Ascend 950's tag, policies and name."""

from __future__ import annotations

import re

from agent_tools.cpp.model import Source, Span
from agent_tools.cpp.templates.aliases import Aliases
from agent_tools.migration.analysis.assessment import Assessment
from agent_tools.migration.analysis.library import NEW_TAG, OLD_TAG
from agent_tools.migration.rewrite.build_files import new_build_file
from agent_tools.migration.rewrite.formatting import format_changes
from agent_tools.migration.rewrite.includes import clashing_include_guards, repeated_constants
from agent_tools.migration.rewrite.kept_blocks import example_edits
from agent_tools.migration.rewrite.naming import Renaming
from agent_tools.migration.rewrite.policies import OLD_TAG_SPELLING, respell, with_new_tag
from agent_tools.migration.rewrite.sync_address import sync_address_code
from agent_tools.project.cmake.syntax import BUILD_FILE
from agent_tools.workspace.changes import Edit, splice
from agent_tools.workspace.tree import joined


def retargeted(assessment: Assessment, renaming: Renaming) -> dict[str, bytes]:
    """All but the Markdown pages."""
    library, example = assessment.library, assessment.example
    originals = {path: library.read(path) for path in library.files_of(example) if not path.endswith(".md")}
    sources = {path: library.source(path) for path in example.sources}
    others = b"".join(data for path, data in originals.items() if path not in sources)
    deletions = {
        path: _deletions(sources[path], spans + repeated_constants(library, example, sources[path]))
        for path, spans in sync_address_code(sources, others).items()
    }
    clashes = clashing_include_guards(library, example)
    files = {}
    for path, old in originals.items():
        new_path = renaming.moved(path)
        if path in sources:
            edits = deletions[path] + _arch_edits(assessment, sources[path], deletions[path])
            edits += example_edits(library, path, sources[path], assessment.work.kept.values())
            new = renaming.apply(splice(old, edits))
            for macro in clashes:
                new = re.sub(rb"(#[^\n]*?)\b(%s)\b" % macro.encode(), rb"\1EXAMPLE_\2", new)
            files[new_path] = format_changes(library.repo.root, new_path, old, new)
        elif path == joined(example.folder, BUILD_FILE):
            files[new_path] = new_build_file(library, renaming, originals)
        else:
            files[new_path] = old if b"\0" in old else with_new_tag(renaming.apply(old))  # a script may generate C++
    return files


def _arch_edits(assessment: Assessment, source: Source, deleted: list[Edit]) -> list[Edit]:
    """Alternatives that are commented out change too, so that they still work when someone tries them."""
    aliases = Aliases(source.declarations)
    tags = list(OLD_TAG_SPELLING.finditer(source.code))
    spelt = tags[0][0].decode().replace(OLD_TAG, NEW_TAG) if tags else f"Catlass::Arch::{NEW_TAG}"
    edits = [Edit(match.end() - len(OLD_TAG), match.end(), NEW_TAG.encode()) for match in tags]
    for old, span in assessment.policies.named_in(source.data):
        in_code = bool(source.code[slice(*span)].strip())
        if old.name in assessment.stand_ins and (in_code or re.match(rb"[<;]", source.data[span.end :])):
            has_alias = aliases.expand("ArchTag", span.start).endswith(OLD_TAG)
            edits.append(respell(source.data, span, assessment.stand_ins[old.name], "ArchTag" if has_alias else spelt))
    return [edit for edit in edits if not any(gone.start <= edit.start < gone.end for gone in deleted)]


def _deletions(source: Source, spans: list[Span]) -> list[Edit]:
    """A statement goes with its line and the comments on the address above it, and leaves no gap of two lines."""
    data = source.data
    merged: list[Span] = []
    for start, end in sorted(spans):
        line_start, line_end = data.rfind(b"\n", 0, start) + 1, data.find(b"\n", end) + 1
        if data[end - 1 : end] == b";" and not (source.code[line_start:start] + source.code[end:line_end]).strip():
            start, end = line_start, line_end
            while re.match(rb"(?i)\s*//.*(?:sync|ffts)", above := _line_above(data, start)):
                start -= len(above)
        if merged and not data[merged[-1].end : start].strip():
            start = merged.pop().start
        merged.append(Span(start, end))
    edits = []
    for start, end in merged:
        blank_below = re.compile(rb"[ \t\r]*\n").match(data, end)
        if blank_below and data[end - 1 : end] == b"\n" and _line_above(data, start).strip() in (b"", b"{"):
            end = blank_below.end()
        edits.append(Edit(start, end, b""))
    return edits


def _line_above(data: bytes, line_start: int) -> bytes:
    return data[data.rfind(b"\n", 0, max(line_start - 1, 0)) + 1 : line_start]
