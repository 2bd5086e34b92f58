"""Runs pytest files in a process of their own, where a kernel's crash can do no harm."""

from __future__ import annotations

import json
import pickle
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path

import agent_tools
from agent_tools.cpu_model.process import Limits, Outcome, execute
from agent_tools.cpu_model.verdict import Judgement, last_words, trouble, warnings
from agent_tools.operators.report import OperatorResult
from agent_tools.project.model import Program
from agent_tools.workspace.text import counted
from agent_tools.workspace.tree import Tree

# Long enough for the JIT builds that happen inside a test.
_LIMITS = Limits(seconds=1200)
ANSWER = "answer.json"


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


def run_tests(job: Job, scratch: Path, result: OperatorResult) -> None:
    """Gives `result` its verdict."""
    (scratch / "job").write_bytes(pickle.dumps(job))
    (scratch / "pytest.ini").touch()
    environment = {
        # torch would import torch_npu, which cannot load without CANN.
        "TORCH_DEVICE_BACKEND_AUTOLOAD": "0",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "PYTEST_ADDOPTS": "",
        "OMP_NUM_THREADS": "1",
        "PYTHONPATH": str(Path(agent_tools.__file__).parent.parent),
    }
    command = [sys.executable, "-m", "agent_tools.operators.verify.harness"]
    outcome = execute(command, scratch, _LIMITS, environment | job.environment)
    result.verdict, result.detail = trouble(outcome) or _judge(outcome, scratch / ANSWER)
    result.warnings = warnings(outcome)
    if result.verdict == "pass":
        result.checked.append(f"{', '.join(job.tests)} passes in CPU PyTorch, with the kernel on the CPU model")
        if cases := json.loads((scratch / ANSWER).read_bytes())["cases"]:
            result.checked.append(f"its cases: {', '.join(dict.fromkeys(cases))}")


def _judge(outcome: Outcome, answer_file: Path) -> Judgement:
    if not answer_file.exists():
        return Judgement("fail", f"the test ended the process early{last_words(outcome)}")
    answer = json.loads(answer_file.read_bytes())
    if "verdict" in answer:
        return Judgement(answer["verdict"], answer["detail"])
    if lacking := re.search(r"No module named '(?!torch_catlass)([\w.]+)", "".join(answer["failures"][:1])):
        return Judgement("blocked", f"the test needs the Python module {lacking[1]}; install it")
    if lacking := re.search(r"module '(torch_npu|acl)' has no attribute '(\w+)", "".join(answer["failures"][:1])):
        return Judgement("not-modelled", f"the test calls {lacking[1]}.{lacking[2]}, which needs an NPU")
    if answer["failures"]:
        reasons = outcome.stderr.strip().splitlines()
        was_refused = "the kernel's launch raised" in answer["failures"][0] and reasons
        return Judgement("fail", answer["failures"][0] + (f": {reasons[-1]}" if was_refused else ""))
    if not answer["passed"]:
        why = (
            "every test was skipped; is its arch marker the kernel's?"
            if answer["skipped"]
            else "the file holds no test"
        )
        return Judgement("fail", why)
    skipped = f", {answer['skipped']} skipped" if answer["skipped"] else ""
    return Judgement("pass", f"{counted(answer['passed'], 'test')} right on the CPU model{skipped}")
