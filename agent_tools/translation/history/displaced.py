"""Finds a source that was renamed while a new page took its name, so that git sees no rename."""

from dataclasses import replace
from itertools import takewhile

from agent_tools.translation.history.trail import Trail, Version
from agent_tools.translation.pairs import Pair
from agent_tools.workspace.repo import Repo

# A page that keeps less than this share of its text is another page, and one with more than that is the same.
OTHER_PAGE, SAME_PAGE = 0.35, 0.6


def follow_displaced(repo: Repo, trails: list[Trail], alone: list[Pair]) -> dict[Pair, Trail]:
    """Gives a translation to the untranslated page that its source became. Returns the new trails."""
    translated = {trail.pair: _last_translated(trail) for trail in trails if trail.versions}
    blobs = repo.blobs({version.source_id for version in translated.values()} - {""}) if alone else {}
    free: dict[Pair, set[bytes]] | None = None
    followed = {}
    for trail in trails:
        version = translated.get(trail.pair)
        old = _lines(blobs.get(version.source_id) if version else None)
        if version and old and _shared(old, _lines(repo.read(trail.pair.source))) < OTHER_PAGE:
            free = {pair: _lines(repo.read(pair.source)) for pair in alone} if free is None else free
            if heir := _heir(repo, trail, version, old, free):
                del free[heir]
                followed[trail.pair] = _handed_over(repo, trail, version, heir)
    return followed


def _last_translated(trail: Trail) -> Version:
    return list(takewhile(lambda each: each.target_id == trail.versions[-1].target_id, reversed(trail.versions)))[-1]


def _heir(repo: Repo, trail: Trail, version: Version, old: set[bytes], free: dict[Pair, set[bytes]]) -> Pair | None:
    alike = {pair: share for pair, lines in free.items() if (share := _shared(old, lines)) > SAME_PAGE}
    # Pages of one family look alike, so only one that came since can be the old page.
    new = [pair for pair in alike if version.commit and not repo.object_id(f"{version.commit}:{pair.source}")]
    if not new or _lines(repo.read(trail.pair.found_at)) != _lines(repo.blob(version.target_id)):
        return None
    return max(new, key=alike.__getitem__)


def _handed_over(repo: Repo, trail: Trail, version: Version, heir: Pair) -> Trail:
    return replace(
        trail,
        pair=heir._replace(found_at=trail.pair.found_at),
        versions=trail.versions[: trail.versions.index(version) + 1],
        committed_source=repo.object_id(f"HEAD:{heir.source}") or "",
    )


def _lines(data: bytes | None) -> set[bytes]:
    return set(map(bytes.strip, (data or b"").splitlines())) - {b""}


def _shared(old: set[bytes], new: set[bytes]) -> float:
    common = sum(map(len, old & new))
    return common and common / sum(map(len, old))
