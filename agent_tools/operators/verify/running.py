"""Runs pytest files in a process of their own, where a kernel's crash can do no harm."""

from __future__ import annotations

import os
import pickle
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import cast

import agent_tools
from agent_tools.cpu_model.process import Limits, Outcome, execute
from agent_tools.cpu_model.verdict import Judgement, last_words, trouble, warnings
from agent_tools.operators.recording import Evidence, Recording
from agent_tools.operators.report import OperatorResult
from agent_tools.operators.spec import Spec
from agent_tools.operators.verify.answer import ADDED_TEST, ANSWER, Answer, Case, Mismatch
from agent_tools.project.model import Program
from agent_tools.workspace.text import counted
from agent_tools.workspace.tree import Tree

# Long enough for the JIT builds that happen inside a test.
_LIMITS = Limits(seconds=1200)


@dataclass
class Optest:
    """What stands in for an installed `torch_catlass`."""

    tree: Tree
    template: Program  # how a JIT template is built; the entry chooses the file, the macros and the kernel type
    folder: str
    support: Path
    adapter: Path
    prebuilt: list[Path]


@dataclass
class Job:
    tests: list[str]
    environment: dict[str, str] = field(default_factory=dict)
    optest: Optest | None = None
    cases: dict[str, Case] | None = None  # ours, of which a pass needs one; None if the example's sizes are unknown
    replayed: Spec | None = None  # the added test calls the wrapper as the kept test does
    recording: Recording | None = None
    evidence: tuple[Spec, Evidence] | None = None

    def take_cases(self, spec: Spec, evidence: Evidence | None) -> None:
        self.evidence = (spec, evidence) if evidence else None
        self.recording = spec.recording
        self.cases = cast("dict[str, Case]", spec.recording.cases) if spec.recording else spec.cases


def run_tests(job: Job, checkout: Path, scratch: Path, result: OperatorResult) -> Mismatch | None:
    """Gives `result` its verdict. If that is only for wrong numbers at one of a spec's cases, returns the case."""
    (scratch / "job").write_bytes(pickle.dumps(job))
    (scratch / "pytest.ini").touch()
    environment = {
        # torch would import torch_npu, which cannot load without CANN.
        "TORCH_DEVICE_BACKEND_AUTOLOAD": "0",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "PYTEST_ADDOPTS": "",
        "CATLASS_CHECKOUT": str(checkout),
        "OMP_NUM_THREADS": "1",
        "PYTHONPATH": os.pathsep.join([str(Path(agent_tools.__file__).parent.parent), *_own_python_path()]),
    }
    command = [sys.executable, "-m", "agent_tools.operators.verify.harness"]
    outcome = execute(command, scratch, _LIMITS, environment | job.environment)
    result.warnings = warnings(outcome)
    if (problem := trouble(outcome)) or not (scratch / ANSWER).exists():
        result.verdict, result.detail = problem or ("fail", f"the test ended the process early{last_words(outcome)}")
        return None
    answer: Answer = pickle.loads((scratch / ANSWER).read_bytes())
    result.verdict, result.detail = answer.judgement or _complaint(answer, outcome) or _approval(answer, job)
    if result.verdict == "pass" and job.evidence and job.evidence[1].has_wrong_numbers:
        result.verdict = "fail"
        result.detail = f"the operator agrees with the reference, but the example does not: {job.evidence[1].obstacle}"
    if result.verdict == "pass":
        result.checked += ["the reference gives the example's results for its own inputs"] * answer.agrees_with_record
        own = ", ".join(test for test in job.tests if not test.endswith(ADDED_TEST))
        result.checked.append(f"{own} passes in CPU PyTorch, with the kernel on the CPU model")
        result.checked += [f"its cases: {', '.join(dict.fromkeys(answer.labels))}"] if answer.labels else []
        result.checked.append("the test fails when no kernel runs")
        result.warnings += [f"not checked: {reason}" for reason in answer.not_checked]
        if job.recording:
            _say_what_was_recorded(job.recording, result)
    return answer.mismatch if result.verdict == "fail" and not job.recording else None


def _own_python_path() -> list[str]:
    """An example's scripts may need what the user has put there."""
    return [os.path.abspath(path) for path in os.environ.get("PYTHONPATH", "").split(os.pathsep) if path]


def _say_what_was_recorded(recording: Recording, result: OperatorResult) -> None:
    result.detail += ", with the example's own runs as the reference"
    result.checked.append("in each case the example passes its own comparison, and the operator gives its results")
    result.warnings += [f"not checked: {reason}" for reason in recording.records.not_checked]
    names = next(iter(recording.cases.values()))
    if single := [f"{name} = {values[0]}" for name in names if len(values := recording.tested(name)) == 1]:
        result.warnings.append(f"not checked: other values than {', '.join(single)}; give `cases` with --spec for more")


def _complaint(answer: Answer, outcome: Outcome) -> Judgement | None:
    if lacking := re.search(r"No module named '(?!torch_catlass)([\w.]+)", answer.failure):
        return Judgement("blocked", f"the test needs the Python module {lacking[1]}; install it")
    if lacking := re.search(r"module '(torch_npu|acl)' has no attribute '(\w+)", answer.failure):
        return Judgement("not-modelled", f"the test calls {lacking[1]}.{lacking[2]}, which needs an NPU")
    if answer.failure:
        reasons = outcome.stderr.strip().splitlines()
        was_refused = "the kernel's launch raised" in answer.failure and reasons
        return Judgement("fail", answer.failure + (f": {reasons[-1]}" if was_refused else ""))
    if answer.passed:
        return None
    why = "every test was skipped; is its arch marker the kernel's?" if answer.skipped else "the file holds no test"
    return Judgement("fail", why)


def _approval(answer: Answer, job: Job) -> Judgement:
    right = f"{counted(answer.passed, 'test')} right on the CPU model"
    right += f", {answer.skipped} skipped" if answer.skipped else ""
    if not job.cases:
        return Judgement("pass", f"{right}, at the test's own shapes only")
    covered = sum(case in answer.covered for case in job.cases.values())
    if not covered:
        why = answer.not_checked[0] if answer.not_checked else "the spec has gaps (see --show-spec)"
        return Judgement("untried", f"{right}, but none of our shapes was run: {why}; give --spec, or use --force")
    has_added = any(test.endswith(ADDED_TEST) for test in job.tests)
    return Judgement("pass", f"{right}, and {covered} of our {len(job.cases)} shapes" if has_added else right)
