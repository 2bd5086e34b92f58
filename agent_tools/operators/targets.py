"""The executables of an example, each of which becomes one operator."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

from agent_tools.operators import spec_file
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.repo import Repo


@dataclass(frozen=True)
class Target:
    example: str
    executable: str
    arch: str
    kind: str
    sources: tuple[str, ...] = ()
    defines: tuple[str, ...] = ()
    given: dict[str, Any] | None = None  # the caller's spec, whole or in part
    include_dirs: tuple[str, ...] = ()
    # Whether the example's own runs are the reference. None: only if the spec has gaps.
    uses_runs: bool | None = None

    @property
    def name(self) -> str:
        bare = re.sub(r"^\d+_", "", self.executable)
        return bare if bare[:1].isalpha() else f"op_{bare}"


def example_names(repo: Repo) -> list[str]:
    from agent_tools.project.examples import choose_examples

    return [example.name for example in choose_examples(repo, None, None, None)]


def find_targets(repo: Repo, typed: str | None, spec_text: str | None = None) -> list[Target]:
    given = spec_file.parse(spec_text) if spec_text is not None else {}
    if given and spec_file.is_finished(given) and _may_mean(typed, given):
        if not (repo.root / given["example"]).is_dir():
            raise UserError(f"spec: example: {given['example']} is no folder of this checkout")
        kind = given["kernel"].get("type", "mix")
        return [Target(given["example"], given["executable"], str(given.get("arch")), kind, given=given)]
    typed = typed or given.get("example")
    if not typed:
        raise UserError("name an example, such as 00_basic_matmul, or pass --all")
    targets = _read(repo, typed, given)
    if given.get("example", targets[0].example) != targets[0].example:
        raise UserError(f"the spec is for {given['example']}, not for {targets[0].example}")
    if given and len(targets) > 1:
        targets = [target for target in targets if target.executable == given.get("executable")]
        if not targets:
            raise UserError(f"{typed} builds several executables; name the one that the spec is for")
    return targets


def _may_mean(typed: str | None, given: dict[str, Any]) -> bool:
    folder = given["example"].rpartition("/")[2]
    return not typed or typed.rstrip("/") in (given["example"], given["executable"], folder, folder.partition("_")[0])


def _read(repo: Repo, typed: str, given: dict[str, Any]) -> list[Target]:
    from agent_tools.project.examples import choose_examples

    [example] = choose_examples(repo, typed, None, None)
    if example.obstacle and not given:
        raise UserError(f"{example.name}: {example.obstacle.detail}")
    targets = [
        Target(
            example.folder,
            re.sub(r"[^A-Za-z0-9_]", "_", executable.name),
            example.arch,
            executable.program.kernel_type,
            executable.program.sources,
            tuple(d.replace("=", " ", 1) for d in executable.program.defines if "EXAMPLE_NAME" not in d),
            given or None,
            executable.program.include_dirs,
        )
        for executable in example.executables
    ]
    return targets or [Target(example.folder, example.name, example.arch, "mix", given=given or None)]
