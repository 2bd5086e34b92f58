"""The `migrate` tools."""

from typing import Annotated

from agent_tools.migration.analysis.assessment import Assessment
from agent_tools.migration.analysis.library import NEW_ARCH, OLD_ARCH, Library
from agent_tools.migration.analysis.survey import surveyed
from agent_tools.migration.last_survey import remembered
from agent_tools.migration.plan_store import StoredPlan
from agent_tools.migration.reports import Applied, Plan, Survey
from agent_tools.migration.rewrite.naming import free_numbers
from agent_tools.migration.rewrite.policies import Policies
from agent_tools.project.model import Example
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.parameters import Marker
from agent_tools.workspace.repo import Repo
from agent_tools.workspace.reports import Result
from agent_tools.workspace.tree import is_inside


def survey(repo: Repo, examples: list[str] | None = None) -> Survey:
    """Without a compiler, gives each Atlas A2 example's route to Ascend 950, its hazards and what is missing.

    The verdict is `refused` (its contract cannot be kept), `blocked` (someone has to write a component) or `untried`.

    Args:
        examples: names, numbers or folders; all A2 examples by default

    Example:
        cann-skills migrate survey 15_gemm
    """
    return remembered(repo, examples or [], lambda: _survey(repo, examples))


def _survey(repo: Repo, examples: list[str] | None) -> Survey:
    library = Library(repo)
    policies = Policies(library)
    return Survey([surveyed(Assessment(library, policies, example)) for example in _originals(library, examples)])


def plan(
    repo: Repo,
    examples: list[str] | None = None,
    *,
    all: bool = False,
    draft: bool = False,
    verify: bool = False,
    against: str | None = None,
    base: str | None = None,
    number: int | None = None,
    skip_reruns: bool = False,
    l0c_to_ub: bool = False,
    arguments: Annotated[list[str] | None, Marker.AFTER_DASHES, Marker.SHELL_ONLY] = None,
) -> Plan:
    """Migrates A2 examples to Ascend 950 in a scratch copy, runs them on the CPU model, and gives a plan to approve.

    The checkout is left alone. Every example that includes a header that the plan edits is run again, which is most of
    the time taken. With --verify, checks a migration that is in the checkout: its contract, then its numbers.

    Args:
        examples: names or numbers
        all: every A2 example
        draft: keep those that do not pass, to finish by hand
        verify: check a finished migration instead
        against: with verify, the A2 original if it is named differently
        base: with verify, a commit from before the migration
        number: of the first new example
        skip_reruns: do not rerun other users of edited headers
        l0c_to_ub: pass a fused result from L0C straight to UB
        arguments: with --l0c-to-ub, the example's own to profile with; default: its README's

    Example:
        cann-skills migrate plan 06_optimized_matmul
    """
    from agent_tools.migration.direct.planning import DirectPlanner
    from agent_tools.migration.planning import Planner
    from agent_tools.migration.verify.verification import verify_all

    if bool(examples) == all:
        raise UserError("name the examples or give --all, and not both; `cann-skills migrate survey` lists them")
    if verify and (all or draft or number is not None):
        raise UserError("--verify takes the names of finished migrations, and none of --all, --draft and --number")
    if not verify and (against or base):
        raise UserError("--against and --base go with --verify")
    if l0c_to_ub and (verify or draft):
        raise UserError("--l0c-to-ub goes with neither --verify nor --draft")
    if arguments and not l0c_to_ub:
        raise UserError("the words after -- are for the profile of --l0c-to-ub; leave them out")
    library = Library(repo)
    if verify:
        finished = [library.index.example(name) for name in examples or ()]
        original = _originals(library, [against])[0] if against else None
        return verify_all(library, finished, original, base, rerun=not skip_reruns)
    rerun = not skip_reruns
    planner = (
        DirectPlanner(library, arguments, rerun=rerun) if l0c_to_ub else Planner(library, draft=draft, rerun=rerun)
    )
    return planner.plan(_originals(library, examples, new_too=l0c_to_ub), free_numbers(library, number))


def apply(repo: Repo, plan_id: str, *, dry_run: bool = False) -> Applied:
    """Writes exactly the migration plan that a person approved; refuses if the files have changed since.

    Args:
        plan_id: from `migrate plan`
        dry_run: show the diff and write nothing

    Example:
        cann-skills migrate apply 3f9c2a71be04
    """
    stored = StoredPlan.load(plan_id)
    changes = stored.changes(repo)
    diff = changes.apply(dry_run=dry_run)
    results = [Result(*row) for row in stored.results]
    return Applied(results, not dry_run, changes.paths, diff if dry_run else "", stored.device_commands)


def _originals(library: Library, typed: list[str] | None, *, new_too: bool = False) -> list[Example]:
    if not typed:
        if not library.own_examples:
            raise UserError("this repository has no folder whose CMake file builds a kernel; name an example")
        return [example for example in library.own_examples if OLD_ARCH in example.archs]
    chosen = {example.folder: example for example in map(library.index.example, typed)}
    for example in chosen.values():
        if not is_inside(example.folder, "."):
            raise UserError(f"{example.folder} lies outside this repository; run the command in its own")
        if example.only_arch == NEW_ARCH and not new_too:
            raise UserError(f"{example.name} is for Ascend 950 already; to check it, use `migrate plan --verify`")
    return list(chosen.values())
