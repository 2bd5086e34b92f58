"""Gathers a page's problems under a repository's settings."""

from collections.abc import Callable
from typing import NamedTuple, Self

from agent_tools.checks.hosting import Hosting
from agent_tools.checks.links import LinkRules
from agent_tools.checks.pages import Pages
from agent_tools.checks.rules import Problem
from agent_tools.glossary.prose import Ranges
from agent_tools.markdown.twins import configured_twins
from agent_tools.workspace.repo import Repo
from agent_tools.workspace.settings import load_settings, path_matcher


class Settings(NamedTuple):
    excludes: Callable[[str], bool]
    disabled: frozenset[str]
    # The rules that are off for some pages only.
    overrides: list[tuple[Callable[[str], bool], list[str]]]
    hosting: Hosting
    twins: dict[str, str]
    # Stands for all of the above.
    key: str

    @classmethod
    def of(cls, repo: Repo) -> Self:
        section = load_settings(repo, "check")
        return cls(
            path_matcher(section.get("exclude", [])),
            frozenset(section.get("disable", [])),
            [(path_matcher(entry["paths"]), entry["disable"]) for entry in section.get("overrides", [])],
            Hosting(repo, section.get("repository_urls", [])),
            configured_twins(repo),
            repr((section, configured_twins(repo))),
        )


class Checker:
    def __init__(self, tree: Pages, settings: Settings) -> None:
        self.tree, self.settings = tree, settings
        self.links = LinkRules(tree, settings.hosting, settings.twins)

    def problems(self, pages: list[str]) -> dict[str, list[Problem]]:
        """The pages that have any, each with its problems in order."""
        self.tree.prepare(pages)
        return {page: problems for page in pages if (problems := self._problems_on(page))}

    def _problems_on(self, page: str) -> list[Problem]:
        facts = self.tree.facts(page)
        problems = [*map(Problem._make, facts.problems), *self.links.problems(page)]
        if not problems:
            return []
        off = self.settings.disabled.union(*(rules for covers, rules in self.settings.overrides if covers(page)))
        silenced = {
            rule: Ranges((start, end) for named, start, end in facts.silences if named == rule)
            for rule in {problem.rule for problem in problems}
        }
        return sorted(p for p in problems if p.rule not in off and p.start not in silenced[p.rule])
