"""Watches pytest in the harness: which tests pass, and which of them launch a kernel."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Any

import pytest
import torch
from torch.testing import assert_close

from agent_tools.cpu_model.verdict import Judgement
from agent_tools.operators.verify.answer import ADDED_TEST, Answer, Case, Mismatch

_LAUNCH = re.compile(rb"(?m)^cpu-model\treach\t.*\tblocks=")


def launches() -> int:
    return len(_LAUNCH.findall(Path(os.environ["CPU_MODEL_LOG"]).read_bytes()))


class Comparisons:
    """Stands in for `assert_close`, and notes whether a result of zeros would have passed too."""

    def __init__(self) -> None:
        self._takes_zeros: list[bool] = []

    def __call__(self, actual: object, expected: object, **bounds: Any) -> None:
        assert_close(actual, expected, **bounds)
        if isinstance(actual, torch.Tensor) and all(self._takes_zeros):
            try:
                assert_close(torch.zeros_like(actual), expected, **bounds)
            except AssertionError:
                self._takes_zeros.append(False)
            else:
                self._takes_zeros.append(True)

    def doubt(self) -> Judgement | None:
        if not self._takes_zeros or not all(self._takes_zeros):
            return None
        return Judgement("untried", "a result of zeros would pass too; narrow the tolerance, or use larger inputs")


class Tally:
    def __init__(self) -> None:
        self.answer = Answer()
        self.passed: set[str] = set()
        self.cases: dict[str, tuple[str, Case]] = {}  # the tests that take one of a spec's cases, by node id
        self.idle: list[str] = []  # those of them that passed with no launch
        self.own_launches = 0  # by the operator's own tests
        self._seen = launches()

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        module = getattr(item, "module", None)
        label = item.callspec.params.get("case") if hasattr(item, "callspec") else None
        if hasattr(module, "make_problem") and isinstance(label, str) and label in getattr(module, "CASES", ()):
            self.cases[item.nodeid] = label, vars(module)["CASES"][label]

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        is_added = ADDED_TEST in report.nodeid
        if report.skipped and is_added and isinstance(report.longrepr, tuple):
            self.answer.not_checked.append(report.longrepr[2].removeprefix("Skipped: "))
        elif report.skipped:
            self.answer.skipped += 1
        if report.when != "call":
            return
        launched, self._seen = launches() - self._seen, launches()
        self.own_launches += 0 if is_added else launched
        if report.passed:
            self.passed.add(report.nodeid)
            self.answer.passed += not is_added
            self.answer.labels += re.findall(r"\[(.*)\]$", report.nodeid)
            if report.nodeid in self.cases:
                self.answer.covered.append(self.cases[report.nodeid][1])
                self.idle += [] if launched else [report.nodeid]

    def pytest_exception_interact(self, node: pytest.Item | pytest.Collector, call: pytest.CallInfo[Any]) -> None:
        assert call.excinfo
        lines = [line.strip() for line in call.excinfo.exconly().splitlines() if line.strip()]
        said = " ".join(lines[-1:] if isinstance(node, pytest.Collector) else lines[:3])
        self.answer.failure = self.answer.failure or f"{node.name}: {said[:400]}"
        places = {entry.name for entry in call.excinfo.traceback}
        if node.nodeid in self.cases and places & {"make_problem", "assert_right", "assert_close"}:
            case = self.cases[node.nodeid][1]
            self.answer.mismatch = Mismatch(case, "make_problem" in places, is_first=not self.answer.covered)
