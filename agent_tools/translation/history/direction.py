"""Tells from history which page of a pair is the source, where the names do not say."""

import re
from collections import Counter, defaultdict

from agent_tools.markdown.twins import is_chinese
from agent_tools.workspace.cache import code_stamp, digest, remembered
from agent_tools.workspace.diffs import RAW, Change, parse_changes
from agent_tools.workspace.repo import Repo

# To come first counts as much as to lead this many changes.
FIRST_WEIGHT = 2
# What both languages have alike: code, numbers, and the starts of paragraphs, list items and rows.
_SHARED = re.compile(rb"`[ -_a-~]+`|\d+|\n\r?\n(?=\S)|\n[-*|#]")


def led_by_english(repo: Repo, twins: dict[str, str]) -> set[str]:
    """The Chinese pages that follow their English twins. Only commits count, so the answer holds during a sync."""
    if not twins or not repo.head:
        return set()
    entry = digest(str(repo.root), code_stamp("translation"))
    return remembered("direction", entry, (repo.head, repo.is_shallow, twins), lambda: _followers(repo, twins))


def _followers(repo: Repo, twins: dict[str, str]) -> set[str]:
    histories = _histories(repo, twins)
    wanted = {change.new_blob for commits in histories.values() for commit in commits for change in commit}
    blobs = repo.blobs(blob for blob in wanted if blob.strip("0"))
    return {zh for zh, commits in histories.items() if _english_lead(zh, commits, blobs) > 0}


def _histories(repo: Repo, twins: dict[str, str]) -> dict[str, list[list[Change]]]:
    """For each Chinese page, what each commit did to it and its twin, oldest first."""
    chinese_of = {page: zh for zh, en in twins.items() for page in (zh, en)}
    options = ("--reverse", "--topo-order", "--format=%H", *RAW, "--no-renames")
    listing = repo.git("log", *options, "HEAD", "--", *(chinese_of if len(chinese_of) < 200 else ()))
    found: defaultdict[str, defaultdict[str, list[Change]]] = defaultdict(lambda: defaultdict(list))
    for change in parse_changes(listing):
        if change.new_path in chinese_of:
            found[chinese_of[change.new_path]][change.commit].append(change)
    return {zh: list(commits.values()) for zh, commits in found.items()}


def _english_lead(zh: str, commits: list[list[Change]], blobs: dict[str, bytes]) -> int:
    """A page leads when it comes first, and when it changes alone and so moves away from its twin."""
    chinese, english, lead, distance = b"", b"", 0, None
    for changes in commits:
        for change in changes:
            data = blobs.get(change.new_blob, b"")
            chinese, english = (data, english) if change.new_path == zh else (chinese, data)
        if not chinese or not english:
            # `README.md` may have been the Chinese page before it was translated.
            if not chinese and not english:
                lead, distance = 0, None
            elif distance is None:
                lead = -FIRST_WEIGHT if chinese or is_chinese(english) else FIRST_WEIGHT
            continue
        before, distance = distance, _distance(chinese, english)
        if before is not None and len(changes) == 1 and distance > before:
            lead += -1 if changes[0].new_path == zh else 1
    return lead


def _distance(chinese: bytes, english: bytes) -> int:
    left, right = (Counter(_SHARED.findall(data.replace(b"\r", b""))) for data in (chinese, english))
    return (left - right).total() + (right - left).total()
