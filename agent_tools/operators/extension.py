"""`torch-op new`: the files of a standalone PyTorch extension."""

import os
import re
import shlex
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

from agent_tools.operators.attempts import NOT_VERIFIED, Incomplete, conclude, finished_spec, with_second_try
from agent_tools.operators.recording import RECORDER
from agent_tools.operators.rendering import kernel_code, render, unused_name
from agent_tools.operators.report import OperatorReport, OperatorResult
from agent_tools.operators.spec import Spec
from agent_tools.operators.targets import Target
from agent_tools.project.checkout import Checkout
from agent_tools.project.layouts import CATLASS, HEADERS, SOURCE_SUFFIXES
from agent_tools.workspace.changes import Changes
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.generating import licence_of
from agent_tools.workspace.repo import Repo
from agent_tools.workspace.tree import Tree

_BOUNDARY = "include/launch.h"


def create(repo: Repo, targets: list[Target], out: str, *, force: bool, verify: bool, dry_run: bool) -> OperatorReport:
    """An example with several executables gets a folder in `out` for each."""
    return with_second_try(targets, partial(_create, repo, out=out, force=force, verify=verify, dry_run=dry_run))


def _create(repo: Repo, targets: list[Target], *, out: str, force: bool, verify: bool, dry_run: bool) -> OperatorReport:
    root = Path(out).resolve()
    if ".git" in root.parts or any(place.is_file() for place in (root, *root.parents)):
        raise UserError(f"{out} cannot be a folder for the extension; choose another --out")
    changes, results, on_npu = Changes(root), [], []
    for target in targets:
        try:
            spec = finished_spec(repo, target if force else _as_it_was_made(target, root, len(targets) > 1))
        except Incomplete as incomplete:
            results.append(incomplete.result)
            continue
        prefix = f"{spec.name}/" if len(targets) > 1 else ""
        files = _files(repo, spec, root / prefix)
        present = {path: (root / prefix / path).read_bytes() for path in files if (root / prefix / path).is_file()}
        # --force replaces another operator's extension, but never some other project's README or CMake file.
        mark = "namespace catlass_" if force else f"namespace catlass_{spec.name} "
        if present and mark.encode() not in present.get(_BOUNDARY, b""):
            raise UserError(f"{root / prefix} holds a {min(present)} that is not this operator's; choose another --out")
        kept = {} if force else present
        for path, data in (files | kept).items():
            changes.put(prefix + path, present.get(path), data)
        if verify:
            from agent_tools.operators.verify.extension import verify_extension

            results.append(verify_extension(repo, target, spec, root / prefix, files, kept))
        else:
            results.append(OperatorResult(spec.executable, "untried", NOT_VERIFIED))
        on_npu += [f"cd {shlex.quote(str(root / prefix))} && cmake -S . -B build && cmake --build build"]
        on_npu += [f"pytest test_{spec.name}.py"]
    report = conclude(results, changes, on_npu, dry_run)
    shown = root.relative_to(repo.root) if root.is_relative_to(repo.root) else root
    report.files = [(shown / path).as_posix() for path in report.files]
    return report


def _as_it_was_made(target: Target, root: Path, has_own_folder: bool) -> Target:
    folder = root / (target.given or {}).get("name", target.name) if has_own_folder else root
    return replace(target, uses_runs=(folder / RECORDER).is_file()) if (folder / _BOUNDARY).is_file() else target


def try_out(repo: Repo, targets: list[Target], verify: bool) -> OperatorReport:
    with tempfile.TemporaryDirectory() as scratch:
        return create(repo, targets, scratch, force=False, verify=verify, dry_run=True)


def _files(repo: Repo, spec: Spec, folder: Path) -> dict[str, bytes]:
    call, cores = unused_name(spec, "call"), unused_name(spec, "blockNum")
    meanings = {
        "stream": f"{call}.stream",
        "cores": cores,
        "allocate": "AllocateWorkspace",
        "upload": "AllocateFromHost",
    }
    meanings |= {name: f"{call}.{name}" for name in [*spec.kernel_values, *(tensor.name for tensor in spec.tensors)]}
    declarations, body = kernel_code(spec, meanings)
    checkout = Checkout(Tree(repo.root))
    catlass = checkout.library(CATLASS)
    others = [path for path in checkout.header_dirs if checkout.owner(path) != catlass]
    values = {"declarations": declarations, "body": body, "call": call, "cores": cores}
    places = {
        "catlass_dir": catlass and _in_cmake(repo, catlass.root, folder),
        "checkout_dir": repr(
            os.path.relpath(repo.root, folder) if folder.is_relative_to(repo.root) else str(repo.root)
        ),
        "catlass_headers": f"{HEADERS}/{CATLASS.header_folders[0]}",
        "include_dirs": [_in_cmake(repo, path, folder) for path in others],
    }

    sources = [path for path in checkout.own_files(spec.example) if path.endswith(SOURCE_SUFFIXES)]
    for_cpp = licence_of(repo.read(min(sources, key=lambda path: path.count("/")))) if sources else ""
    for_scripts = licence_of(checkout.build_file(spec.example))
    templates = {
        "kernel/kernel.cpp": ("kernel.cpp", for_cpp),
        _BOUNDARY: ("launch.h", for_cpp),
        "src/operator.cpp": ("operator.cpp", for_cpp),
        "src/npu_device.h": ("npu_device.h", for_cpp),
        "CMakeLists.txt": ("CMakeLists.txt", for_scripts),
        f"test_{spec.name}.py": ("test.py", for_scripts),
        "README.md": ("README.md", ""),
    }
    files = {
        path: render(f"extension/{template}", spec, licence, **values, **places).encode()
        for path, (template, licence) in templates.items()
    }
    return files | ({RECORDER: spec.recording.recorder.encode()} if spec.recording else {})


def _in_cmake(repo: Repo, path: str, folder: Path) -> str:
    """A folder of the checkout, as the CMake file in `folder` names it between quotes."""
    place, is_near = os.path.normpath(repo.root / path), folder.is_relative_to(repo.root)
    escaped = re.sub(r'([\\"$;])', r"\\\1", os.path.relpath(place, folder) if is_near else place)
    return "${CMAKE_CURRENT_SOURCE_DIR}/" * is_near + escaped
