"""Plans the rewrite: on top of an A2 example's migration, or in an Ascend 950 example itself."""

from __future__ import annotations

from agent_tools.migration.analysis.assessment import Assessment
from agent_tools.migration.analysis.library import NEW_ARCH, Library
from agent_tools.migration.analysis.survey import surveyed
from agent_tools.migration.direct.epilogue import Unsafe
from agent_tools.migration.direct.fusion import fusion_of, obstacle
from agent_tools.migration.direct.measuring import compared
from agent_tools.migration.direct.rewriting import new_headers, with_slot
from agent_tools.migration.planning import Candidate, Planner
from agent_tools.migration.reports import Migration
from agent_tools.migration.rewrite.header_work import HeaderWork
from agent_tools.migration.rewrite.naming import Renaming
from agent_tools.project.layouts import CPP_SUFFIXES
from agent_tools.project.model import Example
from agent_tools.workspace.reports import Verdict


class DirectPlanner(Planner):
    def __init__(self, library: Library, arguments: list[str] | None, *, rerun: bool) -> None:
        super().__init__(library, draft=False, rerun=rerun)
        self.arguments = arguments

    def tried(self, example: Example, number: int) -> tuple[Migration, Candidate | None]:
        assessment = Assessment(self.library, self.policies, example)
        result = surveyed(assessment)
        earlier = next((other for other in result.counterparts if other.same_contract), None)
        if earlier and example.only_arch != NEW_ARCH:
            return self.tried(self.library.index.example(earlier.name), number)
        if why := obstacle(assessment):
            return _refused(Migration(example.name, "refused", ""), why), None
        result, candidate = (
            self._as_it_is(assessment) if example.only_arch == NEW_ARCH else super().tried(example, number)
        )
        result.l0c_to_ub = []
        if candidate is None or result.verdict != "pass":
            result.detail = f"before the rewrite: {result.detail}"
            return result, None
        try:
            self._rewrite(candidate)
        except Unsafe as error:
            return _refused(result, str(error), error.verdict), None
        return result, candidate

    def _as_it_is(self, assessment: Assessment) -> tuple[Migration, Candidate]:
        example = assessment.example
        result = Migration(example.name, "untried", "", hazards=assessment.hazards)
        files = {path: self.library.read(path) for path in self.library.files_of(example)}
        assessment.work = HeaderWork()
        candidate = Candidate(assessment, Renaming(self.library, example, example.name, example.folder), files, result)
        self.try_out([candidate], blame=False)
        return result, candidate

    def _rewrite(self, candidate: Candidate) -> None:
        library, result, folder = self.library, candidate.result, candidate.renaming.folder
        fusion, before = fusion_of(candidate.assessment), self.files([candidate])
        headers = new_headers(library, fusion, before)
        sources = {path: data for path, data in candidate.files.items() if path.endswith(CPP_SUFFIXES)}
        candidate.files |= with_slot(library, fusion, sources, list(headers)[-1])
        self.compare_contracts(candidate)
        candidate.files |= headers
        result.route = ", ".join(filter(None, [result.route, "L0C to UB"]))
        result.steps += [f"add {path}" for path in headers if not library.as_read(path)]
        result.steps.append(f"let {fusion.block.name} store C in UB, and the epilogue take it from there")
        was_whole = not _unwritten(result)
        self.try_out([candidate], blame=False)
        if was_whole and (warning := _unwritten(result)):
            raise Unsafe(f"C is a result too, and not only workspace: {warning}")
        if result.verdict != "pass":
            raise Unsafe(f"it passes as it is, but not when rewritten: {result.detail}", result.verdict)
        result.profile = compared(library, folder, before, self.files([candidate]), self.arguments)


def _unwritten(result: Migration) -> str | None:
    return next((warning for run in result.runs for warning in run.warnings if "never written" in warning), None)


def _refused(result: Migration, why: str, verdict: Verdict = "refused") -> Migration:
    result.verdict, result.detail, result.steps = verdict, f"not rewritten for L0C to UB: {why}", []
    return result
