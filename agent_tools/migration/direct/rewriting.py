"""The files of the rewrite: two new headers beside the epilogue's, and three aliases in the example."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Mapping
from pathlib import Path

from agent_tools.cpp.lists import split_list
from agent_tools.cpp.model import Declaration, Piece, Source
from agent_tools.index.model import Symbol
from agent_tools.migration.analysis.library import Library
from agent_tools.migration.analysis.parsed import parsed
from agent_tools.migration.direct.epilogue import SLOT, Unsafe, epilogue_edits
from agent_tools.migration.direct.fusion import FREE_FLAG, Fusion, aliases_of
from agent_tools.migration.rewrite.formatting import format_changes
from agent_tools.migration.rewrite.includes import after_includes, new_header
from agent_tools.workspace.changes import Edit, splice
from agent_tools.workspace.generating import templates_in
from agent_tools.workspace.text import newline_of
from agent_tools.workspace.tree import is_inside

_NAMESPACE = "L0CToUb"
_ALIAS = "SlotC"
_SLOT_HEADER = "l0c_to_ub_slot.hpp"
_NEEDED = ("GemmCoord", "MatrixCoord", "layout::RowMajor")


def new_headers(library: Library, fusion: Fusion, edited: Mapping[str, bytes]) -> dict[str, bytes]:
    """The slot's, then the epilogue's. `edited` has the headers as the migration leaves them.

    A header that an earlier rewrite made is used as it is now.
    """
    old = fusion.epilogue
    if not is_inside(old.path, "."):
        raise Unsafe(f"new headers belong beside {old.path}, which lies outside this repository")
    namesakes = [found.name_span for found in library.source(old.path).declarations if found.name == old.name]
    ordinal = namesakes.index(old.declaration.name_span)
    stem, suffix = posixpath.splitext(old.path)
    slot = posixpath.join(posixpath.dirname(old.path), _SLOT_HEADER)
    epilogue = f"{stem}_from_slot{f'_{ordinal + 1}' * bool(ordinal)}{suffix}"
    source = parsed(edited.get(old.path) or library.read(old.path))
    found = [found for found in source.declarations if found.name == old.name][ordinal]
    targets = [old.include, *(line.target for line in source.includes if not line.angled), _spelt(library, slot)]
    text = _epilogue_text(source, found, old.path)
    made = {
        slot: _slot_header(library, slot, old),
        epilogue: new_header(library, epilogue, old.path, dict.fromkeys(targets), found.scope, text),
    }
    for path in made:
        if (there := library.as_read(path)) is not None and _NAMESPACE.encode() not in there:
            raise Unsafe(f"it needs a new header {path}, and another file has that name")
    return {path: library.as_read(path) or format_changes(library.repo.root, path, b"", made[path]) for path in made}


def _spelt(library: Library, header: str) -> str:
    return library.checkout.header_name(header) or header


def _slot_header(library: Library, path: str, epilogue: Symbol) -> bytes:
    configs = [
        symbol
        for symbol in library.table.symbols
        if "FixpipeConfig" in (found := symbol.declaration).type
        if found.value and re.search(r"ROW_MAJOR, true", found.value.text)
    ]
    if not configs:
        raise Unsafe("this CATLASS has no FixpipeConfig for rows that go to UB")
    needed = [symbol.include for name in _NEEDED if (symbol := library.table.primary(name))]
    template = templates_in(Path(__file__).parent).get_template("slot.hpp.j2")
    text = template.render(flag=FREE_FLAG, config=configs[0].qualified_name).rstrip().encode()
    scope = f"{epilogue.qualified_name.partition('::')[0]}::{_NAMESPACE}"
    return new_header(library, path, epilogue.path, sorted({*needed, configs[0].include}), scope, text)


def _epilogue_text(source: Source, found: Declaration, path: str) -> bytes:
    edits = epilogue_edits(source, found, path)
    assert found.arguments
    policy, opening = found.arguments[0], source.code.index(b"<", found.span.start) + 1
    edits.append(Edit(opening, opening, f"class {SLOT}{', ' * bool(found.parameters)}".encode()))
    edits.append(Edit(*policy.span, f"{_NAMESPACE}::FromSlot<{SLOT}, {policy.text}>".encode()))
    comment = f"/// The epilogue of {posixpath.basename(path)}, taking C from UB and not from GM.\n"
    return comment.encode() + splice(source.data[: found.span.end], edits)[found.span.start :]


def with_slot(library: Library, fusion: Fusion, sources: Mapping[str, bytes], header: str) -> dict[str, bytes]:
    """The example's one source that names the block and the epilogue, with both using the slot."""
    path, block, epilogue = aliases_of(fusion, sources)
    source = parsed(sources[path])
    policy, newline = _arguments(source, epilogue)[0], newline_of(source.data)
    space = f"{fusion.epilogue.qualified_name.partition('::')[0]}::{_NAMESPACE}"
    start = after_includes(library, path, source, block.span.start)
    edits = [
        Edit(start, start, f'#include "{_spelt(library, header)}"'.encode() + newline),
        *_block_edits(library, fusion.block, source, block, space),
        Edit(*policy.span, f"{space}::FromSlot<{_ALIAS}, {policy.text}>".encode()),
    ]
    return {path: format_changes(library.repo.root, path, source.data, splice(source.data, edits))}


def _arguments(source: Source, alias: Declaration) -> tuple[Piece, ...]:
    assert alias.value
    return split_list(source.code, source.code.index(b"<", alias.value.span.start))[0]


def _block_edits(library: Library, block: Symbol, source: Source, alias: Declaration, space: str) -> list[Edit]:
    """Writes out the default arguments up to the tile copy, and wraps that."""
    primary = library.table.primary(block.qualified_name)
    parameters = (primary.declaration.parameters if primary else None) or ()
    given = _arguments(source, alias)
    values = {item.name.rstrip("_"): piece.text for item, piece in zip(parameters, given, strict=False)}
    for item in parameters[len(given) :]:
        values[item.name.rstrip("_")] = re.sub(
            r"(?<![\w:])\w+", lambda word: values.get(word[0].rstrip("_"), word[0]), item.default or ""
        )
    names = list(values)
    if not {"L1TileShape", "CType", "TileCopy"} <= set(names):
        raise Unsafe(f"{block.name} has no parameters L1TileShape, CType and TileCopy")
    slot = f"{space}::Slot<typename {given[0].text}::ArchTag, {values['L1TileShape']}, {values['CType']}>"
    values["TileCopy"] = f"{space}::TileCopyToSlot<{_ALIAS}, {values['TileCopy']}>"
    arguments = ", ".join(values[name] for name in names[: max(len(given), names.index("TileCopy") + 1)])
    lines = f"// C goes from L0C straight to UB, and not through the workspace.\nusing {_ALIAS} = {slot};\n"
    return [
        Edit(alias.span.start, alias.span.start, lines.encode().replace(b"\n", newline_of(source.data))),
        Edit(given[0].span.start, given[-1].span.end, arguments.encode()),
    ]
