"""The result of the last survey, which holds for as long as no file changes."""

from collections.abc import Callable
from pathlib import Path

from agent_tools.index.files import take_snapshot
from agent_tools.migration.reports import Survey
from agent_tools.workspace.cache import code_stamp, digest, until_files_change
from agent_tools.workspace.repo import Repo
from agent_tools.workspace.tree import Tree


def remembered(repo: Repo, typed: list[str], make: Callable[[], Survey]) -> Survey:
    # A folder is typed relative to the current one.
    key = digest(
        str(repo.root), code_stamp("cpp", "project", "index", "migration"), *typed, str(Path.cwd()) * bool(typed)
    )

    def stamp_files() -> tuple[bytes, int]:
        from agent_tools.project.checkout import Checkout

        # Any file of an example counts for its contract, data scripts too.
        return take_snapshot(repo, Checkout(Tree(repo.root)), lambda _: True, private_too=True).summary()

    return until_files_change("surveys", key, repo.root, stamp_files, make)
