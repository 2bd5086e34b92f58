"""Finds how a page and its neighbours already render the terms in a task."""

import posixpath
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from agent_tools.markdown.blocks import cells, read_page
from agent_tools.markdown.parser import CHINESE
from agent_tools.translation.provenance.alignment import align
from agent_tools.translation.reports import Task, Term
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.repo import Repo

if TYPE_CHECKING:
    from agent_tools.glossary.glossary import Glossary

NEIGHBOURS = 4
MOST_TERMS = 10
_PHRASE = re.compile(r"\*\*([^*\n]+)\*\*|\[([^\[\]\n]+)\]\(")
_CHINESE_TERM = re.compile(r"[\w ]{2,12}")
_ENGLISH_TERM = re.compile(r"[A-Za-z][A-Za-z0-9 /'-]{1,48}")


def add_terms(repo: Repo, tasks: list[Task], twins: dict[str, str], glossary: "Glossary") -> None:
    pages = sorted(twins)
    # A stale block is a wrong example.
    stale = {text for task in tasks for text in (task.new_source, task.old_target)}
    phrases: dict[str, list[tuple[str, str]]] = {}
    by_page: defaultdict[str, list[Task]] = defaultdict(list)
    for task in tasks:
        by_page[task.source if task.language == "en" else task.target].append(task)
    for page, page_tasks in by_page.items():
        votes: Counter[tuple[str, str]] = Counter()
        for neighbour in _nearest(page, pages):
            if neighbour not in phrases:
                phrases[neighbour] = list(_phrases(repo, neighbour, twins[neighbour], stale))
            votes.update(phrases[neighbour])
        usual = dict(reversed([phrase for phrase, _ in votes.most_common()]))
        for task in page_tasks:
            task.terms = [Term(*entry) for entry in glossary.entries_for(task.new_source)]
            known, text = {term.zh for term in task.terms}, task.new_source.lower()
            used = [
                zh
                for zh, en in usual.items()
                if zh not in known and (zh if task.language == "en" else en).lower() in text
            ]
            task.terms += [Term(zh, usual[zh], "") for zh in sorted(used, key=len, reverse=True)[:MOST_TERMS]]


def _says_no_more(zh: str, en: str) -> bool:
    """A heading whose translation has drifted, or explains, is no rendering of a term."""
    return len(en.split()) <= len(CHINESE.findall(zh)) / 2 + len(re.findall("[A-Za-z0-9]+", zh)) + 1


def _nearest(page: str, pages: list[str]) -> list[str]:
    place = bisect_left(pages, page)
    around = pages[max(0, place - NEIGHBOURS) : place + NEIGHBOURS + 1]
    return sorted(around, key=lambda other: -len(posixpath.commonprefix([page, other])))[: NEIGHBOURS + 1]


def _phrases(repo: Repo, zh_page: str, en_page: str, stale: set[str]) -> Iterator[tuple[str, str]]:
    """Headings, cells, bold spans and link texts that are short enough to be a term."""
    try:
        zh_blocks, en_blocks = (
            [
                block
                for block in read_page(repo.read(page) or b"", page).blocks
                if block.kind in ("heading", "paragraph", "head", "row")
            ]
            for page in (zh_page, en_page)
        )
    except UserError:
        return
    for i, j in align(zh_blocks, en_blocks, "zh").items():
        zh, en = zh_blocks[i].body, en_blocks[j].body
        if zh in stale or en in stale:
            continue
        candidates = list(zip(cells(zh), cells(en), strict=False))
        spans = [["".join(groups) for groups in _PHRASE.findall(text)] for text in (zh, en)]
        if len(spans[0]) == len(spans[1]) == 1:
            candidates.append((spans[0][0], spans[1][0]))
        for pair in candidates:
            zh, en = (text.strip(" *:：.0123456789") for text in pair)
            if (
                _CHINESE_TERM.fullmatch(zh)
                and CHINESE.search(zh)
                and _ENGLISH_TERM.fullmatch(en)
                and _says_no_more(zh, en)
            ):
                yield zh, en
