"""The findings of the last whole check. After an edit that other pages cannot see, only the edited page is checked."""

from collections.abc import Callable
from typing import NamedTuple

from agent_tools.checks.hosting import Hosting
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
    # A link to this repository's address may be judged by what its branches hold.
    branches: str | None = None


def updated_findings(
    store: Store, pages: list[str], conditions: str, hosting: Hosting, check: Callable[[set[str]], Findings]
) -> Findings:
    """`pages` are all that links can lead to, and `conditions` is a digest of all else that findings depend on."""
    versions, key = store.versions(pages), digest(store.key, "last")
    last: _Check | None = recall("checks", key)
    if (
        last is None
        or (last.conditions, last.versions.keys()) != (conditions, versions.keys())
        or (last.branches is not None and last.branches != hosting.branches)
    ):
        last = _Check(conditions, {}, set(), {})
    changed = {page for page, version in versions.items() if last.versions.get(page) != version}
    if not changed:
        return last.findings
    if not last.versions or any(page in last.read or last.versions[page][1] != versions[page][1] for page in changed):
        changed, last = set(pages), last._replace(read=set())
    findings = {page: found for page, found in last.findings.items() if page not in changed} | check(changed)
    branches = last.branches if hosting.used_branches is None else hosting.used_branches
    keep("checks", key, _Check(conditions, versions, last.read | store.pages_read, findings, branches))
    return findings
