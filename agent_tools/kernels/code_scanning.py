"""The results of `run` as SARIF."""

import re
from collections.abc import Sequence
from typing import Any

from agent_tools.cpu_model.findings import Finding
from agent_tools.cpu_model.runner import ExampleResult
from agent_tools.cpu_model.sync_rules import RULES
from agent_tools.workspace import sarif

_IN_GENERAL = {"first": "the first instruction", "second": "the second", "pipe": "A", "other": "B"}
_NO_PASS = sarif.Rule(
    "error",
    "The example does not pass on the CPU model",
    "It has a fault that is not about synchronization, or it could not be checked.",
    "Run `cann-skills run` on it to see why.",
)
_LINE = re.compile(r"([^\s:]+):(\d+): ")


def as_sarif(findings: Sequence[Finding], results: Sequence[ExampleResult]) -> str:
    """An example that does not pass always has an error, so an empty log means that all passed."""
    rules = {
        name: rule._replace(remedy=rule.remedy.format(**_IN_GENERAL, set_flag="CrossCoreSetFlag", wait_flag="its wait"))
        for name, rule in RULES.items()
    }
    others = [_no_pass(result) for result in results if result.verdict != "pass" and not _has_error(result)]
    return sarif.log(rules | {"no-pass": _NO_PASS}, [*map(_found, findings), *others])


def _found(finding: Finding) -> dict[str, Any]:
    message = f"{finding.accesses[-1].instruction}: {finding.message}. Fix: {finding.fix}"
    related = [sarif.location(one.path, max(one.line, 1), note=one.summary()) for one in finding.accesses]
    at = sarif.location(finding.path, max(finding.line, 1))
    return sarif.result(finding.rule, finding.severity, message, at, related)


def _has_error(result: ExampleResult) -> bool:
    return any(finding.severity == "error" for run in result.runs for finding in run.findings)


def _no_pass(result: ExampleResult) -> dict[str, Any]:
    place = _LINE.search(result.detail)
    at = sarif.location(place[1], max(int(place[2]), 1)) if place else sarif.location(result.name, 1)
    return sarif.result("no-pass", "error", f"{result.name}: {result.verdict}: {result.detail}", at)
