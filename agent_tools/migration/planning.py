"""Makes migrations in a scratch copy, tries them, and keeps those that may be applied as a plan."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from agent_tools.migration.analysis.assessment import Assessment
from agent_tools.migration.analysis.counterparts import terms_of
from agent_tools.migration.analysis.library import Library
from agent_tools.migration.analysis.survey import surveyed
from agent_tools.migration.plan_store import StoredPlan
from agent_tools.migration.preview import preview
from agent_tools.migration.reports import Migration, Plan
from agent_tools.migration.rewrite.formatting import format_changes
from agent_tools.migration.rewrite.header_work import HeaderWork
from agent_tools.migration.rewrite.naming import Renaming, migrated_name
from agent_tools.migration.rewrite.policies import Policies
from agent_tools.migration.rewrite.ports import with_own_check
from agent_tools.migration.rewrite.readmes import mended, readmes
from agent_tools.migration.rewrite.registration import registered
from agent_tools.migration.rewrite.retarget import retargeted
from agent_tools.migration.verify.contract import Terms, breaches
from agent_tools.migration.verify.device import device_commands
from agent_tools.migration.verify.trials import Reruns, judge, rerun_users
from agent_tools.migration.verify.verification import verified
from agent_tools.project.model import Example
from agent_tools.workspace import progress
from agent_tools.workspace.numbering import number_of


@dataclass
class Candidate:
    assessment: Assessment
    renaming: Renaming
    files: dict[str, bytes]
    result: Migration
    is_draft: bool = False

    @property
    def is_new(self) -> bool:
        """Or else the example is changed where it is."""
        return self.renaming.folder != self.renaming.old_folder

    @property
    def work(self) -> HeaderWork:
        return self.assessment.work if self.is_draft else self.assessment.work.without_skeletons()

    def originals(self) -> dict[str, str]:
        """For each new file that was made from one of the A2 example's, that file."""
        copies = {self.renaming.moved(path): path for path in self.assessment.library.files_of(self.assessment.example)}
        return {path: original for path, original in copies.items() if path in self.files and self.is_new}


class Planner:
    def __init__(self, library: Library, *, draft: bool, rerun: bool) -> None:
        self.library = library
        self.policies = Policies(library)
        self.draft = draft
        self.rerun = rerun
        self._made: dict[tuple[tuple[str, bool], ...], dict[str, bytes]] = {}

    def plan(self, examples: Sequence[Example], numbers: Iterator[int]) -> Plan:
        results: list[Migration] = []
        kept: list[Candidate] = []
        number = next(numbers)
        for done, example in enumerate(examples):
            progress.report(done, len(examples), example.name)
            result, candidate = self.tried(example, number)
            if candidate and self._is_kept(candidate):
                kept.append(candidate)
                if candidate.is_new and number_of(candidate.renaming.name) >= 0:
                    number = next(numbers)
            results.append(result)
        while len(kept) > 1:  # each passed alone, but what is applied is their sum
            self.try_out(kept)
            if all(map(self._is_kept, kept)):
                break
            kept = list(filter(self._is_kept, kept))
        for candidate in kept:
            result, name = candidate.result, candidate.renaming.name
            result.target = name
            result.device_commands = device_commands(
                self.library, candidate.files, candidate.renaming.folder, result.runs
            )
        return self._concluded(results, kept)

    def tried(self, example: Example, number: int) -> tuple[Migration, Candidate | None]:
        """One example, alone."""
        assessment = Assessment(self.library, self.policies, example)
        result = surveyed(assessment)
        renaming = Renaming(self.library, example, migrated_name(example.name, number))
        if earlier := next((other for other in result.counterparts if other.same_contract), None):
            result = verified(self.library, example, self.library.index.example(earlier.name), base=None)
            result.detail = f"already migrated; {result.detail}"
        elif self.library.repo.exists(renaming.folder):
            result.verdict = "blocked"
            result.detail = f"{renaming.folder} exists; check it with `migrate plan {renaming.name} --verify`"
        elif result.verdict != "refused" and not assessment.outside():
            candidate = self._with_own_blocks(assessment, renaming) or self._completed(assessment, result, renaming)
            candidate.is_draft = self.draft and candidate.result.verdict != "pass"
            return candidate.result, candidate
        return result, None

    def _with_own_blocks(self, assessment: Assessment, renaming: Renaming) -> Candidate | None:
        """A2's blocks need no copy if those that Ascend 950 has for the same policies pass."""
        if not assessment.work.kept:
            return None
        plain = Assessment(self.library, self.policies, assessment.example, keeps_blocks=False)
        candidate = self._completed(plain, surveyed(plain), renaming)
        return candidate if candidate.result.verdict == "pass" else None

    def _completed(self, assessment: Assessment, result: Migration, renaming: Renaming) -> Candidate:
        """Tries again for as long as the compiler names tiles that can be derived."""
        while True:
            self._made.clear()
            candidate = self._candidate(assessment, result, renaming)
            self.try_out([candidate])
            if result.verdict != "blocked" or not assessment.learn(result.missing) or assessment.outside():
                return candidate
            result = surveyed(assessment)

    def _candidate(self, assessment: Assessment, result: Migration, renaming: Renaming) -> Candidate:
        files = retargeted(assessment, renaming)
        files |= readmes(assessment, renaming, files)
        pages, result.doc_findings = mended(self.library, files)
        candidate = Candidate(assessment, renaming, files | pages, result)
        self.compare_contracts(candidate)
        return candidate

    def compare_contracts(self, candidate: Candidate) -> None:
        terms, original = Terms(self.library, candidate.files), terms_of(self.library, candidate.assessment.example)
        candidate.result.contract = terms.summary()
        candidate.result.breaches = breaches(original, terms, candidate.renaming)

    def _is_kept(self, candidate: Candidate) -> bool:
        return self.draft or candidate.result.verdict == "pass"

    def files(self, candidates: Sequence[Candidate]) -> dict[str, bytes]:
        """What the checkout gets, if these are applied."""
        key = tuple((candidate.assessment.example.folder, candidate.is_draft) for candidate in candidates)
        if key not in self._made:
            self._made[key] = self._shared_files(candidates)
        return self._made[key] | {path: data for one in candidates for path, data in one.files.items()}

    def _shared_files(self, candidates: Sequence[Candidate]) -> dict[str, bytes]:
        library = self.library
        edited = HeaderWork.joined(candidate.work for candidate in candidates).edited(library, self.policies)
        files = {
            path: format_changes(library.repo.root, path, library.read(path), data) for path, data in edited.items()
        }
        for missing in (missing for one in candidates if one.is_draft for missing in one.result.missing):
            if missing.skeleton and missing.skeleton in files and missing.on_a2:
                files[missing.skeleton], check = with_own_check(
                    files[missing.skeleton], missing.skeleton, missing.on_a2
                )
                missing.tile_check = check or missing.tile_check
        return files | registered(library, [candidate.renaming for candidate in candidates if candidate.is_new])

    def try_out(self, candidates: Sequence[Candidate], *, blame: bool = True) -> None:
        files = self.files(candidates)
        for done, candidate in enumerate(candidates):
            if len(candidates) > 1:
                progress.report(done, len(candidates), f"{candidate.renaming.name}, with the others applied")
            judge(self.library, files, candidate.renaming, candidate.result, blame=blame and candidate.is_new)
            if candidate.result.verdict == "pass" and candidate.result.route:
                candidate.result.detail += f"; {candidate.result.route}"

    def _concluded(self, results: list[Migration], kept: Sequence[Candidate]) -> Plan:
        if not kept:
            unfinished = any(result.verdict not in ("pass", "refused") and not result.target for result in results)
            hint = " With --draft, the plan holds the mechanical part for you to finish by hand." if unfinished else ""
            return Plan(None, results, [], [], [], "", f"Nothing to apply.{hint}")
        files = self.files(kept)
        files = {path: data for path, data in files.items() if data != self.library.as_read(path)}
        originals = {path: original for candidate in kept for path, original in candidate.originals().items()}
        diff = preview(self.library, files, originals)
        reruns = rerun_users(self.library, before={}, after=files) if self.rerun else Reruns([], [])
        if reruns.regressions:
            name = None
            next_step = f"The header edits break {', '.join(reruns.regressions)}, so this cannot be applied."
        else:
            name = self._stored(kept, files).save()
            next_step = f"Once a person approves this: cann-skills migrate apply {name}"
            if not self.rerun and any(map(self.library.checkout.header_name, files)):
                next_step = f"The other users of the changed headers were NOT rerun.\n{next_step}"
        return Plan(name, results, reruns.results, reruns.regressions, sorted(files), diff, next_step)

    def _stored(self, kept: Sequence[Candidate], files: dict[str, bytes]) -> StoredPlan:
        library = self.library
        relied_on = {*files, *library.files_in(*library.host_code)}
        for candidate in kept:
            example = candidate.assessment.example
            relied_on.update(library.files_of(example), library.include_chains(example.sources))
        results = [
            (candidate.renaming.name, candidate.result.verdict, _when_applied(candidate.result)) for candidate in kept
        ]
        commands = [command for candidate in kept for command in candidate.result.device_commands]
        return StoredPlan.of(files, {path: library.as_read(path) for path in sorted(relied_on)}, results, commands)


def _when_applied(result: Migration) -> str:
    if result.verdict == "pass":
        return f"from {result.name}; passed on the CPU model when it was planned"
    return f"a draft of {result.name}; finish it, then run `cann-skills migrate plan {result.target} --verify`"
