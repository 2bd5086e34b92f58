"""The `status` command."""

from agent_tools.index.library import open_index
from agent_tools.overview.machine import look_at_machine
from agent_tools.overview.next_steps import Situation, next_commands
from agent_tools.overview.reports import Status, Touches
from agent_tools.overview.touched import touched_by
from agent_tools.overview.translations import stale_translations
from agent_tools.project.layouts import PLAIN
from agent_tools.project.libraries import layout_at
from agent_tools.workspace.diffs import fork_point
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.repo import Repo
from agent_tools.workspace.tree import Tree


def status(repo: Repo, *, base: str | None = None) -> Status:
    """Call this first: the repository, what its changes touch, stale translations, tools, and what to run next.

    Args:
        base: count changes since this ref too

    Example:
        cann-skills status --base origin/master
    """
    since = fork_point(repo, base) if base else None
    uncommitted = repo.changed_since(repo.head) if repo.head else repo.files()
    changed = repo.changed_since(since) if since else uncommitted
    try:
        stale, notes = stale_translations(repo, uncommitted), []
    except UserError as error:  # a fault in the settings must not cost an agent the rest of its first call
        stale, notes = {}, [f"translations were not checked: {error}"]
    report = Status(
        repository=(layout_at(Tree(repo.root), ".") or PLAIN).name,
        root=str(repo.root),
        branch=repo.git("branch", "--show-current").strip() or None,
        commit=repo.head,
        changed=changed,
        stale_translations=list(stale),
        touches=Touches(),
        machine=look_at_machine(),
        next=[],
        notes=notes,
    )
    try:
        report.touches = touched_by(index := open_index(repo), changed)
        report.next = next_commands(Situation(index, report, since, set(stale.values())))
    except UserError as error:
        report.notes.append(f"the code was not looked at: {error}")
    return report
