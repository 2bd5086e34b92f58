"""An example's build options: those that its README sets, and each value of the one that picks a scenario."""

import re
from collections.abc import Mapping
from dataclasses import replace

from agent_tools.cpp.architectures import Arch
from agent_tools.cpu_model.steps import Manual
from agent_tools.project.checkout import Checkout
from agent_tools.project.model import Example
from agent_tools.project.reading import read_example
from agent_tools.workspace.tree import Tree

_SCENARIO = re.compile(r"SCENARIO|(?:^|_)CASE(?:_|$)", re.IGNORECASE)
_NUMBERS = re.compile(r"(?<![\w.])(\d{1,2})(?:\s*[-~]\s*(\d{1,2}))?(?![\w.])", re.ASCII)
_MOST = 32
_MENTION = re.compile(
    r"(?:场景|scenario|case|_NUM=)\s*(\d+)|^\s*(?:<tr>\s*<td[^>]*>|\|)\s*(\d+)\s*[<|]|[：，](\d+)=", re.I
)
_LIMIT = re.compile(r"(仅|只|only)([^，。；;）)|]*)|(不支持|not support)\s*((?:Ascend|Atlas|dav)[^，。；;）)|]*)", re.I)
_PRODUCTS = {"2201": re.compile(r"2201|Atlas A[23]|910B"), "3510": re.compile(r"3510|Ascend ?950")}


def as_documented(tree: Tree, example: Example, manual: Manual) -> Example:
    """With the README's options where the user gave none."""
    options = {name: value for name, value in manual.options().items() if not name.startswith("CMAKE_")}
    return _read_with(tree, example, options) if options.keys() - example.given.keys() else example


def each_scenario(tree: Tree, example: Example, manual: Manual) -> dict[str, Example]:
    """By the option that picks each. Empty if there is no such option, or if the user has set it."""
    name = next(filter(_SCENARIO.search, [*example.settable, *manual.options()]), None)
    if name is None or name in example.given:
        return {}
    ranges = _NUMBERS.findall(example.settable.get(name, ""))
    named = {value for first, last in ranges for value in range(int(first), int(last or first) + 1)}
    read = {value: _read_with(tree, example, {name: str(value)}) for value in sorted(named) or range(_MOST)}
    taken = [value for value, one in read.items() if not one.obstacle]
    if not named and len(taken) == _MOST:
        # CMake takes any number, so the code says which ones mean something.
        compared = re.compile(rf"{name.replace('_', '_?')}\s*==\s*(\d+)", re.IGNORECASE)
        texts = (tree.text(path) for path in example.files if path.endswith((".asc", ".cpp", ".h", ".py")))
        taken = sorted({int(value) for text in texts for value in compared.findall(text)} & set(taken))
    return {f"-D {name}={value}": as_documented(tree, read[value], manual) for value in taken}


def for_other_products(manual: Manual, arch: Arch) -> set[str]:
    """The scenarios that the README says do not run on this architecture."""
    found = set()
    for line in manual.text.splitlines():
        for limit in _LIMIT.finditer(line):
            named = [one for one, names in _PRODUCTS.items() if names.search(limit[2] or limit[4] or "")]
            mentions = _MENTION.findall(line[: limit.start()])
            if mentions and len(named) == 1 and (named == [arch]) == bool(limit[3]):
                found.add("".join(mentions[-1]))
    return found


def _read_with(tree: Tree, example: Example, options: Mapping[str, str]) -> Example:
    read = read_example(Checkout(tree), example.folder, example.arch, {**options, **example.given})
    names = {executable.name for executable in example.executables}
    chosen = tuple(executable for executable in read.executables if executable.name in names)
    return replace(read, name=example.name, executables=chosen or read.executables)
