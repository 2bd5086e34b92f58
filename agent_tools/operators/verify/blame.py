"""When an operator and its reference disagree, the example's own comparison says which of them is wrong."""

from __future__ import annotations

from contextlib import ExitStack
from dataclasses import replace
from functools import partial

from agent_tools.cpu_model.build import Built
from agent_tools.cpu_model.process import Limits
from agent_tools.cpu_model.recipe import read_recipe
from agent_tools.cpu_model.runner import ExampleResult, Options, follows_steps, run_example
from agent_tools.cpu_model.scripts import Scripts
from agent_tools.cpu_model.series import Series
from agent_tools.cpu_model.stage import Stage
from agent_tools.cpu_model.steps import Manual
from agent_tools.operators.attempts import as_our_gap, spec_of
from agent_tools.operators.report import Disproved, OperatorResult
from agent_tools.operators.spec import Spec
from agent_tools.operators.spec_file import to_yaml
from agent_tools.operators.targets import Target
from agent_tools.operators.verify.answer import Case, Mismatch
from agent_tools.project.examples import choose_examples
from agent_tools.project.model import Example
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.repo import Repo
from agent_tools.workspace.tree import Tree


def with_blame(
    repo: Repo, target: Target, result: OperatorResult, mismatch: Mismatch | None, spec: Spec | None
) -> OperatorResult:
    """`spec` is given if the operator's code was just generated from it, and so is the example's own."""
    if spec and spec.recording:
        return as_our_gap(repo, target, result)
    if not mismatch:
        return result
    if mismatch.on_record:
        why = f"it is not what the example computes: {result.detail}; restate it in PyTorch"
        return _as_gap(result, spec or spec_of(repo, target), why)
    if mismatch.reference_raised:
        return _as_gap(result, spec, f"it raised an error ({result.detail})") if spec else result
    example = _run(repo, target, mismatch.case)
    run = example.runs[0] if example.runs else None
    is_same_size = bool(run and run.shape == "given")
    if run and run.shape and run.verdict == "fail":
        return replace(result, detail=f"{result.detail}; the example fails by itself too: {example.detail}")
    if not run or example.verdict != "pass" or not (is_same_size or mismatch.is_first):
        why = "cannot be run at these sizes" if example.verdict == "pass" else f"does not run ({example.detail})"
        return replace(result, detail=f"{result.detail}; the reference was not checked, since the example {why}")
    passes = f"the example passes its own comparison {run.command()}".strip()
    if not spec:
        hint = "so look at the files that were kept: the test's reference, the wrapper, and the copy of the kernel"
        return replace(result, detail=f"{result.detail}; {passes}, {hint}")
    return _as_gap(
        result, spec, f"it is not what the example computes: {passes}, but {result.detail}; restate it in PyTorch"
    )


def _as_gap(result: OperatorResult, spec: Spec, why: str) -> OperatorResult:
    doubted = replace(spec, reference=None, gaps={"reference": why})
    return Disproved.with_gaps(result.name, doubted.open_gaps(), to_yaml(doubted))


def _run(repo: Repo, target: Target, case: Case) -> ExampleResult:
    try:
        [example] = choose_examples(repo, target.example, None, None)
    except UserError as error:
        return ExampleResult(target.example, "blocked", str(error), target.arch)
    own = tuple(one for one in example.executables if one.name == target.executable)
    example, tree = replace(example, executables=own or example.executables), Tree(repo.root)
    has_steps = any(follows_steps(example, one.name, Manual(tree, example)) for one in example.executables)
    return run_example(tree, example, Options(instead=None if has_steps else partial(_run_at, case)))


def _run_at(case: Case, tree: Tree, example: Example, name: str, built: Built, _: Manual) -> ExampleResult:
    """At the case's sizes if the command line has a place for them, else at one shape of `run`."""
    with ExitStack() as stack:
        stage = Stage(tree, example, read_recipe(tree, example, name), built.path, Scripts(stack), Limits())
        series = Series(stage, name, None)
        usage, sizes = series.usage, {"count": case["batch"], **case} if "batch" in case else case
        values = [sizes.get(word, sizes.get(axis or "")) for word, axis in zip(usage.names, usage.axes, strict=True)]
        if values and None not in values and not any(word.lower().endswith("list") for word in usage.names):
            series.run_given([*map(str, values), *(usage.documented or ())[len(values) :]])
        else:
            series.run_shapes("ragged")
    return ExampleResult(name, *series.judgement(), example.arch, series.runs)
