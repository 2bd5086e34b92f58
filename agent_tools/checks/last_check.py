"""The findings of the last whole check. After an edit that other pages cannot see, only the edited page is checked."""

from collections.abc import Callable
from typing import NamedTuple

from agent_tools.checks.output import DocFinding
from agent_tools.checks.store import Store
from agent_tools.workspace.cache import digest, keep, recall

Findings = dict[str, list[DocFinding]]


class _Check(NamedTuple):
    conditions: str
    # For each page, the digests of its bytes and of what other pages see of it.
    versions: dict[str, tuple[str, str]]
    # The pages whose very bytes were looked at.
    read: set[str]
    findings: Findings


def updated_findings(
    store: Store, pages: list[str], conditions: str, check: Callable[[set[str]], Findings]
) -> Findings:
    """`pages` are all that links can lead to, and `conditions` is a digest of all else that findings depend on."""
    versions, key = store.versions(pages), digest(store.key, "last")
    last: _Check | None = recall("checks", key)
    if last is None or last.conditions != conditions or last.versions.keys() != versions.keys():
        last = _Check(conditions, {}, set(), {})
    changed = {page for page, version in versions.items() if last.versions.get(page) != version}
    if not changed:
        return last.findings
    if not last.versions or any(page in last.read or last.versions[page][1] != versions[page][1] for page in changed):
        changed, last = set(pages), last._replace(read=set())
    findings = {page: found for page, found in last.findings.items() if page not in changed} | check(changed)
    keep("checks", key, _Check(conditions, versions, last.read | store.pages_read, findings))
    return findings
