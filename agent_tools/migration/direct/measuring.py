"""Profiles an example with and without the rewrite."""

from __future__ import annotations

import shlex
from collections.abc import Mapping
from dataclasses import replace

from agent_tools.cpu_model.runner import Options
from agent_tools.migration.analysis.library import NEW_ARCH, Library
from agent_tools.migration.direct.comparison import Comparison, Measured
from agent_tools.migration.direct.epilogue import Unsafe
from agent_tools.project.checkout import Checkout
from agent_tools.project.reading import read_example
from agent_tools.timing.chips import default_chip
from agent_tools.timing.profiling import Profile, profile_example
from agent_tools.workspace.cache import scratch_folder
from agent_tools.workspace.tree import Tree


def compared(
    library: Library, folder: str, before: Mapping[str, bytes], after: Mapping[str, bytes], arguments: list[str] | None
) -> Comparison:
    """Raises `Unsafe` unless fewer bytes go through GM."""
    first = _profile(library, folder, before, arguments)
    old, new = _measured(first), _measured(_profile(library, folder, after, arguments))
    if new.gm_bytes >= old.gm_bytes:
        raise Unsafe(f"the rewrite moves no fewer bytes through GM at [{shlex.join(first.arguments)}]")
    tune = shlex.join(["cann-skills", "tune", folder, "--", *first.arguments])
    return Comparison(first.chip, first.arguments, old, new, tune)


def _profile(library: Library, folder: str, files: Mapping[str, bytes], arguments: list[str] | None) -> Profile:
    tree = Tree(library.repo.root, files)
    example = read_example(Checkout(tree), folder, "3510")
    first = replace(example, executables=example.executables[:1])
    with scratch_folder() as scratch:
        return profile_example(tree, first, Options(arguments), default_chip(NEW_ARCH), scratch / "recording").profile


def _measured(profile: Profile) -> Measured:
    if profile.counts is None or profile.estimated_us is None:
        raise Unsafe(f"`profile` cannot count its bytes: {profile.detail}", profile.verdict)
    through_gm = sum(core.gm_bytes for core in profile.counts.cores)
    moved = {traffic.path: traffic.bytes for traffic in profile.counts.paths}
    return Measured(through_gm, profile.estimated_us, profile.busiest, moved)
