"""What the three translation commands report."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from agent_tools.workspace.reports import Report
from agent_tools.workspace.text import counted

State = Literal["in-sync", "stale", "needs-review", "untranslated", "orphaned"]


@dataclass
class Term:
    zh: str
    en: str
    note: str


@dataclass
class Task:
    id: str
    source: str
    target: str
    new_source: str
    old_source: str
    old_target: str
    # The language to write, and what the text is: a heading, paragraph, table row, comment and so on.
    language: str
    kind: str
    line: int
    heading: str = ""
    terms: list[Term] = field(default_factory=list)
    # For a table row, the first row of its table.
    header: str = ""
    # Where `old_target` disagrees with `new_source`.
    mismatch: list[str] = field(default_factory=list)
    # The id of an equal task, whose answer serves this one too.
    same_as: str = ""


@dataclass
class Answer:
    id: str
    text: str
    insist: bool = False


@dataclass
class Refusal:
    id: str
    # All the reasons, joined by semicolons.
    reason: str
    # Whether the same answer is written when it comes again with `insist`.
    may_insist: bool = False

    def text(self) -> str:
        return f"refused {self.id}: {self.reason}" + ' (if it is right, add "insist": true)' * self.may_insist


@dataclass
class StaleBlock:
    # Line 0 stands for a block that this side does not have.
    line: int
    target_line: int
    change: Literal["reworded", "edited", "added", "removed", "moved", "mismatch"]
    needs_translator: bool
    # A commit or "uncommitted"; empty for a mismatch, which history does not date.
    since: str
    mismatch: list[str] = field(default_factory=list)

    def text(self) -> str:
        if self.mismatch:
            return "mismatch: " + "; ".join(self.mismatch)
        return f"{self.change}, {self.since if self.since == 'uncommitted' else 'since ' + self.since[:9]}"


@dataclass
class Review:
    path: str
    line: int
    reason: str
    # False where the pages simply differ, and history shows no change that is still to be carried over.
    owed: bool

    def text(self) -> str:
        return f"{self.path}:{self.line}: review: {self.reason}"


@dataclass
class PairStatus:
    source: str
    target: str
    state: State
    blocks: list[StaleBlock] = field(default_factory=list)
    review: list[Review] = field(default_factory=list)
    # Where the translation still is, if its source was renamed.
    rename_from: str = ""

    @property
    def owes(self) -> bool:
        return self.state == "stale" or any(place.owed for place in self.review)


@dataclass
class StatusReport(Report):
    pairs: list[PairStatus]
    counts: dict[str, int]

    @classmethod
    def of(cls, pairs: list[PairStatus]) -> "StatusReport":
        # Over MCP the first page must hold what needs attention.
        urgency = ["stale", "needs-review", "orphaned", "in-sync", "untranslated"]
        pairs = sorted(pairs, key=lambda pair: (urgency.index(pair.state), not pair.owes, pair.source))
        return cls(pairs, dict(Counter(pair.state for pair in pairs)))

    def ok(self) -> bool:
        return not any(pair.owes for pair in self.pairs)

    def text(self) -> str:
        lines = []
        for pair in self.pairs:
            if pair.state in ("in-sync", "untranslated"):
                continue
            lines.append(f"{pair.state:13} {pair.target}")
            details = [f"its source was renamed; it is still at {pair.rename_from}"] if pair.rename_from else []
            for block in pair.blocks:
                place = f"{pair.source}:{block.line}" if block.line else f"{pair.target}:{block.target_line}"
                details.append(
                    f"{place}: {block.text()}{', needs a translator' * (block.needs_translator and not block.mismatch)}"
                )
            details += [place.text() for place in pair.review]
            lines += [f"  {detail}" for detail in details[:5]]
            if len(details) > 5:
                lines.append(f"  and {len(details) - 5} more")
        lines.append(", ".join(f"{number} {state}" for state, number in self.counts.items()) or "no pairs of pages")
        if "stale" in self.counts:
            lines.append("Next: cann-skills docs sync")
        return "\n".join(lines)


@dataclass
class Commit:
    branch: str
    commit: str
    # The pull request's text, which is the commit's message too.
    title: str
    body: str


@dataclass
class SyncReport(Report):
    tasks: list[Task]
    # The files that were written, or would be.
    edited: list[str]
    review: list[Review]
    refused: list[Refusal]
    # Lines for the commit message, which acknowledge translations that stay as they are.
    trailers: list[str]
    untranslated: int
    diff: str
    dry_run: bool
    commit: Commit | None = None

    def ok(self) -> bool:
        pending = self.dry_run and self.edited
        return not (self.tasks or self.refused or pending or any(place.owed for place in self.review))

    def text(self) -> str:
        repeats = Counter(task.same_as for task in self.tasks)
        parts = [self.diff.rstrip("\n")] if self.dry_run else [f"edited {path}" for path in self.edited]
        parts += [_task_text(task, repeats[task.id]) for task in self.tasks if not task.same_as]
        parts += [place.text() for place in self.review if place.owed]
        parts += [refusal.text() for refusal in self.refused]
        if self.commit:
            parts.append(f"Committed {self.commit.commit[:9]} on {self.commit.branch}. For the pull request:\n")
            parts.append(f"{self.commit.title}\n\n{self.commit.body}\n")
        elif self.trailers:
            parts += [
                "Use --commit, or end your commit message with these lines, so that other clones know:",
                *self.trailers,
            ]
        summary = f"{counted(len(self.edited), 'file')} {'to edit' if self.dry_run else 'edited'}, "
        summary += counted(len(self.tasks), "open task")
        if differing := len({place.path for place in self.review if not place.owed}):
            summary += f", {counted(differing, 'page')} out of step (see docs status)"
        if self.untranslated:
            summary += f", {counted(self.untranslated, 'page')} untranslated"
        parts.append(summary)
        if self.tasks:
            parts.append(
                'Next: write {"translations": [{"id": ..., "text": ...}]} to FILE; cann-skills docs apply FILE'
            )
        return "\n".join(filter(None, parts))


def _task_text(task: Task, repeats: int) -> str:
    rows = [
        ("was", task.old_source * (task.old_source != task.new_source)),
        ("read", task.old_target),
        ("is now", task.new_source),
        ("but", "\n".join(task.mismatch)),
        ("terms", ", ".join(f"{term.zh} = {term.en}" for term in task.terms)),
    ]
    lines = [f"  {label:7}" + text.replace("\n", "\n" + " " * 9) for label, text in rows if text]
    elsewhere = f" and {counted(repeats, 'other place')}" * bool(repeats)
    return "\n".join([f"task {task.id}  {task.source}:{task.line}{elsewhere}  ({task.kind})", *lines])
