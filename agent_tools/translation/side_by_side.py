"""One self-contained HTML page that shows each pair that needs attention, source beside translation."""

import re
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from jinja2 import Environment, PackageLoader
from markdown_it import MarkdownIt
from markupsafe import Markup
from rapidfuzz.distance import Indel

from agent_tools.markdown.blocks import IN_CODE, Block
from agent_tools.translation.edits.slot import Slot
from agent_tools.translation.job import Job
from agent_tools.translation.replay import Replay
from agent_tools.translation.reports import Review, StatusReport
from agent_tools.workspace.changes import Changes

# Blocks shown on each side of a marked one; the others are folded away.
CONTEXT = 2
# A page's own HTML, links and images are shown as text: the report runs nothing and loads nothing.
_INLINE = MarkdownIt("zero").enable(["emphasis", "backticks", "escape", "newline"])


@dataclass
class Cell:
    line: int
    style: str
    marker: str
    html: Markup


@dataclass
class Row:
    source: Cell | None
    target: Cell | None
    # Empty, or the kind of mark: "words", "edit" or "review".
    mark: str
    note: str


def write_page(job: Job, report: StatusReport, path: Path) -> None:
    wanted = {pair.source for pair in report.pairs if pair.state in ("stale", "needs-review")}
    pairs = [pair for pair in job.catalogue.pairs if pair.source in wanted]
    outcomes = job.each(job.history.trace(pairs), _sections)
    sections = {
        pair.source: [] if isinstance(each, Review) else each for pair, each in zip(pairs, outcomes, strict=True)
    }
    template = Environment(loader=PackageLoader(__package__, "."), autoescape=True).get_template("side_by_side.html")
    html = template.render(name=job.repo.root.name, report=report, sections=sections)
    location = path.resolve()
    changes = Changes(location.parent)
    changes.put(location.name, location.read_bytes() if location.exists() else None, html.encode(errors="replace"))
    changes.write()


def _sections(replay: Replay) -> list[tuple[bool, list[Row]]]:
    """Runs of rows, each with whether it is shown or folded."""
    _, slots = replay.plan(replay.target_data or b"")
    rows = [_row(replay, slot) for slot in slots]
    near = {k + offset for k, row in enumerate(rows) if row.mark for offset in range(-CONTEXT, CONTEXT + 1)}
    return [(shown, [rows[k] for k in run]) for shown, run in groupby(range(len(rows)), near.__contains__)]


def _row(replay: Replay, slot: Slot) -> Row:
    row = Row(_cell(slot.source), _cell(slot.target), "", "")
    if slot.is_owed:
        stale = replay.stale_block(slot)
        row.mark = "words" if slot.needs_words else "edit"
        row.note = f"{stale.text()} · {'needs a translator' if slot.needs_words else 'docs sync does this'}"
    elif reviews := replay.reviews([slot]):
        row.mark, row.note = "review", reviews[0].reason
    if row.mark and slot.origin:
        row.source = row.source or Cell(0, "", "", Markup())
        row.source.html = _difference(slot.origin.body, slot.source.body if slot.source else "")
    return row


def _cell(block: Block | None) -> Cell | None:
    if not block:
        return None
    literal = block.kind in IN_CODE or block.kind in ("html", "field")
    html = Markup.escape(block.body) if literal else Markup(_INLINE.renderInline(block.body))
    return Cell(block.line, "code" if literal else block.kind, block.prefix, html)


def _difference(old: str, new: str) -> Markup:
    before, after = (re.findall(r"[A-Za-z0-9_]+|.", text, re.DOTALL) for text in (old, new))
    pieces, i, j = [], 0, 0
    for same_i, same_j, size in Indel.opcodes(before, after).as_matching_blocks():
        parts = (
            ("<del>{}</del>", before[i:same_i]),
            ("<ins>{}</ins>", after[j:same_j]),
            ("{}", after[same_j : same_j + size]),
        )
        pieces += [Markup(form).format("".join(tokens)) for form, tokens in parts if tokens]
        i, j = same_i + size, same_j + size
    return Markup().join(pieces)
