"""The `tile` commands."""

from agent_tools.tile.reports import Checked, Listed, Listing, Written
from agent_tools.workspace.diffs import fork_point
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.repo import Repo


def list_components(repo: Repo, name: str | None = None, *, arch: str | None = None, untested: bool = False) -> Listing:
    """List the copies and compute tiles, and whether the repository's unit tests call each.

    The first run asks the compiler about every test file; later runs ask only about those that changed.

    Args:
        name: a name, some of its dotted words, a header, or HEADER:LINE
        arch: 2201 or 3510
        untested: only those that no test calls

    Example:
        cann-skills tile list CopyL1ToL0B --untested
    """
    from agent_tools.tile.catalog import Catalog
    from agent_tools.tile.reach import callers
    from agent_tools.tile.suite import Suite

    catalog = Catalog(repo)
    components = catalog.select(name, arch)
    try:
        tests, notes = callers(catalog, Suite(repo))
    except UserError as error:
        if untested:
            raise
        tests, notes = {}, [f"which are tested is unknown: {error}"]
    listed = [
        Listed(
            c.name,
            c.path,
            c.symbol.line,
            c.symbol.archs[0] if len(c.symbol.archs) == 1 else "both",
            c.route,
            c.name in tests or (None if notes else False),
            tests.get(c.name, []),
            c.kind,
        )
        for c in components
    ]
    return Listing([row for row in listed if not (untested and row.tested)], notes, len(listed), catalog.skipped(name))


def check(
    repo: Repo, name: str | None = None, *, base: str | None = None, arch: str | None = None, all: bool = False
) -> Checked:
    """Run tiles on the CPU model: check where copies put each element, and compute tiles against NumPy.

    A failure gives the smallest failing shape, the source line and a picture. The checkout is only read.

    Args:
        name: a name from `tile list`, its dotted words, a header, or HEADER:LINE
        base: only tiles that changed since this commit
        arch: 2201 or 3510
        all: every tile, as without a name

    Example:
        cann-skills tile check --base origin/master
    """
    from agent_tools.tile.catalog import Catalog
    from agent_tools.tile.checking import check_components
    from agent_tools.tile.preconditions import table

    if all and (name or base):
        raise UserError("--all checks every tile; leave it out to choose by name or by --base")
    commit = fork_point(repo, base) if base else None
    catalog = Catalog(repo)
    components = catalog.select(name, arch)
    results = check_components(catalog, catalog.changed_since(commit, components) if commit else components)
    assumed = {family for result in results for family in result.assumes}
    reasons = {
        row["family"]: row["reason"] for row in (*table(), *catalog.stated.preconditions) if row["family"] in assumed
    }
    notes = catalog.stated.unused({known for component in catalog.components for known in component.names})
    return Checked([*results], reasons, catalog.skipped(name, commit), notes)


def write(repo: Repo, name: str, *, arch: str | None = None, untested: bool = False, dry_run: bool = False) -> Written:
    """Write and register GoogleTest cases for tiles, from shapes that passed on the CPU model.

    The tests are built and run on the repository's stubs before anything is written. Existing tests are kept.

    Args:
        name: a name from `tile list`, its dotted words, a header or folder, or HEADER:LINE
        arch: 2201 or 3510
        untested: only those that no test calls

    Example:
        cann-skills tile write CopyL1ToL0B.Ascend950.zZ-nZ.B2
    """
    from agent_tools.tile.catalog import Catalog
    from agent_tools.tile.reach import callers
    from agent_tools.tile.suite import STUBS, Suite
    from agent_tools.tile.writing import write_tests

    catalog, suite = Catalog(repo), Suite(repo)
    components = catalog.select(name, arch)
    if not suite.exists:
        raise UserError(f"{STUBS}/kernel_operator.h is missing, and the tests need it; `tile check` works without")
    if untested:
        tests = callers(catalog, suite)[0]
        components = [component for component in components if component.name not in tests]
    results, changes = write_tests(catalog, suite, components)
    return Written(results, changes.paths, changes.apply(dry_run=dry_run), dry_run)
