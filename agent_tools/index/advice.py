"""`index advise`: from a scenario to a stack, with the example that proves it."""

import re
from dataclasses import dataclass

from agent_tools.cpp.architectures import arch_named
from agent_tools.cpp.dtypes import FAMILY_BITS, family_named
from agent_tools.index.drafting import in_language
from agent_tools.index.library import Index
from agent_tools.index.lookup import summarize
from agent_tools.index.model import Stack, Symbol
from agent_tools.index.reports import Advice, Recommendation
from agent_tools.index.scenarios import BLAZE_RECIPES, WORDINGS, Recipe, traits_of
from agent_tools.project.layouts import BLAZE, BLAZE_HEADERS
from agent_tools.project.model import Example
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.numbering import number_of

_OTHER_OPERATORS = {"gemv", "conv", "attention", "sparse"}
_ALTERNATIVES = 2


@dataclass
class Scenario:
    traits: set[str]
    dtype: str | None
    arch: str | None
    words: list[str]  # the rest of the question, such as gelu, which breaks ties


def read_scenario(question: str, dtype: str | None, arch: str | None) -> Scenario:
    scenario = Scenario(set(), family_named(dtype) if dtype else None, arch, [])
    if dtype and scenario.dtype is None:
        raise UserError(f"'{dtype}' is no dtype that advice knows; give one of {', '.join(FAMILY_BITS)}")
    for first, second in re.findall(r"\b([aw]\d+)([aw]\d+)\b", question.lower(), re.A):
        if {first, second} != {"a8", "w8"}:  # that is plain int8
            scenario.words += [first + second, second + first]
    scenario.words += [f"{way}k" for way in re.findall(r"(split|stream)[ _-]?k", question.lower())]
    rest = re.sub(r"mx(?=fp[48])", "mx ", question.lower())
    rest = re.sub(r"\b(?=(?:[gr]elu|silu|swiglu|sigmoid|tanh|add)\b)", "fused ", rest, flags=re.A)
    rest = re.sub(r"\b(?=a8w8|w8a8)", "int8 ", rest, flags=re.A)
    for trait, pattern in WORDINGS.items():
        rest, count = re.subn(rf"(?:(?<![a-z0-9])|(?=[^ -~]))(?:{pattern})(?:(?![a-z0-9])|(?<=[^ -~]))", " ", rest)
        if count:
            scenario.traits.add(trait)
    for word in re.findall(r"[a-z0-9_]+", rest):
        scenario.dtype = scenario.dtype or family_named(word)
        scenario.arch = scenario.arch or arch_named(word)
        if not family_named(word) and not arch_named(word) and len(word) > 2:
            scenario.words.append(word)
    if question.strip() and not (scenario.traits or family_named(question.strip())):
        raise UserError(f"'{question}' names no scenario; use one or more of {', '.join(WORDINGS)}")
    scenario.traits.discard("plain")
    if "mx" in scenario.traits or (FAMILY_BITS.get(scenario.dtype or "", 16) < 16 and "sparse" not in scenario.traits):
        scenario.traits.add("quantized")
    return scenario


def advise(index: Index, scenario: Scenario, language: str) -> Advice:
    libraries = set(index.libraries())
    if not libraries & {"CATLASS", "Blaze"}:
        raise UserError(
            "advice needs CATLASS or Blaze, and neither is here; name a copy under `libraries` in the settings"
        )
    found = _from_recipes(index, scenario) if "Blaze" in libraries else []
    found += _from_stacks(index, scenario, language)
    title = ", ".join(filter(None, [" + ".join(sorted(scenario.traits)) or "plain", scenario.dtype, scenario.arch]))
    if found:
        return Advice(title, found[: 1 + _ALTERNATIVES], "")
    note = "Nothing in this checkout covers that combination."
    if elsewhere := _from_stacks(index, Scenario(scenario.traits, scenario.dtype, None, []), language):
        note += f" {elsewhere[0].example} does on {elsewhere[0].arch}."
    elif "CATLASS" not in libraries and scenario.arch not in (None, "3510"):
        note += " Blaze is for Ascend 950."
    elif len(scenario.traits) > 1:
        note += " Ask for each part of it, and combine the answers."
    return Advice(title, [], note)


def dtypes_of(stack: Stack) -> list[str | None]:
    if stored := re.findall(r"Cast(Fp8|Int8|Int4)To", stack.blocks[0].type):  # a prologue widens them for Cube
        return [family_named(dtype) for dtype in stored] + [family_named(stack.dtypes.get("A", ""))] * (
            len(stored) == 1
        )
    operands = [dtype for role, dtype in stack.dtypes.items() if role in ("A", "B", "PrologueB", "Fmap")]
    return [family_named(dtype) for dtype in operands or list(stack.dtypes.values())[:1]] or [None]


def _from_stacks(index: Index, scenario: Scenario, language: str) -> list[Recommendation]:
    return [proven(index, *pair, scenario, language) for pair in fitting(index, scenario)[: 1 + _ALTERNATIVES]]


def fitting(index: Index, scenario: Scenario) -> list[tuple[Example, Stack]]:
    """Each example that covers the scenario, with its nearest stack; the nearest first."""

    def distance(candidate: tuple[Example, Stack]) -> tuple[int, ...]:
        example, stack = candidate
        extra = traits_of(stack) - scenario.traits
        dtypes = dtypes_of(stack)
        types = " ".join(part.type for part in stack.parts).lower()
        return (
            -sum(word in types for word in scenario.words),
            len(extra - {"padded"}),
            bool(scenario.dtype) and scenario.dtype not in dtypes,
            bool(scenario.dtype) and set(dtypes) != {scenario.dtype},
            None in dtypes,
            len(extra),
            number_of(example.name) < 0,
            len(re.findall(r"<\.\.\.>", str(stack.layouts))),
        )

    candidates = [
        (example, stack)
        for example in index.examples()
        for stack in index.stacks(example)
        if scenario.arch in (None, example.only_arch)
        and scenario.traits <= (traits := traits_of(stack))
        and not (traits - scenario.traits) & _OTHER_OPERATORS
    ]
    best: dict[str, tuple[Example, Stack]] = {}
    for example, stack in sorted(candidates, key=distance):  # ties stay in number order: the plainest came first
        best.setdefault(example.folder, (example, stack))
    return list(best.values())


def proven(index: Index, example: Example, stack: Stack, scenario: Scenario, language: str) -> Recommendation:
    symbols = [
        symbol
        for part in stack.parts
        if part.path
        for symbol in index.find(part.name, part.path)
        if symbol.line == part.line
    ]
    pages = in_language([*example.pages, *(page for symbol in symbols for page in symbol.docs)], language)
    found = Recommendation(
        library=stack.library,
        arch=example.only_arch,
        kernel=stack.kernel.name,
        block=stack.blocks[0].name,
        policy=stack.policy.name if stack.policy else None,
        scheduler=stack.scheduler.name if stack.scheduler else None,
        tiling=", ".join(f"{level} {shape}" for level, shape in stack.tiles.items()) or "chosen at run time",
        example=example.folder,
        stack=summarize(stack),
        includes=sorted({symbol.include for symbol in symbols}),
        pages=pages,
    )
    for part in stack.parts:
        if part.path is None and "::" in part.type.partition("<")[0]:
            found.absent.append(f"{part.name}, which the example uses, is not in this checkout")
    if extra := traits_of(stack) - scenario.traits:
        found.notes.append(f"the nearest example is also {' and '.join(sorted(extra))}")
    used = dtypes_of(stack)[0]
    if scenario.dtype and scenario.dtype not in dtypes_of(stack):
        found.notes.append(f"proven with {used or 'another dtype'}, not with {scenario.dtype}")
        if used and (times := FAMILY_BITS[scenario.dtype] // FAMILY_BITS[used]) > 1:
            found.notes.append(f"divide the tiles' K by {times} to fit the same buffers")
    return found


def _from_recipes(index: Index, scenario: Scenario) -> list[Recommendation]:
    recipes = [recipe for recipe in BLAZE_RECIPES if scenario.traits in (recipe.traits, recipe.traits - {"mx"})]
    recipes.sort(key=lambda recipe: scenario.dtype not in (None, *recipe.dtypes))
    return [_from_recipe(index, recipe, scenario) for recipe in recipes[:1] if scenario.arch in (None, "3510")]


def _from_recipe(index: Index, recipe: Recipe, scenario: Scenario) -> Recommendation:
    policy, table = recipe.parts.get("policy", ("",))[0], index.table_on_demand
    wanted = table.policy_names(policy)
    names, symbols, absent, notes = {}, [], [], [f"the parts come from {recipe.source}"]
    for role, spellings in recipe.parts.items():
        present = [symbol for name in spellings if (symbol := _serving(table.named(name), wanted, policy))]
        names[role] = present[0].name if present else spellings[0]
        symbols += present[:1]
        if not present:
            served = f" for {policy}" if table.named(spellings[0]) else ""
            absent.append(f"{role} {spellings[0]}{served} is not in this checkout's include/")
        elif names[role] != spellings[0]:
            notes.append(f"{names[role]} stands where other versions of Blaze have {spellings[0]}")
    if scenario.dtype not in (None, *recipe.dtypes):
        notes.append(f"this stack is meant for {', '.join(recipe.dtypes)}, not {scenario.dtype}")
    needed = {name for role, name in names.items() if role != "tiling"}
    proofs = [stack for stack in index.stacks() if needed <= {part.name for part in stack.parts}]
    proof = min(proofs, key=lambda stack: scenario.dtype not in dtypes_of(stack), default=None)
    if proof is None:
        notes.append("no example or test in this checkout proves the combination")
    named_pages = [page for page in index.pages() if page.rpartition("/")[2] in recipe.pages]
    pages = list(dict.fromkeys([*(page for symbol in symbols for page in symbol.docs), *named_pages]))
    readme = [blaze.path(BLAZE_HEADERS, "README.md")] if (blaze := index.checkout.library(BLAZE)) else []
    return Recommendation(
        library="Blaze",
        arch="3510",
        kernel=names["kernel"],
        block=names["block"],
        policy=names.get("policy"),
        scheduler=names["scheduler"],
        tiling=names.get("tiling", "computed on the host, and passed in the scheduler's Params"),
        example=proof.path if proof else None,
        stack=summarize(proof) if proof else None,
        includes=sorted({symbol.include for symbol in symbols}),
        pages=pages or [page for page in readme if index.repo.read(page)],
        absent=absent,
        notes=notes,
    )


def _serving(candidates: list[Symbol], wanted: set[str], policy: str) -> Symbol | None:
    """Of a template that policies specialize, only the specialization for this policy will do."""
    if policy and any(symbol.policies for symbol in candidates):
        return next((symbol for symbol in candidates if wanted.intersection(symbol.policies)), None)
    return next(iter(candidates), None)
