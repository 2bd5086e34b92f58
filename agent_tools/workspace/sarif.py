"""Findings in the form that code scanning reads: SARIF 2.1.0."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple
from urllib.parse import quote

from agent_tools import __version__


class Rule(NamedTuple):
    severity: str
    summary: str
    # GitHub requires a full description and a help text as well.
    description: str
    remedy: str


def log(rules: Mapping[str, Rule], results: Iterable[dict[str, Any]]) -> str:
    described = [
        {
            "id": name,
            "shortDescription": {"text": rule.summary},
            "fullDescription": {"text": rule.description},
            "help": {"text": rule.remedy},
            "defaultConfiguration": {"level": rule.severity},
        }
        for name, rule in rules.items()
    ]
    run = {
        "tool": {"driver": {"name": "cann-skills", "version": __version__, "rules": described}},
        "columnKind": "unicodeCodePoints",
        "results": list(results),
    }
    whole = {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    return json.dumps(whole, ensure_ascii=False)


def result(
    rule: str, severity: str, message: str, at: dict[str, Any], related: Sequence[dict[str, Any]] = ()
) -> dict[str, Any]:
    found = {"ruleId": rule, "level": severity, "message": {"text": message}, "locations": [at]}
    return found | ({"relatedLocations": [place | {"id": k} for k, place in enumerate(related, 1)]} if related else {})


def location(path: str, line: int, columns: tuple[int, int] | None = None, note: str = "") -> dict[str, Any]:
    region = {"startLine": line} | ({"startColumn": columns[0], "endColumn": columns[1]} if columns else {})
    artifact = {"uri": quote(path, errors="surrogateescape"), "uriBaseId": "%SRCROOT%"}
    place = {"physicalLocation": {"artifactLocation": artifact, "region": region}}
    return place | ({"message": {"text": note}} if note else {})
