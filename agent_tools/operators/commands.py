"""`optest add`, `optest check` and `torch-op new`."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

from agent_tools.operators.report import OperatorReport, OperatorResult, SpecReport, summed_up
from agent_tools.workspace import progress
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.parameters import FromFile
from agent_tools.workspace.repo import Repo
from agent_tools.workspace.reports import FindingsReport
from agent_tools.workspace.text import decode

if TYPE_CHECKING:
    from agent_tools.operators.targets import Target

SpecText = Annotated[str | None, FromFile(decode)]


def optest_add(
    repo: Repo,
    example: str | None = None,
    *,
    all: bool = False,
    spec: SpecText = None,
    show_spec: bool = False,
    force: bool = False,
    no_verify: bool = False,
    dry_run: bool = False,
) -> OperatorReport:
    """Add an example to tests/optest, from kernel to pytest file, and run that test on the CPU model.

    What is there already is kept, completed and verified as it stands. Nothing is written if verification fails.

    Args:
        example: name, number, folder or executable
        all: remove and re-add every example in a scratch copy
        spec: operator spec in YAML, whole or only the gaps
        show_spec: only give the spec that is read from the example
        force: replace the example's existing integration
        no_verify: do not build or run
        dry_run: give the diff, write nothing

    Example:
        cann-skills optest add 00_basic_matmul --force --dry-run
    """
    from agent_tools.operators.optest.adding import add
    from agent_tools.operators.targets import find_targets

    if all:
        return _sweep(
            repo,
            bool(example or spec or show_spec),
            lambda targets: add(repo, targets, force=True, verify=not no_verify, dry_run=True),
        )
    targets = find_targets(repo, example, spec)
    return (
        _specs(repo, targets) if show_spec else add(repo, targets, force=force, verify=not no_verify, dry_run=dry_run)
    )


def optest_check(repo: Repo) -> FindingsReport:
    """Report breaks between optest's declarations, kernels, registrations, wrappers, exports, tests and examples.

    Example:
        cann-skills optest check
    """
    from agent_tools.operators.optest.chain import Chain
    from agent_tools.operators.optest.files import OptestFiles
    from agent_tools.operators.optest.rules import find_breaks

    return FindingsReport(find_breaks(Chain(OptestFiles(repo))))


def torch_op_new(
    repo: Repo,
    example: str | None = None,
    *,
    out: str | None = None,
    all: bool = False,
    spec: SpecText = None,
    show_spec: bool = False,
    force: bool = False,
    no_verify: bool = False,
    dry_run: bool = False,
) -> OperatorReport:
    """Write a standalone PyTorch extension for an example's kernel, and run its test on the CPU model.

    Files that the folder has already are kept and verified as they stand. Nothing is written if verification fails.

    Args:
        example: name, number, folder or executable
        out: the extension's folder
        all: try every example in a scratch folder
        spec: operator spec in YAML, whole or only the gaps
        show_spec: only give the spec that is read from the example
        force: replace the folder's files
        no_verify: do not build or run
        dry_run: give the diff, write nothing

    Example:
        cann-skills torch-op new 12_quant_matmul --out ../quant_op
    """
    from agent_tools.operators.extension import create, try_out
    from agent_tools.operators.targets import find_targets

    if all:
        return _sweep(
            repo, bool(example or spec or show_spec or out), lambda targets: try_out(repo, targets, not no_verify)
        )
    targets = find_targets(repo, example, spec)
    if show_spec:
        return _specs(repo, targets)
    if not out:
        raise UserError("say where the extension goes with --out DIR")
    return create(repo, targets, out, force=force, verify=not no_verify, dry_run=dry_run)


def _specs(repo: Repo, targets: "list[Target]") -> SpecReport:
    from agent_tools.operators.attempts import spec_of
    from agent_tools.operators.spec_file import to_yaml

    results = []
    for target in targets:
        spec = spec_of(repo, target)
        if gaps := spec.open_gaps():
            results.append(OperatorResult.with_gaps(spec.executable, gaps, to_yaml(spec)))
        else:
            results.append(OperatorResult(spec.executable, "untried", "the spec has no gaps", spec=to_yaml(spec)))
    return SpecReport(results)


def _sweep(repo: Repo, names_one: bool, attempt: "Callable[[list[Target]], OperatorReport]") -> OperatorReport:
    from agent_tools.operators.targets import example_names, find_targets

    if names_one:
        raise UserError("--all takes every example and writes nothing; leave out the example, --spec and --out")
    names, results = example_names(repo), []
    for done, name in enumerate(names):
        progress.report(done, len(names), name)
        try:
            results.append(summed_up(name, attempt(find_targets(repo, name)).results))
        except UserError as error:
            results.append(OperatorResult(name, "blocked", str(error)))
    if len({(result.verdict, result.detail) for result in results}) == 1 and results[0].verdict == "blocked":
        raise UserError(results[0].detail)
    return OperatorReport(results)
