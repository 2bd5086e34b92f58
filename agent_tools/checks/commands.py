"""The `docs check` tool."""

from collections.abc import Iterable, Iterator
from typing import Annotated, Literal

from agent_tools.checks.checker import Checker, Settings
from agent_tools.checks.last_check import Findings, updated_findings
from agent_tools.checks.output import Annotations, Checked, DocFinding, Sarif
from agent_tools.checks.pages import Pages
from agent_tools.checks.places import Place, places
from agent_tools.checks.rules import RULES, Problem, no_such_rule
from agent_tools.checks.store import Store
from agent_tools.glossary.glossary import load_glossary
from agent_tools.markdown.pages import docs_among
from agent_tools.workspace.cache import digest
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.listing import listing_of
from agent_tools.workspace.parameters import Marker
from agent_tools.workspace.repo import Repo

# On one page; each search for candidates goes through all the headings or like-named files.
_MOST_SEARCHES = 300
_MOST_LINES = 10
_REPORTS = {"text": Checked, "sarif": Sarif, "github": Annotations}


def check(
    repo: Repo,
    paths: list[str] | None = None,
    *,
    fix: bool = False,
    dry_run: bool = False,
    base: str | None = None,
    rule: list[str] | None = None,
    format: Annotated[Literal["text", "sarif", "github"], Marker.SHELL_ONLY] = "text",
) -> Checked:
    """Check terms, links, anchors, code blocks and structure in Markdown, and make the fixes that are certain.

    --fix also looks in git's history for renamed files and headings. Where it changes a heading, it corrects the
    links to it on every page, named or not.

    Args:
        paths: pages or folders; all by default
        fix: write the certain fixes; report what is left
        dry_run: with fix, only show the diff
        base: only what changed since this ref brought in
        rule: only these rules
        format: text for people, or a form for CI

    Example:
        cann-skills docs check docs/zh
        cann-skills docs check --fix --dry-run
        cann-skills docs check --base origin/master --format github
    """
    wanted = {name.strip() for names in rule or () for name in names.split(",")} or set(RULES)
    if unknown := sorted(wanted - set(RULES)):
        raise UserError(no_such_rule(unknown[0]))
    settings = Settings.of(repo)
    settings = settings._replace(disabled=frozenset(set(RULES) - wanted) if rule else settings.disabled)
    store = Store(repo, load_glossary(repo))
    listing = listing_of(repo)
    checker = Checker(Pages(store, listing.files), settings)
    pages = [page for page in _chosen(checker.tree, paths) if not settings.excludes(page)]
    if paths or fix or base is not None:
        report = _check_some(checker, pages, base, fix=fix, dry_run=dry_run)
    else:
        report = Checked(_check_all(checker, pages, listing.fingerprint), len(pages), 0, [], False, "")
    store.save(checker.tree.files)
    return _REPORTS[format](**vars(report))


def _check_all(checker: Checker, pages: list[str], fingerprint: int) -> list[DocFinding]:
    def check_among(changed: set[str]) -> Findings:
        problems = checker.problems([page for page in pages if page in changed])
        return {page: list(_findings(checker, page, found)) for page, found in problems.items()}

    tree, settings = checker.tree, checker.settings
    conditions = digest(str(fingerprint), settings.key, *sorted(settings.disabled))
    findings = updated_findings(tree.store, tree.pages, conditions, settings.hosting, check_among)
    return [finding for page in sorted(findings) for finding in findings[page]]


def _check_some(checker: Checker, pages: list[str], base: str | None, *, fix: bool, dry_run: bool) -> Checked:
    original, baseline = checker.tree, None
    if base is not None:
        from agent_tools.checks.baseline import Baseline

        baseline = Baseline(checker, base)

    def find(checker: Checker) -> dict[str, list[Problem]]:
        problems = checker.problems(pages)
        return baseline.brought_in(checker.tree, problems) if baseline else problems

    if fix:
        from agent_tools.checks.fixing import fix_all

        checker, problems, fixed = fix_all(checker, find)
    else:
        problems, fixed = find(checker), 0
    findings = [finding for page, found in problems.items() for finding in _findings(checker, page, found)]
    diff = _write(original, checker.tree.overlay, dry_run=dry_run) if fixed else ""
    return Checked(findings, len(pages), fixed, sorted(checker.tree.overlay), bool(diff) and not dry_run, diff)


def _chosen(tree: Pages, paths: list[str] | None) -> list[str]:
    if not paths:
        return docs_among(tree.pages)
    chosen = tree.select(paths)
    return docs_among((page for page in tree.pages if page in chosen), [tree.repo.relative(path) for path in paths])


def _findings(checker: Checker, page: str, problems: list[Problem]) -> Iterator[DocFinding]:
    links = {link[0]: link for link in checker.tree.facts(page).links}
    placed = _one_for_each_block(zip(problems, places(checker.tree.read(page), problems), strict=True))
    for number, (problem, place) in enumerate(placed):
        rule, suggestions = problem.rule, problem.suggestions
        if rule in ("broken-link", "broken-anchor") and not suggestions and number < _MOST_SEARCHES:
            suggestions = checker.links.suggestions(page, links[problem.start], rule)
        severity = RULES[rule].severity
        yield DocFinding(
            rule, page, place.line, severity, problem.message, *place[1:], [*suggestions], bool(problem.fix)
        )


def _one_for_each_block(placed: Iterable[tuple[Problem, Place]]) -> Iterator[tuple[Problem, Place]]:
    """What one rule finds in one code block is one finding, which names the other lines."""
    groups: dict[tuple[str, int], list[tuple[Problem, Place]]] = {}
    for number, (problem, place) in enumerate(placed):
        groups.setdefault((problem.rule, problem.block or -1 - number), []).append((problem, place))
    for (problem, place), *others in groups.values():
        if lines := sorted({other.line for _, other in others} - {place.line}):
            named = ", ".join(map(str, lines[:_MOST_LINES])) + " and more" * (len(lines) > _MOST_LINES)
            problem = problem._replace(message=f"{problem.message} (also on line{'s' * (len(lines) > 1)} {named})")
        yield problem._replace(fix=problem.fix if all(other.fix for other, _ in others) else ()), place


def _write(original: Pages, pages: dict[str, bytes], *, dry_run: bool) -> str:
    from agent_tools.workspace.changes import Changes

    changes = Changes(original.repo.root)
    for page, data in pages.items():
        changes.put(page, original.read(page), data)
    return changes.apply(dry_run=dry_run)
