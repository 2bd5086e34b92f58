"""Changes one token of a tile at a time, and counts how many of the changes `tile check` fails.

usage: python -m benchmarks.tile_mutants CHECKOUT SEED COUNT [copy|compute]

It draws evenly from all places in the functions of the tiles that pass, and prints each mutant that does not
fail. Whether one is equivalent is for a reader to decide. The checkout is only read.
"""

import random
import re
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from agent_tools.tile.catalog import Catalog
from agent_tools.tile.checking import check_components
from agent_tools.tile.components import Component
from agent_tools.workspace.changes import Edit, splice
from agent_tools.workspace.repo import Repo
from agent_tools.workspace.reports import Result

_AGAIN = "again"
_OPERATORS = {"+": "-", "-": "+", "*": "+", "/": "*", "%": "/", "<": "<=", "<=": "<", ">": ">=", ">=": ">"}
_OPERATORS |= {"==": "!=", "!=": "==", "&&": "||", "||": "&&", "+=": "-=", ">>": "<<", "<<": ">>"}
_TWINS = (
    *("Src/Dst", "src/dst", "In0/In1", "ROW/COLUMN", "row/col", "Row/Col", "true/false", "shape/stride", "m/n"),
    *("Add/Sub", "Mul/Add", "Adds/Muls", "Div/Mul", "Exp/Ln", "kh/kw", "hi/wi", "ho/wo", "strideH/strideW"),
    "CeilDiv/RoundUp",
)
_TOKEN = re.compile(r"(?<= )(?:[-+*/%<>]|[<>=!+]=|&&|\|\||>>|<<)(?=\s)|(?<![\w.])\d+(?![\w.])|[A-Za-z_]\w*")


class Mutant(NamedTuple):
    tile: Component
    start: int
    old: str
    new: str

    def holds(self, line: int) -> bool:
        first, last = map(self.tile.source.line, self.tile.declaration.span)
        return first <= line <= last

    def describe(self) -> str:
        source, line = self.tile.source, self.tile.source.line(self.start)
        first = source.data.rfind(b"\n", 0, self.start) + 1
        before = source.data[first : self.start].decode(errors="replace").lstrip()
        after = source.data[self.start + len(self.old) :].partition(b"\n")[0].decode(errors="replace")
        return f"{self.tile.path}:{line}: {before}[[{self.old} => {self.new}]]{after}"


def _replacements(token: str, names: set[str]) -> list[str]:
    if token in _OPERATORS:
        return [_OPERATORS[token]]
    if token.isdigit():
        return ["0" if token == "1" else str(int(token) + 1)]
    pairs = [pair for twins in _TWINS for pair in (twins.split("/"), twins.split("/")[::-1])]
    whole = [new for old, new in pairs if token == old and old[0].isupper()]
    swapped = (token.replace(old, new) for old, new in pairs if token == old or (len(old) > 1 and old in token))
    return (whole or [name for name in swapped if name in names or name in ("true", "false")])[:1]


def mutants_of(tile: Component) -> Iterator[Mutant]:
    code = tile.source.code.decode("latin-1")
    own = next(found for found in tile.source.declarations if found.name_span == tile.declaration.name_span)
    names = set(re.findall(r"\w+", code[slice(*own.span)]))
    for body in (member.body for member in own.members if member.kind == "function" and member.body):
        assertions = [found.span() for found in re.compile(r"static_assert[^;]*").finditer(code, *body)]
        for token in _TOKEN.finditer(code, *body):
            if not any(start <= token.start() < end for start, end in assertions):
                yield from (Mutant(tile, token.start(), token[0], new) for new in _replacements(token[0], names))


def _round(mutants: list[Mutant]) -> list[Mutant]:
    """Mutants share a build unless they are in one tile, or one tile names the other."""

    def meet(a: Component, b: Component) -> bool:
        one, other = a.symbol.name, b.symbol.name
        return a is b or (one != other and bool(re.search(rf"\b{one}\b", b.text) or re.search(rf"\b{other}\b", a.text)))

    chosen: list[Mutant] = []
    for mutant in mutants:
        if not any(meet(mutant.tile, other.tile) for other in chosen):
            chosen.append(mutant)
    return chosen


def _outcomes(mutants: list[Mutant], root: Path) -> Iterator[tuple[Mutant, str]]:
    sources = {mutant.tile.path: mutant.tile.source.data for mutant in mutants}
    for path, data in sources.items():
        edits = (Edit(m.start, m.start + len(m.old), m.new.encode()) for m in mutants if m.tile.path == path)
        (root / path).write_bytes(splice(data, edits))
    catalog = Catalog(Repo.around(str(root)))
    at = {(tile.path, tile.symbol.line): tile for tile in catalog.components}
    results = check_components(catalog, [at[mutant.tile.path, mutant.tile.symbol.line] for mutant in mutants])
    for path, data in sources.items():
        (root / path).write_bytes(data)
    for mutant, result in zip(mutants, results, strict=True):
        yield mutant, _outcome(mutant, result, mutants)


def _outcome(mutant: Mutant, result: Result, together: list[Mutant]) -> str:
    if result.verdict == "pass" or not re.search("does not compile:|the CPU model lacks", result.detail):
        return result.verdict
    # One mutant can break a whole header. The others in it get another turn.
    place = re.match(r"(\S+?):(\d+):", result.detail)
    culprits = [other for other in together if place and other.tile.path == place[1] and other.holds(int(place[2]))]
    return _AGAIN if culprits and mutant not in culprits else "does not compile"


def main(checkout: str, seed: str, count: str, kind: str = "") -> None:
    catalog = Catalog(Repo.around(checkout))
    tiles = [tile for tile in catalog.components if kind in ("", tile.kind)]
    passing = [t for t, result in zip(tiles, check_components(catalog, tiles), strict=True) if result.verdict == "pass"]
    places = [mutant for tile in passing for mutant in mutants_of(tile)]
    print(f"{len(places)} places in {len(passing)} tiles that pass")
    tally: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "checkout")
        catalog.repo.git("init", "--quiet", str(root))
        shutil.copytree(catalog.repo.root / "include", root / "include")
        pending = random.Random(int(seed)).sample(places, min(int(count), len(places)))
        while pending:
            decided = [pair for pair in _outcomes(_round(pending), root) if pair[1] != _AGAIN]
            if not decided:
                decided = list(_outcomes(pending[:1], root))
            for mutant, outcome in decided:
                pending.remove(mutant)
                tally[outcome] += 1
                if outcome != "fail":
                    print(f"{outcome}  {mutant.describe()}", flush=True)
    print(", ".join(f"{number} {outcome}" for outcome, number in tally.most_common()))


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) in (4, 5) else sys.exit(__doc__)
