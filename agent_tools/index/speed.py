"""`index advise` with a shape: the stacks that fit the scenario, ranked by their estimated time."""

import re
from dataclasses import replace

from agent_tools.index.advice import Scenario, advise, dtypes_of, fitting, proven
from agent_tools.index.library import Index
from agent_tools.index.model import Stack
from agent_tools.index.reports import Advice
from agent_tools.index.scenarios import traits_of
from agent_tools.project.examples import choose_examples
from agent_tools.project.model import Example
from agent_tools.timing.chips import chip_named, default_chip
from agent_tools.timing.comparing import fastest
from agent_tools.timing.wording import error_of
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.numbering import number_of
from agent_tools.workspace.text import counted
from agent_tools.workspace.tree import Tree

# Ways to do the same job, among which only the shape can choose.
_STRATEGIES = {"padded", "large-k"}
_MOST_TIMED, _RECOMMENDED = 16, 3


def advise_for_shape(index: Index, scenario: Scenario, language: str, shape: str, chip: str | None) -> Advice:
    sizes, on = _sizes(shape), chip_named(chip) if chip else None
    if on and scenario.arch not in (None, on.arch):
        raise UserError(f"{on.name} has the architecture {on.arch}, not {scenario.arch}; leave out one of them")
    scenario = replace(scenario, arch=on.arch if on else scenario.arch)
    advice, rivals = advise(index, scenario, language), _rivals(fitting(index, scenario))
    if not rivals:
        return replace(advice, note=f"{advice.note} No example here can be timed at this shape.".strip())
    traits = traits_of(rivals[0][1])
    if sizes.get("count", 1) > 1 and not traits & {"batched", "grouped"}:
        raise UserError(f"'{shape}' has a count, which needs the scenario `batched` or `grouped`; or else give MxNxK")
    rivals, other_groups = _by_groups(rivals)
    on = on or default_chip(rivals[0][0].arch)
    examples = [choose_examples(index.repo, example.folder, on.arch, None)[0] for example, _ in rivals]
    runnable = {example.name: rival for example, rival in zip(examples, rivals, strict=True)}
    entries = fastest(Tree(index.repo.root), examples, sizes, on, _RECOMMENDED)
    timed = [entry for entry in entries if entry.estimated_us is not None]
    ranked = [
        replace(proven(index, *runnable[entry.example.name], scenario, language), estimated_us=entry.estimated_us)
        for entry in timed[:_RECOMMENDED]
    ]
    notes = [f"{entry.example.name} has no time: {entry.problem}" for entry in entries if entry.problem]
    if other_groups:
        notes.append(f"Only kernels whose groups split M were timed, and not {', '.join(other_groups)}.")
    if timed and "grouped" in traits:
        share = timed[0].multiply_adds / (sizes["m"] * sizes["n"] * sizes["k"])
        notes.append(f"Each example chooses its own group sizes. The first one did {share:.0%} of M x N x K.")
    if timed:
        how = f"Ranked {counted(len(timed), 'example')} by the time estimated for {on.name}, each with its own layouts."
        notes.insert(0, f"{how} {error_of(on.accuracy)} `tune` looks for better tiles.")
    return Advice(f"{advice.scenario}, {shape}", ranked or advice.recommendations, "\n".join(notes))


def _sizes(shape: str) -> dict[str, int]:
    words = re.split(r"[x×*, ]+", shape.strip().lower())
    if len(words) not in (3, 4) or not all(re.fullmatch(r"[1-9][0-9]{0,8}", word) for word in words):
        raise UserError(f"--shape takes MxNxK, or COUNTxMxNxK for a batch or groups, not '{shape}'")
    return dict(zip(("count", "m", "n", "k")[-len(words) :], map(int, words), strict=True))


def _by_groups(rivals: list[tuple[Example, Stack]]) -> tuple[list[tuple[Example, Stack]], list[str]]:
    """Groups that split M, as in a mixture of experts, make one result. Groups that split K make one each."""
    along_m = [rival for rival in rivals if "SliceM" in rival[1].kernel.name] or rivals
    return along_m, [rival[0].name for rival in rivals if rival not in along_m]


def _rivals(candidates: list[tuple[Example, Stack]]) -> list[tuple[Example, Stack]]:
    """Those that do the same job as the nearest one."""

    def job(example: Example, stack: Stack) -> object:
        return example.only_arch, number_of(example.name) < 0, traits_of(stack) - _STRATEGIES, dtypes_of(stack)

    return [candidate for candidate in candidates if job(*candidate) == job(*candidates[0])][:_MOST_TIMED]
