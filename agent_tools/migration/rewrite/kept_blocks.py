"""Keeps an A2 block whose policy selects quite another block on Ascend 950, as a copy with a policy of its own."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable
from typing import NamedTuple

from agent_tools.cpp.model import Source
from agent_tools.cpp.type_names import parse_type
from agent_tools.index.model import Symbol
from agent_tools.migration.analysis.library import NEW_TAG, OLD_TAG, Library
from agent_tools.migration.rewrite.includes import after_includes, new_header
from agent_tools.workspace.changes import Edit
from agent_tools.workspace.text import newline_of


class KeptBlock(NamedTuple):
    block: Symbol
    policy: Symbol

    @property
    def name(self) -> str:
        """Of the new policy."""
        return f"{self.policy.name}FromA2"

    @property
    def home(self) -> str:
        stem, suffix = posixpath.splitext(self.block.path)
        return f"{stem}_from_a2{suffix}"

    def step(self) -> str:
        why = f"{self.policy.name} selects another block on Ascend 950"
        return f"copy A2's {self.block.name} to {self.home}, with the policy {self.name}: {why}"


def keepable(library: Library, block: Symbol) -> KeptBlock | None:
    """Its first argument must be a policy that takes the architecture."""
    arguments = block.declaration.arguments
    policy = library.table.primary(parse_type(arguments[0].text).name) if arguments else None
    takes_tag = policy and policy.layer == "Policy" and policy.declaration.parameters and not policy.declaration.value
    return KeptBlock(block, policy) if policy and takes_tag else None


def header(library: Library, kept: KeptBlock) -> bytes:
    source, block, policy = library.source(kept.block.path), kept.block.declaration, kept.policy.declaration
    parameters = policy.parameters or ()
    base = f"{policy.qualified_name}<{', '.join(item.name for item in parameters)}>"
    declared = (
        f"/// Selects the block below, which is that of {posixpath.basename(kept.block.path)}.\n"
        f"template <{', '.join(item.text for item in parameters)}>\nstruct {kept.name} : public {base} {{}};\n\n"
    )
    text = re.sub(rb"(?:\w+::)*\b%s\b" % policy.name.encode(), kept.name.encode(), source.data[slice(*block.span)])
    text = re.sub(rb"\b%s\b" % OLD_TAG.encode(), NEW_TAG.encode(), text)
    primary = library.table.primary(block.qualified_name) or kept.block
    targets = dict.fromkeys([primary.include, *(line.target for line in source.includes if not line.angled)])
    return new_header(library, kept.home, kept.block.path, targets, block.scope, declared.encode() + text)


def example_edits(library: Library, path: str, source: Source, blocks: Iterable[KeptBlock]) -> list[Edit]:
    edits = []
    for kept in blocks:
        uses = list(re.finditer(rb"(?:\w+::)*\b%s\b" % kept.policy.name.encode(), source.code))
        name = f"{kept.block.declaration.scope}::{kept.name}"
        edits += [Edit(*use.span(), name.encode()) for use in uses]
        if uses:
            line = f'#include "{library.checkout.header_name(kept.home)}"'.encode() + newline_of(source.data)
            offset = after_includes(library, path, source, uses[0].start())
            edits.append(Edit(offset, offset, line))
    return edits
