"""The commands worth running next. A job adds its lines with one function in `_SUGGESTERS`."""

import shlex
from collections.abc import Iterator
from typing import NamedTuple

from agent_tools.index.library import Index
from agent_tools.overview.reports import Status, Step
from agent_tools.project.layouts import BLAZE, CATLASS, HEADERS, OPTEST, PLAIN, UNIT_TESTS
from agent_tools.project.model import Example
from agent_tools.tools import TOOLS
from agent_tools.workspace.numbering import number_of
from agent_tools.workspace.text import counted
from agent_tools.workspace.tree import is_inside

_FEW = 3


class Situation(NamedTuple):
    code: Index
    status: Status
    base: str | None  # the commit that changes are counted from, if the user chose one
    stale_sources: set[str]

    def changed_under(self, folder: str) -> list[str]:
        return [path for path in self.status.changed if is_inside(path, folder)]

    def touched(self) -> list[Example]:
        """The checkout's own examples that the changes reach."""
        own = (folder for folder in self.status.touches.examples if self.code.checkout.owner(folder).root == ".")
        return list(map(self.code.example, own))


def _step(why: str, *words: str) -> Step:
    return Step(shlex.join(["cann-skills", *words]), why)


def _docs(now: Situation) -> Iterator[Step]:
    pages = [path for path in now.status.changed if path.endswith(".md") and (now.code.repo.root / path).is_file()]
    named = [f"./{page}" if page.startswith("-") else page for page in pages] if len(pages) <= _FEW else []
    if now.stale_sources.intersection(pages):
        yield _step("carry these edits into the translations", "docs", "sync", "--base", now.base or "HEAD")
    elif stale := now.status.stale_translations:
        yield _step(f"{counted(len(stale), 'translation')} behind", "docs", "sync")
    if pages:
        yield _step(f"{counted(len(pages), 'page')} changed", "docs", "check", *named)
    if now.status.touches.docs:
        yield _step("documented headers changed", "index", "check")
    elif pages and now.status.repository != "other":
        yield _step("compare the changed pages with the code", "index", "check", *named)


def _examples(now: Situation) -> Iterator[Step]:
    names = [example.name for example in now.touched() if not example.obstacle]
    for name in names[:_FEW]:
        yield _step("it is touched; run it on the CPU model", "run", name)
    if len(names) > _FEW:
        yield _step(f"{len(names)} examples are touched in all", "run", "--all")


def _tiles(now: Situation) -> Iterator[Step]:
    if catlass := now.code.checkout.library(CATLASS):
        if any("/tile/" in path and "/copy_" in path for path in now.changed_under(catlass.path(HEADERS))):
            yield _step("tile copies changed", "tile", "check", "--base", now.base or "HEAD")
        if now.changed_under(catlass.path(UNIT_TESTS)):
            yield _step("unit tests changed; see which copies they miss", "tile", "list", "--untested")


def _optest(now: Situation) -> Iterator[Step]:
    kernels = now.code.repo.root / OPTEST / "kernels"
    if not kernels.is_dir():
        return
    if now.changed_under(OPTEST):
        yield _step("optest changed", "optest", "check")
    numbers = {number_of(folder.name) for folder in kernels.iterdir()} | {-1}
    for example in now.touched():
        if now.changed_under(example.folder) and number_of(example.name) not in numbers:
            yield _step("it has no optest case", "optest", "add", example.name, "--dry-run")


def _migration(now: Situation) -> Iterator[Step]:
    names = [one.name for one in now.touched() if one.only_arch == "2201" and now.changed_under(one.folder)]
    if names and now.code.checkout.library(CATLASS):
        yield _step("would it go over to Ascend 950?", "migrate", "survey", *names[:_FEW])


def _looking_around(now: Situation) -> Iterator[Step]:
    if now.status.changed:
        return
    layouts = {library.layout for library in now.code.checkout.libraries} - {PLAIN}
    yield _step("find a page or an API, in Chinese or English", "index", "search", "WORDS")
    if layouts:
        yield _step("parameters, members, include and users of a name", "index", "show", "NAME")
    if layouts & {CATLASS, BLAZE}:
        yield _step("choose a kernel stack", "index", "advise", "SCENARIO")
    if now.status.repository == CATLASS.name:
        yield _step("tile copies that no unit test reaches", "tile", "list", "--untested")
        yield _step("breaks in the optest chain", "optest", "check")
    if CATLASS in layouts:
        yield _step("each Atlas A2 example's route to Ascend 950", "migrate", "survey")


_SUGGESTERS = (_tiles, _examples, _docs, _optest, _migration, _looking_around)


def next_commands(now: Situation) -> list[Step]:
    offered = tuple(f"cann-skills {tool.command}" for tool in TOOLS)
    steps = [step for suggest in _SUGGESTERS for step in suggest(now) if step.command.startswith(offered)]
    return steps or [_step("find a page or an API, in Chinese or English", "index", "search", "WORDS")]
