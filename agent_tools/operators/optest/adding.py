"""`optest add`: writes the chain in memory, verifies it, and only then touches the checkout."""

from dataclasses import replace
from functools import partial

from agent_tools.operators.attempts import NOT_VERIFIED, Incomplete, conclude, finished_spec, spec_of, with_second_try
from agent_tools.operators.optest.chain import Chain
from agent_tools.operators.optest.files import FOLDER, OptestFiles
from agent_tools.operators.optest.numbers import refuse_a_taken_number
from agent_tools.operators.optest.removal import remove
from agent_tools.operators.optest.writing import add_new, complete
from agent_tools.operators.recording import RECORDER
from agent_tools.operators.report import OperatorReport, OperatorResult
from agent_tools.operators.spec import Spec
from agent_tools.operators.targets import Target
from agent_tools.project.cmake.syntax import parse
from agent_tools.project.layouts import EXAMPLES
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.numbering import number_of
from agent_tools.workspace.repo import Repo


def add(repo: Repo, targets: list[Target], *, force: bool, verify: bool, dry_run: bool) -> OperatorReport:
    return with_second_try(targets, partial(_add, repo, force=force, verify=verify, dry_run=dry_run))


def _add(repo: Repo, targets: list[Target], *, force: bool, verify: bool, dry_run: bool) -> OperatorReport:
    tree = OptestFiles(repo)
    existing = {target.executable: _existing_folder(Chain(tree), target) for target in targets}
    for folder in sorted({folder for folder in existing.values() if folder and force}):
        remove(tree, folder)
    results: list[OperatorResult] = []
    written: dict[str, tuple[Target, Spec | None, list[str]]] = {}
    for target in targets:
        kept = None if force else existing[target.executable]
        try:
            if kept not in written:
                is_recorded = f"kernels/{kept}/{RECORDER}" in tree
                target = replace(target, uses_runs=is_recorded) if kept else target
                spec = finished_spec(repo, target) if not kept or (is_recorded and verify) else None
                folder, tests = _keep(repo, tree, target, kept) if kept else _write(tree, spec)
                written[folder] = target, spec, tests
        except Incomplete as incomplete:
            results.append(incomplete.result)
    for folder, (target, spec, _) in written.items():
        if verify:
            from agent_tools.operators.optest.verifying import verify_integration

            is_new = force or not existing[target.executable]
            results.append(verify_integration(tree, folder, target, spec or spec_of(repo, target), is_new=is_new))
        else:
            results.append(OperatorResult(folder, "untried", NOT_VERIFIED))
    tests = [path for *_, paths in written.values() for path in paths]
    on_npu = [f"cd {FOLDER} && bash build.sh", f"pytest {' '.join(tests)}"]
    if force:
        # optest's JIT cache does not notice that a template has changed.
        on_npu.insert(1, 'python -c "import torch_catlass; torch_catlass.clear_jit_cache()"')
    return conclude(results, tree.changes, on_npu, dry_run)


def _write(tree: OptestFiles, spec: Spec | None) -> tuple[str, list[str]]:
    assert spec
    add_new(tree, spec)
    return spec.executable, [f"tests/test_{spec.executable}.py"]


def _keep(repo: Repo, tree: OptestFiles, target: Target, folder: str) -> tuple[str, list[str]]:
    found = Chain(tree).integration(folder)
    if not found.functions and folder != target.executable:
        raise UserError(f"{FOLDER}/kernels/{folder} defines no entry; pass --force to replace it")
    complete(tree, found, target.example, target.arch, lambda: finished_spec(repo, target))
    return folder, found.tests or [f"tests/test_{target.executable}.py"]


def _existing_folder(chain: Chain, target: Target) -> str | None:
    """The executable's own kernel folder, or else the one that stands for its whole example under any name."""
    example = target.example.rpartition("/")[2]
    executable = (target.given or {}).get("executable", target.executable)
    if executable in chain.folders:
        return str(executable)
    if number_of(executable) != number_of(example):
        return None
    examples = {path.name for path in (chain.tree.repo.root / EXAMPLES).glob("*")}
    for folder in chain.folders:
        is_sibling = folder.startswith(f"{example}_") or (folder == example and _is_a_siblings(chain, target, folder))
        is_renamed = number_of(folder) == number_of(example) >= 0 or folder.partition("_")[2] == example
        if not is_sibling and (folder == example or (is_renamed and folder not in examples)):
            if folder != example and number_of(folder) == number_of(example):
                refuse_a_taken_number(chain, target, folder)
            return folder
    return None


def _is_a_siblings(chain: Chain, target: Target, folder: str) -> bool:
    """Whether a folder with the example's name belongs to another of its executables, which has that name too."""
    cmake = chain.tree.repo.read(f"{target.example}/CMakeLists.txt") or b""
    if not any(command.name.endswith("add_executable") and command.words[:1] == [folder] for command in parse(cmake)):
        return False
    return all(found.operator != target.name for found in chain.integration(folder).registrations)
