"""Runs migrated examples on the CPU model, and the others that their header edits could break."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import NamedTuple

from agent_tools.cpu_model.runner import ExampleResult, Options, run_example
from agent_tools.cpu_model.series import Run
from agent_tools.migration.analysis.library import Library
from agent_tools.migration.analysis.missing import callers, from_compiler
from agent_tools.migration.analysis.survey import obstacles
from agent_tools.migration.reports import Migration, Trial
from agent_tools.migration.rewrite.naming import Renaming
from agent_tools.project.checkout import Checkout
from agent_tools.project.model import Example
from agent_tools.project.reading import read_example
from agent_tools.workspace import progress
from agent_tools.workspace.parallel import thread_pool
from agent_tools.workspace.reports import Result
from agent_tools.workspace.tree import Tree


class Reruns(NamedTuple):
    results: list[Result]
    regressions: list[str]


def judge(
    library: Library, files: Mapping[str, bytes], renaming: Renaming, result: Migration, *, blame: bool = True
) -> None:
    """Runs an example of the checkout with `files` laid over it, and puts the verdict in `result`.

    With `blame`, a shape that fails is also run with the A2 original.
    """
    if result.breaches:
        result.verdict, result.detail = "fail", f"the contract is broken: {result.breaches[0]}"
        return
    tree = Tree(library.repo.root, files)
    example = read_example(Checkout(tree), renaming.folder, "3510")
    ran = run_example(tree, example)
    result.runs = [_trial(run.shape or run.name, run) for run in ran.runs]
    result.checked, result.not_checked = ran.checked, ran.not_checked
    if ran.verdict != "pass":
        _explain(library, ran, result)
        if blame and result.verdict == ran.verdict:
            _try_original(library, renaming.old_folder, ran, result)
        return
    if lacking := next((hazard for hazard in result.hazards if hazard.is_lacking), None):
        result.verdict, result.detail = (
            "blocked",
            f"{lacking.text()}; the shapes that ran do not reach it, but others can",
        )
        return
    result.verdict, result.detail = "pass", ran.detail
    if result.route == "reimplement":  # the survey saw an obstacle in code that the compiler discards
        result.route, result.missing = "unblock" if result.steps else "retarget", []


def _trial(name: str, run: Run) -> Trial:
    return Trial(name, run.verdict, f"{run.detail} {run.command()}".strip(), run.arguments, run.warnings)


def _explain(library: Library, run: ExampleResult, result: Migration) -> None:
    output = "\n".join(part.output for part in run.runs)
    result.missing = result.missing or from_compiler(library, output)
    if obstacle := obstacles(result):
        result.verdict, result.detail, result.route = "blocked", obstacle, "reimplement"
        return
    result.verdict, result.detail = run.verdict, run.detail
    if through := callers(output)[:2]:
        result.detail += f"; reached through {', '.join(through)}"


def _try_original(library: Library, old_folder: str, run: ExampleResult, result: Migration) -> None:
    for failed in [part for part in run.runs if part.verdict == "fail"][:1]:
        tree = Tree(library.repo.root)
        same = Options(failed.arguments, cores=failed.cores) if failed.shape else Options(shape="aligned")
        original = run_example(tree, read_example(Checkout(tree), old_folder), same)
        name = f"{result.name}, {failed.shape or 'aligned'}"
        result.runs += [replace(_trial(name, part), warnings=[]) for part in original.runs]
        if original.verdict != "pass":
            result.detail += f"; the A2 example does not pass at this shape either ({original.verdict})"


def rerun_users(
    library: Library, *, before: Mapping[str, bytes | None], after: Mapping[str, bytes], but: Collection[str] = ()
) -> Reruns:
    """Each example that includes a header in which the two overlays differ, on its own architecture.

    Only one that does not pass now is also run as it was.
    """
    edited = {*before, *after}
    users = (example for example in library.examples if edited & library.include_chains(example.sources).keys())
    old, new = Tree(library.repo.root, before), Tree(library.repo.root, after)
    checkout = Checkout(new)
    examples = [read_example(checkout, user.folder) for user in users if user.name not in but]

    def rerun(example: Example) -> tuple[Result, bool]:
        run = run_example(new, example)
        result = Result(run.name, run.verdict, run.detail)
        if run.verdict == "pass":
            return result, False
        earlier = run_example(old, example)
        # One that did not pass before can still be broken further: it may no longer compile.
        then, now = (re.sub(r"\d+", "", outcome.detail) for outcome in (earlier, run))
        if earlier.verdict == "pass" or (run.verdict == "fail" and now != then):
            return replace(result, detail=f"BROKEN by the header edits: {run.detail}"), True
        return replace(result, detail=f"as before the edits: {run.detail}"), False

    reruns = Reruns([], [])
    with thread_pool() as pool:
        for result, is_broken in pool.map(rerun, examples):
            reruns.results.append(result)
            reruns.regressions.extend([result.name] * is_broken)
            progress.report(len(reruns.results), len(examples), f"reran {result.name}")
    return reruns
