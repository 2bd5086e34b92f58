"""The result of the last survey, which holds for as long as no file changes."""

from collections.abc import Callable
from pathlib import Path

from agent_tools.index.files import take_snapshot
from agent_tools.migration.reports import Survey
from agent_tools.workspace.cache import code_stamp, digest, keep, recall
from agent_tools.workspace.repo import Repo
from agent_tools.workspace.stamps import is_current
from agent_tools.workspace.tree import Tree


def remembered(repo: Repo, typed: list[str], make: Callable[[], Survey]) -> Survey:
    # A folder is typed relative to the current one.
    key = digest(
        str(repo.root), code_stamp("cpp", "project", "index", "migration"), *typed, str(Path.cwd()) * bool(typed)
    )
    survey: Survey
    inputs, survey = recall("surveys", key) or (None, Survey([]))
    if not inputs or not is_current(repo.root, *inputs):
        from agent_tools.project.checkout import Checkout

        # Any file of an example counts for its contract, data scripts too.
        inputs = take_snapshot(repo, Checkout(Tree(repo.root)), lambda _: True, private_too=True).summary()
        survey = make()
        keep("surveys", key, (inputs, survey))
    return survey
