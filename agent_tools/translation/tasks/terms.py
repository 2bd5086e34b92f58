"""Gives each task its terms: the glossary's, and the repository's own renderings of its phrases."""

from typing import TYPE_CHECKING

from agent_tools.translation.reports import Task, Term
from agent_tools.translation.tasks.corpus import gather
from agent_tools.translation.tasks.renderings import Renderings
from agent_tools.workspace.repo import Repo

if TYPE_CHECKING:
    from agent_tools.glossary.glossary import Glossary

MOST_TERMS = 10


def add_terms(repo: Repo, tasks: list[Task], twins: dict[str, str], glossary: "Glossary") -> None:
    texts = {task.new_source: task.language for task in tasks}
    stale = {text for task in tasks for text in (task.new_source, task.old_target)}
    renderings = Renderings(gather(repo, twins, tasks[0].source, texts, stale))
    terms = {}
    for text, language in texts.items():
        listed = [Term(*entry) for entry in glossary.entries_for(text)]
        usual = renderings.for_chinese(text) if language == "en" else renderings.for_english(text)
        known = {term.zh for term in listed}
        terms[text] = listed + [Term(zh, en, "") for zh, en in usual.items() if zh not in known][:MOST_TERMS]
    for task in tasks:
        task.terms = terms[task.new_source]
