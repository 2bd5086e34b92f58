"""Checks a migration that is in the checkout, such as one finished by hand, against its A2 original."""

from __future__ import annotations

from agent_tools.migration.analysis.assessment import Assessment
from agent_tools.migration.analysis.counterparts import terms_of
from agent_tools.migration.analysis.library import NEW_ARCH, OLD_ARCH, Library
from agent_tools.migration.analysis.survey import surveyed
from agent_tools.migration.reports import Migration, Plan
from agent_tools.migration.rewrite.naming import Renaming, is_migration, stem
from agent_tools.migration.rewrite.policies import Policies
from agent_tools.migration.rewrite.readmes import README_NAMES
from agent_tools.migration.rewrite.registration import missing_line
from agent_tools.migration.verify.contract import breaches
from agent_tools.migration.verify.device import device_commands
from agent_tools.migration.verify.included import replacements, shared_host_code
from agent_tools.migration.verify.trials import Reruns, judge, rerun_users
from agent_tools.project.layouts import CATLASS
from agent_tools.project.model import Example
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.repo import Repo
from agent_tools.workspace.tree import is_inside


def verify_all(library: Library, typed: list[Example], against: Example | None, base: str | None, rerun: bool) -> Plan:
    repo = library.repo
    results: list[Migration] = []
    before: dict[str, bytes | None] = {}
    for example in typed:
        old, new = (against, example) if against else _pair(library, example)
        start = repo.commit_of(base) if base else _commit_before(repo, new.folder)
        results.append(verified(library, old, new, start))
        for path in repo.changed_since(start) if start else ():
            if library.checkout.header_name(path):
                before.setdefault(path, repo.blob(f"{start}:{path}"))
    passed = all(result.verdict == "pass" for result in results)
    skipped = {result.target for result in results if result.target}
    reruns = rerun_users(library, before=before, after={}, but=skipped) if rerun and passed else Reruns([], [])
    if reruns.regressions:
        next_step = f"The header edits break {', '.join(reruns.regressions)}."
    elif not passed:
        next_step = "Fix it and verify again. The contract is not yours to change."
    else:
        next_step = "Verified." if rerun or not before else "The other users of the changed headers were NOT rerun."
    return Plan(None, results, reruns.results, reruns.regressions, [], "", next_step)


def verified(library: Library, old: Example, new: Example, base: str | None) -> Migration:
    """`base` is a commit from before the migration: the original and the shared golden code must be as they were."""
    result = surveyed(Assessment(library, Policies(library), new))
    result.name, result.target, result.counterparts = old.name, new.name, []
    if result.verdict == "refused":
        return result
    renaming, terms = Renaming(library, old, new.name, new.folder), terms_of(library, new)
    result.contract = terms.summary()
    original = terms_of(library, old)
    result.breaches = breaches(original, terms, renaming) + replacements(library, old, new, original)
    if base:
        own = library.files_of(old) if old.folder == "." else [old.folder]
        measures = [
            path for path in (*own, *library.host_code, *shared_host_code(library, old)) if is_inside(path, ".")
        ]
        edited = library.repo.git(
            "diff", "-z", "--name-only", "--no-renames", "--diff-filter=MD", base, "--", *measures
        )
        result.breaches += [
            f"{path} was changed after commit {base[:8]}, and the migration is measured by it"
            for path in edited.split("\0")[:-1]
            if not path.endswith(".md")
        ]
    judge(library, {}, renaming, result)
    result.route = ""
    pages = README_NAMES if library.checkout.owner(new.folder).layout == CATLASS else ()
    lacking = [f"{new.folder}/{name}" for name in pages if not library.read(f"{new.folder}/{name}")]
    if place := missing_line(library, renaming):
        lacking.append(f"its line in {place}")
    if lacking and result.verdict == "pass":
        result.verdict, result.detail = (
            "fail",
            f"its numbers are right on the CPU model, but it lacks {' and '.join(lacking)}",
        )
    result.device_commands = device_commands(library, {}, new.folder, result.runs)
    return result


def _pair(library: Library, example: Example) -> tuple[Example, Example]:
    """The original and the migration, given either."""
    namesakes = [other for other in library.examples if stem(other.name) == stem(example.name)]
    if is_migration(example.name) or example.only_arch == NEW_ARCH:
        originals = [other for other in namesakes if OLD_ARCH in other.archs and other.name != example.name]
        if not originals:
            raise UserError(f"no A2 example is named like {example.name}; name the original with --against")
        return originals[0], example
    migrations = [other for other in namesakes if is_migration(other.name)]
    if not migrations:
        raise UserError(f"{example.name} has no migration here; name the new example, and this one with --against")
    return example, migrations[-1]


def _commit_before(repo: Repo, folder: str) -> str | None:
    """The parent of the commit that added a folder; HEAD while the folder is uncommitted."""
    added = repo.git("log", "--format=%P", "--diff-filter=A", "--", folder).splitlines() if repo.head else []
    return added[-1].split()[0] if added and added[-1] else repo.head
