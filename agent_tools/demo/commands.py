"""`demo`."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from agent_tools.cpu_model.compiler import find_compiler
from agent_tools.demo import kernel
from agent_tools.demo.sample import EDIT, PAGES
from agent_tools.kernels.commands import Ran, run
from agent_tools.translation.commands import sync
from agent_tools.translation.reports import SyncReport
from agent_tools.workspace.changes import Changes
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.repo import Repo
from agent_tools.workspace.reports import Report

# The demo must work for someone who has never set up git, or who signs and checks every commit.
_COMMIT = (
    "-c",
    "user.name=demo",
    "-c",
    "user.email=demo@example.invalid",
    "commit",
    "-q",
    "--no-gpg-sign",
    "--no-verify",
)


@dataclass
class KernelDemo:
    before: Ran
    fix: str
    after: Ran

    def text(self) -> str:
        found = f"{kernel.PATH} has a race. `cann-skills run {kernel.PATH}` finds it with no NPU:\n"
        return "\n".join([found, self.before.text(), "\nAfter this fix, it passes:\n", self.fix, self.after.text()])


@dataclass
class DemoReport(Report):
    folder: str
    source_diff: str
    sync: SyncReport | None  # None with `no_run`
    kernel: KernelDemo | None  # None where there is no compiler

    def text(self) -> str:
        if self.sync is None:
            return f"Made {self.folder}. Its Chinese guide has a new edit, and {kernel.PATH} has a race."
        return "\n".join(
            [
                f"In {self.folder}, a maintainer edited a Chinese page:\n",
                self.source_diff,
                "`cann-skills docs sync` made these edits with no translator:\n",
                self.sync.diff,
                self.sync.text(),
                "",
                self.kernel.text() if self.kernel else "With clang++ on Linux, the demo also finds a race in a kernel.",
                f"\nTo go on: cann-skills docs status --repo {self.folder} --html status.html",
            ]
        )


def demo(folder: str | None = None, *, no_run: bool = False) -> DemoReport:
    """Make a small git repository, sync its English guide after an edit, and find a race in its kernel.

    Args:
        folder: a new or empty folder to make it in; a temporary one by default
        no_run: leave the sync and the race for you to try

    Example:
        cann-skills demo
    """
    root = Path(folder or tempfile.mkdtemp(prefix="cann-skills-demo-")).resolve()
    root.mkdir(parents=True, exist_ok=True)
    if any(root.iterdir()):
        raise UserError(f"{folder} is not empty; name a new folder")
    with Repo(root) as repo:
        repo.git("init", "-q")
        _write(repo, {**PAGES, kernel.PATH: kernel.WITH_A_RACE, kernel.PIPELINED_PATH: kernel.PIPELINED})
        repo.git("add", "-f", ".")
        repo.git(*_COMMIT, "-m", "Add the guide and two kernels")
        edit = _write(repo, EDIT)
        if no_run:
            return DemoReport(str(root), edit, None, None)
        return DemoReport(str(root), edit, sync(repo), _kernel_demo(repo))


def _kernel_demo(repo: Repo) -> KernelDemo | None:
    try:
        find_compiler()
    except UserError:
        return None
    source = str(repo.root / kernel.PATH)
    return KernelDemo(run(repo, source), _write(repo, {kernel.PATH: kernel.FIXED}), run(repo, source))


def _write(repo: Repo, pages: dict[str, str]) -> str:
    changes = Changes(repo.root)
    for path, text in pages.items():
        changes.put(path, repo.read(path), text.encode())
    return changes.apply(dry_run=False)
