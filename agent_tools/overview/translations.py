"""Which translations are behind. Finding out reads the whole history, so the answer is kept."""

from agent_tools.project.layouts import CPP_SUFFIXES
from agent_tools.workspace.cache import code_stamp, digest, keep, recall
from agent_tools.workspace.repo import Repo


def stale_translations(repo: Repo, uncommitted: list[str]) -> dict[str, str]:
    """The source of each translation that is behind, by the translation's path."""
    edits = [digest(path, repo.read(path) or b"") for path in uncommitted if not path.endswith(CPP_SUFFIXES)]
    key = digest(str(repo.root), code_stamp("translation"), repo.head or "", str(repo.is_shallow), *edits)
    if (known := recall("status", key)) is not None:
        return dict(known)

    from agent_tools.translation.commands import status

    stale = {pair.target: pair.source for pair in status(repo).pairs if pair.owes}
    keep("status", key, stale)
    return stale
