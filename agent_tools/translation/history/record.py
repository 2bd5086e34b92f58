"""What syncs in this checkout wrote into each translation. It is kept in git's own folder.

History cannot show the order of edits within one commit, or an answer that left the words as they were.
"""

import json
import os
from collections.abc import Container
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from typing import Any, NamedTuple

from agent_tools.markdown.blocks import Block
from agent_tools.workspace.cache import digest
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.repo import Repo

FORMAT = 1
MOST_BLOCKS = 5000
_REMOVED = "removed.json"


class Written(NamedTuple):
    """A block of the translation, by its key, and the source block that it was written for."""

    key: str
    origin: Block
    # The translation's object in HEAD at the time; empty if it was not there.
    after: str


@dataclass
class Record:
    written: list[Written] = field(default_factory=list)
    # The keys of the accepted answers, as a trailer has them, each with the commit that HEAD was at.
    accepted: dict[str, str] = field(default_factory=dict)
    # Those of them that have been found to need a trailer. A run with another --base might not see that.
    need_trailer: list[str] = field(default_factory=list)
    # By task id, the text and `insist` of good answers that can only be written together with an open task's.
    held: dict[str, tuple[str, bool]] = field(default_factory=dict)
    # Whether a sync began the page, or gave it this name.
    created: bool = False
    # The `edit_mark` of the page as we left it, if all its uncommitted edits were ours.
    all_ours: str = ""

    def accepted_at(self, head: str | None) -> "Record":
        """Without the answers from before the last commit, which ought to have had their trailers."""
        return replace(self, accepted={key: commit for key, commit in self.accepted.items() if commit == head})

    def without(self, keys: Container[str]) -> "Record":
        accepted = {key: commit for key, commit in self.accepted.items() if key not in keys}
        return replace(self, accepted=accepted, need_trailer=[key for key in self.need_trailer if key in accepted])


def edit_mark(committed_id: str, data: bytes) -> str:
    return digest(committed_id, data)


class Records:
    """One JSON file for each translation."""

    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self._folder = repo.git_folder / "cann-skills" / "translations"
        self._names = set(os.listdir(self._folder)) if self._folder.is_dir() else set()

    def __contains__(self, page: str) -> bool:
        return bool(self._names) and _name(page) in self._names

    def load(self, *pages: str) -> Record:
        """The record of the first of these names that has one."""
        page = next(filter(self.__contains__, pages), None)
        if page is None:
            return Record()
        location = self._folder / _name(page)
        try:
            stored = json.loads(location.read_bytes())
            written = [Written(each["key"], _block(**each["origin"]), each["after"]) for each in stored["written"]]
            held = {task_id: (text, insist) for task_id, (text, insist) in stored["held"].items()}
            return Record(
                written, stored["accepted"], stored["need_trailer"], held, stored["created"], stored["all_ours"]
            )
        except (ValueError, KeyError, TypeError) as error:
            raise UserError(f"the record of earlier syncs of {page} is damaged; delete {location}") from error

    def save(self, page: str, record: Record) -> None:
        written = [each._asdict() | {"origin": _fields(each.origin)} for each in record.written[-MOST_BLOCKS:]]
        stored = {"format": FORMAT, "page": page, **asdict(replace(record, written=[])), "written": written}
        self._write(_name(page), stored)

    def removed_texts(self) -> dict[str, str]:
        """By their source text, the translations that syncs removed. The text may have gone to a page that is new.

        What was removed on another branch, or at a later commit, has not left any page of this one.
        """
        with suppress(OSError, ValueError, TypeError):
            commit, texts = json.loads((self._folder / _REMOVED).read_bytes())
            if self._repo.git("merge-base", "--end-of-options", commit, "HEAD", may_fail=True).strip() == commit:
                return dict(texts)
        return {}

    def add_removed_texts(self, texts: dict[str, str]) -> None:
        if texts:
            self._write(_REMOVED, [self._repo.head or "", [*(self.removed_texts() | texts).items()][-MOST_BLOCKS:]])

    def _write(self, name: str, content: object) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        scratch = self._folder / "writing"
        scratch.write_text(json.dumps(content))
        scratch.replace(self._folder / name)


def _name(page: str) -> str:
    return f"{digest(page)}.json"


def _fields(block: Block) -> dict[str, Any]:
    return {name: getattr(block, name) for name in ("kind", "depth", "prefix", "body", "underline", "info")}


def _block(**fields: Any) -> Block:
    return Block(**fields, suffix="", lead="", raw="", line=0, key="".join(fields["body"].split()))
