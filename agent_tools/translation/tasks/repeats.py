"""Equal tasks in an equal context need one answer."""

from dataclasses import replace

from agent_tools.translation.reports import Answer, Task
from agent_tools.translation.tokens import words_in
from agent_tools.workspace.cache import digest, keep, recall
from agent_tools.workspace.repo import Repo

# From this many Chinese characters or English letters on, a text is clear under any heading. "无。" is not.
_CLEAR_ALONE = {"en": 8, "zh": 24}

# From the id of a task to the ids of the tasks that repeat it.
Repeats = dict[str, list[str]]


def mark_repeats(tasks: list[Task]) -> Repeats:
    """Sets `same_as` in each task that repeats an earlier one."""
    first: dict[tuple[str, ...], str] = {}
    repeats: Repeats = {task.id: [] for task in tasks}
    for task in tasks:
        original = first.setdefault(_question(task), task.id)
        if original != task.id:
            task.same_as = original
            repeats[original].append(task.id)
    return repeats


def with_repeats(answers: dict[str, Answer], repeats: Repeats) -> dict[str, Answer]:
    """An answer of a task's own comes before that of the task which it repeats."""
    shared = {task: replace(answer, id=task) for answer in answers.values() for task in repeats.get(answer.id, ())}
    return shared | answers


def remember_repeats(repo: Repo, repeats: Repeats) -> None:
    """`docs apply` reads only the pages that its answers name. Without this note, a repeat is just asked again."""
    known = recall_repeats(repo)
    now = {task: others for task, others in (known | repeats).items() if others}
    if now != known:
        keep("repeated-tasks", digest(str(repo.root)), now)


def recall_repeats(repo: Repo) -> Repeats:
    return recall("repeated-tasks", digest(str(repo.root))) or {}


def _question(task: Task) -> tuple[str, ...]:
    words = words_in(task.new_source, "zh" if task.language == "en" else "en")
    heading = "" if len(words) >= _CLEAR_ALONE[task.language] or task.kind == "heading" else task.heading
    return task.language, task.kind, task.new_source, task.old_source, task.old_target, task.header, heading
