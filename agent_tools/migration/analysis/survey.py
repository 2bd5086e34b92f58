"""Sums up an assessment: the verdict that can be given without running anything."""

from __future__ import annotations

from agent_tools.migration.analysis.assessment import Assessment
from agent_tools.migration.analysis.counterparts import counterparts
from agent_tools.migration.analysis.library import place
from agent_tools.migration.analysis.missing import Missing
from agent_tools.migration.direct.fusion import shortcuts
from agent_tools.migration.reports import Migration
from agent_tools.workspace.text import counted


def surveyed(assessment: Assessment) -> Migration:
    result = Migration(assessment.example.name, "untried", "", assessment.route, hazards=assessment.hazards)
    result.counterparts = counterparts(assessment.library, assessment.example)
    if refusals := assessment.with_effect("refuses"):
        result.verdict, result.detail = "refused", f"{refusals[0].reason} ({refusals[0].path}:{refusals[0].line})"
        return result
    result.steps = assessment.work.steps()
    result.missing = [*assessment.missing, *_displaced(assessment)]
    result.l0c_to_ub = shortcuts(assessment)
    notes = [result.route]
    if obstacle := obstacles(result):
        result.verdict, notes = "blocked", [obstacle]
    elif outside := assessment.outside():
        result.verdict, notes = "blocked", [f"{outside[0]} needs edits, and lies outside this repository"]
    elif result.hazards:
        notes.append(f"{counted(len(result.hazards), 'hazard')} to review")
    if done := next((other for other in result.counterparts if other.same_contract), None):
        notes.append(f"already migrated as {done.name}")
    elif result.counterparts:
        notes.append(f"like {result.counterparts[0].name}, with another contract")
    result.detail = "; ".join(notes)
    return result


def obstacles(result: Migration) -> str:
    """What a person has to supply, in a line."""
    names = dict.fromkeys(missing.component.partition("<")[0] for missing in result.missing)
    blocking = [hazard.text() for hazard in result.hazards if hazard.effect == "blocks"]
    return "; ".join([f"missing on Ascend 950: {', '.join(names)}"] * bool(names) + blocking)


def _displaced(assessment: Assessment) -> list[Missing]:
    """A block whose policy selects quite another block on Ascend 950."""
    pairs = {place(old): (old, new) for old, new in assessment.types.displaced}
    return [
        Missing(
            f"A2's {old.name} for {', '.join(old.policies)} (there the policy selects another block)",
            assessment.example.folder,
            place(old),
            new.declaration.label,
            place(new),
        )
        for old, new in pairs.values()
    ]
