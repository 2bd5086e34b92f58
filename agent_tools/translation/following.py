"""Keeps the links of translated pages on the headings whose anchors a run changes."""

import posixpath
from dataclasses import replace

from agent_tools.markdown.blocks import read_page
from agent_tools.markdown.links import inline_destinations, resolve
from agent_tools.translation.edits.relink import anchors_by_block
from agent_tools.translation.history.record import edit_mark
from agent_tools.translation.job import Job, PairUpdate
from agent_tools.translation.pairs import Pair
from agent_tools.translation.provenance.block_diff import match_versions
from agent_tools.translation.update import Update
from agent_tools.workspace.changes import Edit, splice
from agent_tools.workspace.errors import UserError

# For each page, the anchors that it loses, and those that take their place.
Renames = dict[str, dict[str, str]]


def follow_headings(job: Job, updates: list[PairUpdate]) -> list[PairUpdate]:
    """Edits the links in `updates`. Returns the other pages that link there, with only those links edited."""
    renames = {each.trail.pair.target: found for each in updates if (found := _renamed_anchors(each))}
    if not renames:
        return []
    for each in updates:
        _relink(each, renames)
    updated = {path for each in updates for path in each.trail.pair.paths}
    pairs = [pair for pair in job.all_pairs if pair.target not in updated and _links_there(job, pair, renames)]
    others = []
    for trail in job.history.trace(pairs):
        data = job.repo.read(trail.pair.target) or b""
        mark = edit_mark(trail.committed_target, data)
        is_ours = trail.pair.target not in job.uncommitted or trail.record.all_ours == mark
        others.append(PairUpdate(trail, data, Update(data, replace(trail.record, all_ours=mark * is_ours))))
        _relink(others[-1], renames)
    return others


def _renamed_anchors(each: PairUpdate) -> dict[str, str]:
    if not each.old or each.old == each.update.data:
        return {}
    old, new = (read_page(data, each.trail.pair.target).blocks for data in (each.old, each.update.data))
    before, after = anchors_by_block(old), anchors_by_block(new)
    lost = {*before.values()} - {*after.values()}
    became = match_versions(old, new) if lost else {}
    return {name: after[became[i]] for i, name in before.items() if name in lost and became.get(i) in after}


def _links_there(job: Job, pair: Pair, renames: Renames) -> bool:
    data = b"" if pair.is_misplaced else job.repo.read(pair.target) or b""
    return b"#" in data and _relinked(pair.target, data, renames) != data


def _relink(each: PairUpdate, renames: Renames) -> None:
    update = each.update
    if (data := _relinked(each.trail.pair.target, update.data, renames)) != update.data:
        update.data, update.is_as_committed = data, False
        if update.record.all_ours:
            update.record.all_ours = edit_mark(each.trail.committed_target, data)


def _relinked(page: str, data: bytes, renames: Renames) -> bytes:
    if page not in renames and not any(posixpath.basename(path).encode() in data or b"%" in data for path in renames):
        return data
    try:
        spans = list(inline_destinations(data, page))
    except UserError:
        return data
    edits = []
    for start, end in spans:
        link = data[start:end].decode()
        place = resolve(page, link)
        if place and (anchor := renames.get(place.path, {}).get(place.anchor)):
            edits.append(Edit(data.index(b"#", start) + 1, end, anchor.encode()))
    return splice(data, edits)
