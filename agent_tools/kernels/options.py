"""The options that `run`, `profile` and `tune` share."""

import shlex

from agent_tools.cpp.architectures import Arch
from agent_tools.cpu_model.compiler import find_compiler
from agent_tools.cpu_model.process import Limits
from agent_tools.cpu_model.runner import Options
from agent_tools.cpu_model.vendor.headers import find_headers
from agent_tools.project.checkout import Checkout
from agent_tools.project.examples import choose_examples
from agent_tools.project.layouts import ASC_DEVKIT
from agent_tools.project.model import Example
from agent_tools.timing.chips import Chip, chip_named, default_chip
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.repo import Repo
from agent_tools.workspace.tree import Tree


def checked_options(
    tree: Tree,
    arguments: list[str] | None,
    data_args: str | None,
    limits: Limits,
    cores: int | None,
    most_cores: int,
    headers: str | None,
) -> Options:
    if not (0 < limits.seconds <= 1e6 and 0 < limits.megabytes <= 1 << 24):
        raise UserError("--timeout takes up to 1000000 seconds and --memory up to 16777216 MiB, and both more than 0")
    try:
        script_arguments = shlex.split(data_args) if data_args else None
    except ValueError as error:
        raise UserError(f"--data-args cannot be split into words ({error}); check its quotes") from error
    if cores is not None and not 1 <= cores <= most_cores:
        raise UserError(f"--cores takes 1 to {most_cores}, the number of cube cores that the chip has")
    find_compiler()
    devkit = Checkout(tree).library(ASC_DEVKIT)
    found = find_headers(headers, tree.root / devkit.root if devkit else None)
    return Options(arguments or None, script_arguments, limits=limits, cores=cores, headers=found)


def example_and_chip(
    repo: Repo, typed: str, arch: Arch | None, define: list[str] | None, chip: str | None
) -> tuple[Example, Chip]:
    named = chip_named(chip) if chip else None
    if named and arch not in (None, named.arch):
        raise UserError(f"{named.name} has the architecture {named.arch}, not {arch}; leave out --arch")
    examples = choose_examples(repo, typed, named.arch if named else arch, define)
    if len(examples) != 1:
        raise UserError(f"'{typed}' holds {len(examples)} examples; name one")
    return examples[0], named or default_chip(examples[0].arch)
