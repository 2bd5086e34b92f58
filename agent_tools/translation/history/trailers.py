"""The commit trailers, which tell every clone what history alone cannot."""

import hashlib
import re
from collections import defaultdict
from dataclasses import dataclass, field

from agent_tools.markdown.blocks import Block
from agent_tools.workspace.patterns import lazy_pattern
from agent_tools.workspace.repo import Repo

READY = "Translation-Ready: true"
# On any line: GitCode copies a pull request's text into the middle of the merge commit's message.
_READY = lazy_pattern(r"^[ \t]*Translation-Ready:[ \t]*true[ \t\r]*$", re.MULTILINE | re.IGNORECASE)
_CHECKED = lazy_pattern(r"^[ \t]*Translation-Checked:[ \t]*([0-9a-f]{12}) (.+?)[ \t\r]*$", re.MULTILINE)
_INCOMPLETE = lazy_pattern(r"^[ \t]*Translation-Incomplete:[ \t]*(.+?)[ \t\r]*$", re.MULTILINE)
_SOURCE = lazy_pattern(r"^[ \t]*- `(.+)` \(source ([0-9a-f]{12})\)", re.MULTILINE)
_REVERT = lazy_pattern(r"^This reverts commit ([0-9a-f]{40,})", re.MULTILINE)
_PAGE_NAMES = (
    re.compile(r"(?<![!-~])([A-Za-z0-9_./-]+\.mdx?)"),
    re.compile(r"""([^\s`'"()\[\]<>,;:，、；：（）]+\.mdx?)\b"""),
    re.compile(r"""[`"']([^`"'\n]+\.mdx?)[`"']"""),
    re.compile(r"^[-* \t]*(.+\.mdx?)[ \t\r]*$", re.MULTILINE),
)


def checked_key(source: Block, target: Block) -> str:
    """Stored in users' commits: it must never change for the same two texts."""
    return hashlib.sha256(f"{source.key}\n{target.key}".encode()).hexdigest()[:12]


def checked_trailer(source: Block, target: Block, target_path: str) -> str:
    return f"Translation-Checked: {checked_key(source, target)} {target_path}"


def incomplete_trailer(target_path: str) -> str:
    return f"Translation-Incomplete: {target_path}"


def scope_line(target_path: str, source_id: str) -> str:
    return f"- `{target_path}` (source {source_id[:12]})"


@dataclass
class Trailers:
    # For each baseline commit, the pages that its message names.
    ready: dict[str, set[str]] = field(default_factory=dict)
    # For a commit and a translated page, the sources that were translated. A squash may bring a newer one.
    sources: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    # For each translated page, the keys of its acknowledged blocks.
    checked: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    # The pages whose first translation lacked blocks that were still to come.
    incomplete: set[str] = field(default_factory=set)
    # The commits that revert another.
    reverts: set[str] = field(default_factory=set)


def read_trailers(repo: Repo, commits: str) -> Trailers:
    trailers = Trailers()
    log = repo.git(
        "log",
        "-z",
        "-i",
        "--grep=Translation-[RCI]",
        "--grep=^This reverts",
        "--format=%H %B",
        commits,
        "--",
    )
    reverted = set(_REVERT.findall(log))
    for record in log.split("\0")[:-1]:
        commit, _, message = record.partition(" ")
        if _REVERT.search(message):
            trailers.reverts.add(commit)
        if commit in reverted:
            continue
        for path, source in _SOURCE.findall(message):
            trailers.sources.setdefault(commit, {}).setdefault(path, []).append(source)
        for key, path in _CHECKED.findall(message):
            trailers.checked[path].add(key)
        trailers.incomplete.update(_INCOMPLETE.findall(message))
        if _READY.search(message):
            rest = _INCOMPLETE.sub("", _CHECKED.sub("", message))
            trailers.ready[commit] = {name.removeprefix("./") for names in _PAGE_NAMES for name in names.findall(rest)}
    return trailers
