"""One recorded run of an example, against which a reference that was inferred or written is checked."""

from __future__ import annotations

import re

from agent_tools.operators.reading.program import Unreadable
from agent_tools.operators.recorded.buffers import Buffer, find_buffers
from agent_tools.operators.recorded.cutting import Cut
from agent_tools.operators.recorded.recorder import recorder_source
from agent_tools.operators.recorded.runs import ExampleFails, record
from agent_tools.operators.recorded.settings import argument_names
from agent_tools.operators.recorded.shapes import Shaper
from agent_tools.operators.recording import Evidence, Records
from agent_tools.operators.spec import Spec
from agent_tools.operators.targets import Target, find_targets
from agent_tools.project.checkout import Checkout
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.repo import Repo
from agent_tools.workspace.tree import Tree

_COUNT = re.compile(r"(?:problem|group|batch)_?(?:count|cnt|num)", re.IGNORECASE)


def evidence_for(repo: Repo, target: Target, spec: Spec) -> Evidence | None:
    """None where the reference is the example's own, or there is none."""
    if spec.recording or spec.script or spec.open_gaps():
        return None
    try:
        if not target.sources:  # a whole spec was given
            own = [one for one in find_targets(repo, target.example) if one.executable == target.executable]
            target = own[0] if own else target
        return _recorded(repo, target, spec)
    except (Unreadable, UserError) as why:
        return Evidence(obstacle=str(why))
    except ExampleFails as failure:
        detail = failure.judgement.detail
        return Evidence(obstacle=f"it fails by itself: {detail}", has_wrong_numbers=detail.startswith("wrong numbers"))


def _recorded(repo: Repo, target: Target, spec: Spec) -> Evidence:
    tree = Tree(repo.root)
    cut = Cut.of(Checkout(tree), target)
    buffers = [*find_buffers(cut.effects), *(buffer for buffer in cut.buffers if buffer.role == "host")]
    path, recorder = recorder_source(tree, target, cut.effects, buffers)
    records = record(
        repo, target, {path: recorder}, argument_names(cut.effects.program.source, target.executable), once=True
    )
    evidence = Evidence(records.file(records.runs[0], ""), " ".join(records.words(records.runs[0])))
    evidence.numbers = _numbers(cut, buffers, records)
    # The spec's code says which of the example's variables each tensor and scalar stands for.
    for variable, name in re.findall(r"(\w+)(?: = (?:\([^)]*\))?|\()\$(\w+)", spec.kernel.code):
        evidence.variables.setdefault(name, variable)
    return evidence


def _numbers(cut: Cut, buffers: list[Buffer], records: Records) -> dict[str, int]:
    """The run's arguments and sizes, under the example's names and under those of an inferred spec."""
    run = records.runs[0]
    found: dict[str, int] = {}
    for buffer in buffers:
        if (sizes := records.file(run, f"{buffer.key}.sizes")).exists():
            found |= dict(zip(Shaper(cut.effects, buffer).sizes, map(int, sizes.read_text().split()), strict=False))
    for place, word in enumerate(records.words(run)):
        if word.isdecimal() and (name := records.names.get(place)):
            found |= dict.fromkeys([name, "batch" if _COUNT.fullmatch(name) else name], int(word))
    return found
