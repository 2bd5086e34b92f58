"""`docs status`, `docs sync` and `docs apply`."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from agent_tools.translation.finishing import finish, writing
from agent_tools.translation.history.trail import Trail
from agent_tools.translation.job import Job, PairUpdate
from agent_tools.translation.pairs import Pair
from agent_tools.translation.reports import Answer, PairStatus, Refusal, Review, StatusReport, SyncReport, Task
from agent_tools.translation.tasks.endpoint import BATCH_SIZES, Translator, choose_translator
from agent_tools.translation.tasks.repeats import mark_repeats, recall_repeats, remember_repeats, with_repeats
from agent_tools.translation.tasks.task import Mode, pair_code, parse_id
from agent_tools.translation.tasks.terms import add_terms
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.parameters import FromFile, Marker
from agent_tools.workspace.repo import Repo
from agent_tools.workspace.schemas import load_json

if TYPE_CHECKING:
    from agent_tools.translation.update import Update

_NO_SUCH_TASK = "no open task has this id: it is answered already, or a page changed since; run docs sync again"
_PAGE_IS_STUCK = "its page cannot be edited; `review` says why"


def status(
    repo: Repo,
    paths: list[str] | None = None,
    *,
    base: str | None = None,
    html: Annotated[str | None, Marker.SHELL_ONLY] = None,
) -> StatusReport:
    """Say for each Chinese and English pair of pages whether it is in sync, and which blocks are stale.

    Args:
        paths: only these pages or folders
        base: count only source changes since this commit
        html: write a page that shows source and translation side by side to this file

    Example:
        cann-skills docs status --base origin/master --html status.html
    """
    if html is not None and not html.lower().endswith((".html", ".htm")):
        raise UserError(f"--html names the file to write, which has to end in .html, not '{html}'")
    job = Job.since(repo, base)
    job.narrow(paths or [])
    catalogue = job.catalogue
    found = job.statuses([pair for pair in catalogue.pairs if not job.is_blank(pair)])
    found += [PairStatus(*pair[:2], "untranslated") for pair in job.untranslated(catalogue.pairs, catalogue.alone)]
    found += [PairStatus(*pair[:2], "orphaned") for pair in catalogue.orphans]
    found += [PairStatus(*pair[:2], "needs-review", review=[_link_review(pair)]) for pair in catalogue.linked]
    report = StatusReport.of(found)
    if html:
        from agent_tools.translation.side_by_side import write_page

        write_page(job, report, Path(html))
    return report


def _link_review(pair: Pair) -> Review:
    return Review(pair.target, 1, f"it or {pair.source} is a symbolic link, so the two are not synced", owed=False)


def sync(
    repo: Repo,
    paths: list[str] | None = None,
    *,
    base: str | None = None,
    missing: bool = False,
    commit: bool = False,
    dry_run: bool = False,
    endpoint: Annotated[str | None, Marker.SHELL_ONLY] = None,
    model: Annotated[str | None, Marker.SHELL_ONLY] = None,
    timeout: Annotated[float, Marker.SHELL_ONLY] = 120,
) -> SyncReport:
    """Make every translation edit that needs no translator, and return the rest as tasks for docs apply.

    The endpoint and model may also come from CANN_SKILLS_ENDPOINT and CANN_SKILLS_MODEL, and the key comes from
    CANN_SKILLS_API_KEY. A dry run calls no endpoint.

    Args:
        paths: only these pages or folders; a page with no translation is translated when named
        base: count only source changes since this commit
        missing: also ask for blocks that a translation never had
        commit: commit on an agent-translation branch
        dry_run: only show the diff
        endpoint: the URL of an OpenAI-compatible API that answers the tasks
        model: the model to ask there
        timeout: seconds to wait for the whole of each reply

    Example:
        cann-skills docs sync docs/zh --base origin/master
    """
    translator = choose_translator(endpoint, model, timeout)
    with writing(repo, commit=commit, dry_run=dry_run):
        job = Job.since(repo, base, missing=missing)
        job.narrow(paths or [])
        return _sync(job, None if dry_run else translator, commit=commit, dry_run=dry_run)


def _sync(job: Job, translator: Translator | None, *, commit: bool, dry_run: bool) -> SyncReport:
    pairs = job.in_scope(job.catalogue.pairs)
    if commit:
        pairs = job.with_earlier_rounds(pairs)
    untranslated = job.untranslated(pairs, job.in_scope(job.catalogue.alone))
    named = [pair for pair in untranslated if job.is_named(pair)]
    trails = job.trace([pair for pair in pairs if not job.is_blank(pair)] + named, to_commit=commit)
    outcomes = job.updates(trails, {})
    if answers := _moved_between_pages(outcomes, job.history.records.removed_texts()):
        outcomes = job.updates(trails, answers)
    for each in _updates(outcomes):
        # An old translation that does not fit its new page simply leaves its task open.
        each.refused = []
    refused: list[Refusal] = []
    if translator:
        outcomes, refused = _ask_endpoint(translator, job, trails, outcomes, answers)
    report = finish(job, outcomes, commit=commit, dry_run=dry_run)
    remember_repeats(job.repo, mark_repeats(report.tasks))
    report.refused += refused
    report.review += [_link_review(pair) for pair in job.catalogue.linked]
    report.untranslated = len(untranslated) - len(named)
    return report


def _ask_endpoint(
    translator: Translator,
    job: Job,
    trails: list[Trail],
    outcomes: list[PairUpdate | Review],
    answers: dict[str, Answer],
) -> tuple[list[PairUpdate | Review], list[Refusal]]:
    """Adds the endpoint's answers to `answers`. They are checked like any others, and cannot insist."""
    refusals: dict[str, Refusal] = {}
    for batch_size in BATCH_SIZES:
        if not (tasks := _open_tasks(outcomes)):
            break
        repeats = mark_repeats(tasks)
        tasks = [task for task in tasks if not task.same_as]
        add_terms(job.repo, tasks, job.catalogue.twins, job.glossary)
        replies = translator.ask(tasks, refusals, batch_size)
        answers |= with_repeats({each.id: each for each in replies if isinstance(each, Answer)}, repeats)
        outcomes = job.updates(trails, answers)
        for update in _updates(outcomes):
            refusals |= {each.id: Refusal(each.id, each.reason) for each in update.refused}
            update.refused = []
        refusals |= {each.id: each for each in replies if isinstance(each, Refusal)}
    return outcomes, [refusals[task.id] for task in _open_tasks(outcomes) if task.id in refusals]


def _open_tasks(outcomes: list[PairUpdate | Review]) -> list[Task]:
    return [replace(task) for each in _updates(outcomes) for task in each.tasks]


def _updates(outcomes: list[PairUpdate | Review]) -> list["Update"]:
    return [each.update for each in outcomes if isinstance(each, PairUpdate)]


def _moved_between_pages(outcomes: list[PairUpdate | Review], removed: dict[str, str]) -> dict[str, Answer]:
    """Answers for the blocks that came from another page, in the words that people gave them there."""
    updates = _updates(outcomes)
    known = removed | {source: text for each in updates for source, text in each.departed.items()}
    return {
        task.id: Answer(task.id, known[task.new_source])
        for each in updates
        for task in each.tasks
        if task.new_source in known and task.new_source not in each.departed and task.old_source != task.new_source
    }


def _read_answers(data: bytes, name: str) -> list[Answer]:
    listed = load_json(data, name, "answers")["translations"]
    return [Answer(each["id"], each["text"], each.get("insist", False)) for each in listed]


def apply(
    repo: Repo,
    translations: Annotated[list[Answer], FromFile(_read_answers)],
    *,
    commit: bool = False,
    dry_run: bool = False,
) -> SyncReport:
    """Check answers to the tasks of docs sync and write the good ones.

    Args:
        translations: each task's id, and as text its new_source translated; insist overrules a refusal with may_insist
        commit: commit on an agent-translation branch
        dry_run: only show the diff

    Example:
        cann-skills docs apply answers.json
    """
    given: dict[str, Answer] = {}
    for answer in translations:
        if given.setdefault(answer.id, answer).text != answer.text:
            raise UserError(f"task {answer.id} has two different answers; keep one")
    with writing(repo, commit=commit, dry_run=dry_run):
        return _apply(repo, given, commit=commit, dry_run=dry_run)


def _apply(repo: Repo, given: dict[str, Answer], *, commit: bool, dry_run: bool) -> SyncReport:
    repeats = recall_repeats(repo)
    answers = with_repeats(given, repeats)
    mode, wanted = _mode_and_pairs(answers)
    job = Job.since(repo, mode.base, missing=mode.missing)
    pairs = [pair for pair in (*job.catalogue.pairs, *job.catalogue.alone) if pair_code(pair) in wanted]
    if commit:
        pairs = job.with_earlier_rounds(pairs)
    outcomes = job.updates(job.history.trace(pairs), answers, with_links=True)
    report = finish(job, outcomes, commit=commit, dry_run=dry_run)
    known = {refusal.id for refusal in report.refused}
    known.update(task for each in _updates(outcomes) for task in each.written)
    stuck = {pair_code(pair) for pair in pairs}
    stuck -= {pair_code(each.trail.pair) for each in outcomes if isinstance(each, PairUpdate)}
    report.refused += [
        Refusal(task, _PAGE_IS_STUCK if task.partition("-")[0] in stuck else _NO_SUCH_TASK)
        for task in given
        if task not in known
    ]
    # This run has not read the pages of the other tasks, so what the sync found in them still holds.
    remember_repeats(
        repo, {task: [*{*same, *repeats.get(task, ())}] for task, same in mark_repeats(report.tasks).items()}
    )
    unsettled = {refusal.id for refusal in report.refused if refusal.id in given}
    shared = {task for original in unsettled for task in repeats.get(original, ())} - given.keys()
    report.refused = [refusal for refusal in report.refused if refusal.id not in shared]
    return report


def _mode_and_pairs(task_ids: Iterable[str]) -> tuple[Mode, set[str]]:
    codes: defaultdict[Mode, set[str]] = defaultdict(set)
    for code, mode in filter(None, map(parse_id, task_ids)):
        codes[mode].add(code)
    if len(codes) > 1:
        raise UserError("these answers are to runs of docs sync with different options; apply each run's on their own")
    return codes.popitem() if codes else (Mode(), set())
