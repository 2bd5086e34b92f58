"""What both generators do around their writing: ask for the spec, and report what became of the files."""

from collections.abc import Callable
from dataclasses import replace

from agent_tools.operators.report import Disproved, OperatorReport, OperatorResult, may_be_written
from agent_tools.operators.spec import Spec, from_plain
from agent_tools.operators.spec_file import is_finished, laid_over, refuse_contradictions, to_yaml
from agent_tools.operators.targets import Target
from agent_tools.workspace.changes import Changes
from agent_tools.workspace.repo import Repo

NOT_VERIFIED = "generated, and neither built nor run"
_BESIDE_A_RECORDING = {"version", "example", "executable", "name", "cases"}


class Incomplete(Exception):
    """No operator can be made. The result says why."""

    def __init__(self, result: OperatorResult) -> None:
        self.result = result


def spec_of(repo: Repo, target: Target) -> Spec:
    """The caller's spec if that is finished; else what the example says, with the caller's fields over it."""
    if target.given and is_finished(target.given):
        spec = from_plain(target.given)
    else:
        from agent_tools.operators.reading.reader import read_spec

        spec = laid_over(read_spec(repo, target), target.given) if target.given else read_spec(repo, target)
    if not spec.open_gaps():
        refuse_contradictions(spec)
    return spec


def finished_spec(repo: Repo, target: Target) -> Spec:
    """Where gaps stay open and the caller has described nothing, the example's own runs take their place."""
    spec = spec_of(repo, target)
    may_record = target.uses_runs is not False and not _is_described(target)
    # A script alone shows neither the types nor the shapes of its files, so the runs are tried first.
    if not spec.open_gaps() and not (may_record and (target.uses_runs or spec.script)):
        return spec
    if not may_record:
        raise Incomplete(asking_for(spec))

    from agent_tools.operators.reading.program import Unreadable
    from agent_tools.operators.recorded.reader import recorded_spec
    from agent_tools.operators.recorded.runs import ExampleFails

    try:
        return recorded_spec(repo, target, spec)
    except Unreadable as why:
        if spec.script and not target.uses_runs:
            return spec
        raise Incomplete(asking_for(spec, str(why))) from why
    except ExampleFails as failure:
        verdict, detail = failure.judgement
        raise Incomplete(OperatorResult(spec.executable, verdict, f"the example, run by itself: {detail}")) from failure


def _is_described(target: Target) -> bool:
    return bool((target.given or {}).keys() - _BESIDE_A_RECORDING)


def with_second_try(targets: list[Target], attempt: Callable[[list[Target]], OperatorReport]) -> OperatorReport:
    """An inferred reference that the example disproves gives way to the example's own runs."""
    report = attempt(targets)
    disproved = {result.name for result in report.results if isinstance(result, Disproved)}
    if not disproved or any(map(_is_described, targets)):
        return report
    second = attempt([replace(one, uses_runs=True) if one.executable in disproved else one for one in targets])
    return report if any(result.gaps for result in second.results) else second


def asking_for(draft: Spec, obstacle: str = "") -> OperatorResult:
    if not draft.open_gaps():
        draft = replace(draft, reference=None, gaps={"reference": "it is not what the example computes"})
    result = OperatorResult.with_gaps(draft.executable, draft.open_gaps(), to_yaml(draft))
    result.detail += f"; the example's own runs cannot take their place: {obstacle}" if obstacle else ""
    return result


def as_our_gap(repo: Repo, target: Target, result: OperatorResult) -> OperatorResult:
    """For an operator that was just made from an example that passes, a failure is not the kernel's."""
    if result.verdict != "fail":
        return result
    return asking_for(spec_of(repo, target), f"it passes, but the operator made from it does not: {result.detail}")


def conclude(results: list[OperatorResult], changes: Changes, on_npu: list[str], dry_run: bool) -> OperatorReport:
    if not may_be_written(results):
        note = "nothing was written"
        if any(result.gaps for result in results):
            note += "; get the draft with --show-spec, fill its gaps, and pass it back with --spec FILE"
        elif changes.files:
            note += "; --dry-run shows the files that were tried"
        return OperatorReport(results, note=note, diff=changes.diff() if dry_run else "")
    diff = changes.apply(dry_run=dry_run)
    note = "" if changes.files else "all files were there already, and were kept; --force replaces them"
    return OperatorReport(results, changes.paths, on_npu, note, diff if dry_run else "")
