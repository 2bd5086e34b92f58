"""Turns a plan into the page's new bytes, and leaves out any edit that would bend the page's structure."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Literal, NamedTuple

from agent_tools.markdown.blocks import IN_CODE, Block, Page, cells, margin_under, read_page
from agent_tools.translation.edits.slot import Slot
from agent_tools.translation.provenance.alignment import shape

# A slot's text can change without its form: its marker, or whether it is there at all.
_Change = tuple[Literal["text", "form"], Slot]


class _Written(NamedTuple):
    text: str
    kind: str
    # The depths at which it may rightly end up.
    depths: tuple[int, ...]


class Rendering(NamedTuple):
    data: bytes
    # The slots whose edits were left out.
    refused: set[Slot]


def render(page: Page, slots: list[Slot], source: list[Block], newline: str, name: str) -> Rendering:
    """Makes the edits of all slots that have a `body`, or that are removed, moved or remarked."""
    writer = _Writer(page, slots, source, newline, name)
    groups: list[list[_Change]] = [[("text", slot)] for slot in slots if slot.target and slot.body is not None]
    for reshaped, run in groupby(slots, writer.changes_form):
        if reshaped:
            groups.append([("form", slot) for slot in run])
    accepted: set[_Change] = set()

    def accept(candidates: list[list[_Change]]) -> None:
        wanted = {change for group in candidates for change in group}
        if writer.is_sound(accepted | wanted):
            accepted.update(wanted)
        elif len(candidates) > 1:
            accept(candidates[: len(candidates) // 2])
            accept(candidates[len(candidates) // 2 :])

    accept(groups)
    if not accepted and not writer.is_sound(accepted):
        original = page.bom + "".join(block.lead + block.raw for block in page.blocks) + page.end
        return Rendering(original.encode(), {slot for slot in slots if slot.is_owed})
    return Rendering(writer.join(list(writer.pieces(accepted))), {c[1] for g in groups for c in g if c not in accepted})


class _Writer:
    def __init__(self, page: Page, slots: list[Slot], source: list[Block], newline: str, name: str) -> None:
        self.page, self.slots, self.newline, self.name = page, slots, newline, name
        self.before = {block.line: page.blocks[k - 1].line if k else 0 for k, block in enumerate(page.blocks)}
        self.source_before = {block.line: source[k - 1].line if k else 0 for k, block in enumerate(source)}
        # Indentation alone is a matter of taste, until a marker changes its width or an item its depth.
        self.reindented: set[Slot] = set()
        for _, group in groupby(slots, lambda slot: not slot.source or slot.source.depth > 0):
            nested = list(group)
            if any(slot.remarked for slot in nested):
                self.reindented.update(nested)
        # An indented code block that gains a fence loses its indentation.
        for _, group in groupby(slots, lambda slot: bool(slot.source and slot.source.kind in IN_CODE)):
            lines = list(group)
            if any(slot.is_new and slot.source and slot.source.kind == "open" for slot in lines):
                self.reindented.update(lines)
        self.models = self._models()

    def changes_form(self, slot: Slot) -> bool:
        if not slot.target:
            return slot.body is not None
        if slot.remove or slot.remarked:
            return True
        return bool(
            slot in self.reindented
            and slot.origin
            and slot.source
            and slot.target.prefix == slot.origin.prefix != slot.source.prefix
        )

    def is_sound(self, changes: set[_Change]) -> bool:
        pieces = list(self.pieces(changes))
        found = read_page(self.join(pieces), self.name).blocks
        wanted = _condensed([(piece.kind, piece.depths) for piece in pieces])
        got = _condensed([(block.kind, (block.depth,)) for block in found])
        return len(wanted) == len(got) and all(
            a[0] == b[0] and b[1][0] in a[1] for a, b in zip(wanted, got, strict=True)
        )

    def join(self, pieces: list[_Written]) -> bytes:
        text = "".join(piece.text for piece in pieces)
        if self.page.blocks and not self.page.blocks[-1].raw.endswith("\n"):
            text = text.removesuffix("\n").removesuffix("\r")
        return (self.page.bom + text + (self.page.end if self.page.blocks else "")).encode()

    def pieces(self, changes: set[_Change]) -> Iterator[_Written]:
        previous: Slot | None = None
        for slot in self.slots:
            reformed = ("form", slot) in changes
            block = slot.target or slot.source
            if not block or (slot.remove and reformed) or not (slot.target or reformed):
                continue
            depths: tuple[int, ...] = (block.depth, slot.source.depth) if slot.source else (block.depth,)
            if reformed or ("text", slot) in changes:
                block = self._rewritten(slot, block, reformed, not slot.target or ("text", slot) in changes)
                depths += (block.depth,)
            raw = block.raw if block.raw.endswith("\n") else block.raw + self.newline
            yield _Written(self._lead(slot, previous) + raw, block.kind, depths)
            previous = slot

    def _lead(self, slot: Slot, previous: Slot | None) -> str:
        """A block keeps the blank lines before it for as long as it keeps its neighbour."""
        if previous is None:
            return self.page.blocks[0].lead if self.page.blocks else ""
        neighbour = previous.target.line if previous.target else -1
        reshaped = any(
            s.remarked and s.source and s.target and shape(s.source) != shape(s.target) for s in (slot, previous)
        )
        if slot.target and self.before[slot.target.line] == neighbour and not reshaped:
            return slot.target.lead
        block = slot.source or slot.target
        assert block
        lead = re.sub(r"\r?\n", self.newline, block.lead)
        if slot.source and previous.source and self.source_before[slot.source.line] == previous.source.line:
            return lead
        above = previous.source or previous.target
        assert above
        if slot.target and not slot.moved and not reshaped:
            lead = slot.target.lead
        in_one_table = block.kind == "row" and above.kind in ("row", "head")
        in_one_code_block = block.kind in IN_CODE - {"open"} and above.kind in IN_CODE
        in_one_list = block.kind == "paragraph" and shape(block)[3] and above.depth
        if in_one_table:
            return ""
        if lead or in_one_code_block or in_one_list or block.kind in ("field", "html", "other"):
            return lead
        return margin_under(block.prefix).rstrip() * bool(above.depth) + self.newline

    def _rewritten(self, slot: Slot, block: Block, reformed: bool, retexted: bool) -> Block:
        body = slot.body if retexted and slot.body is not None else block.body
        old_lines = re.split(r"\r?\n", block.raw)
        margins = [
            line[: line.rfind(text.rstrip())]
            for line, text in zip(old_lines[1:], block.body.split("\n")[1:], strict=False)
        ]
        if not slot.target:
            block = self._in_local_style(slot, block)
        elif reformed and slot.source:
            form = slot.source
            underline = form.underline if slot.remarked else block.underline
            block = block._replace(kind=form.kind, depth=form.depth, prefix=form.prefix, underline=underline)
        if (
            block.kind == "head"
            and slot.source
            and len(cells(body.strip("|"))) != len(cells(block.underline.strip(" |")))
        ):
            block = block._replace(underline=slot.source.underline)
        lines = body.split("\n")
        if reformed or len(margins) != len(lines) - 1:
            margins = [margin_under(block.prefix)] * (len(lines) - 1)
        lines = [margin + line for margin, line in zip([block.prefix, *margins], lines, strict=True)]
        lines[-1] += block.suffix
        if block.underline:
            lines.append(margin_under(block.prefix) + block.underline)
        return block._replace(body=body, raw="".join(line + self.newline for line in lines))

    def _in_local_style(self, slot: Slot, block: Block) -> Block:
        """A new item takes the bullet and indentation that the translation gives the nearest item of its kind."""
        model = self.models.get(slot)
        if not model or not model.target or not model.source or self.changes_form(model):
            return block
        if shape(model.target)[2:] != shape(block)[2:] or bool(re.search(r"\d", model.target.prefix)) != bool(
            re.search(r"\d", block.prefix)
        ):
            return block
        prefix = model.target.prefix
        if (number := re.search(r"\d+", block.prefix)) and re.findall(r"\d+", prefix) == re.findall(
            r"\d+", model.source.prefix
        ):
            prefix = re.sub(r"\d+", number[0], prefix, count=1)
        return block._replace(prefix=prefix, depth=model.target.depth)

    def _models(self) -> dict[Slot, Slot]:
        models: dict[Slot, tuple[int, Slot]] = {}
        for order in (self.slots, self.slots[::-1]):
            nearest: dict[tuple[int, str, bool], tuple[int, Slot]] = {}
            for position, slot in enumerate(order):
                if not slot.source:
                    continue
                if slot.source.depth == 0 and slot.source.kind not in ("row", "code", "comment"):
                    nearest.clear()
                is_code = slot.source.kind in ("code", "comment")
                style = slot.source.depth, re.sub(r"\d+", "1", slot.source.prefix), is_code
                if slot.target:
                    nearest[style] = position, slot
                elif style in nearest and (slot not in models or position - nearest[style][0] < models[slot][0]):
                    models[slot] = position - nearest[style][0], nearest[style][1]
        return {slot: model for slot, (_, model) in models.items()}


def _condensed(blocks: list[tuple[str, tuple[int, ...]]]) -> list[tuple[str, tuple[int, ...]]]:
    """Lines of code, and of HTML, may group differently and still be the same structure."""
    kept: list[tuple[str, tuple[int, ...]]] = []
    for kind, depths in blocks:
        kind = "code" if kind == "comment" else kind
        if not (kept and kind == kept[-1][0] and kind in ("code", "html")):
            kept.append((kind, depths))
    return kept
