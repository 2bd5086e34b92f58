"""Lets one command at a time change a checkout's translations and branches."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from agent_tools.workspace.errors import UserError
from agent_tools.workspace.repo import Repo

WAIT_SECONDS = 120
# The name of the index that we commit from. Git tells it to its hooks.
OWN_INDEX = "cann-skills-index"


@contextmanager
def locked(repo: Repo) -> Iterator[None]:
    """Enter this before asking `repo` anything: the command that we wait for may make a commit."""
    from filelock import FileLock, Timeout

    with ExitStack() as stack:
        # A hook of our own commit would wait for the command that waits for it.
        if not os.environ.get("GIT_INDEX_FILE", "").endswith(OWN_INDEX):
            try:
                stack.enter_context(FileLock(repo.git_folder / "cann-skills.lock", WAIT_SECONDS))
            except Timeout as error:
                raise UserError("another cann-skills command is writing here; run this again when it ends") from error
        yield
