"""Names a specialization that Ascend 950 lacks, and the one there that is most like it."""

from __future__ import annotations

import posixpath
import re
from dataclasses import dataclass

from agent_tools.cpp.type_names import TypeName, parse_type
from agent_tools.index.model import Symbol, is_named
from agent_tools.migration.analysis.library import NEW_ARCH, NEW_TAG, OLD_TAG, Library, place

_NAMESPACE = re.compile(r"\b(?:Catlass|AscendC|Gemm(?=::GemmType))::")
_REJECTION = re.compile(r"error: static.assert[^\n]*DEPENDENT_FALSE(?s:.*?)in instantiation of template class '(.+?)'")
_REQUESTED_AT = re.compile(r"^(?:.*/)?((?:include|examples)/[^:\n]+:\d+):\d+: note: in instantiation", re.M)
_WORD = re.compile(r"\b[zn][ZN]\b|L\d[A-C]?|[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_LONGEST_NAME = 260


@dataclass
class Missing:
    component: str
    needed_at: str
    on_a2: str | None  # where Atlas A2's is
    nearest: str | None
    nearest_at: str | None
    why: str = ""  # it cannot be derived
    skeleton: str | None = None  # the header in which a draft holds its interface
    tile_check: str | None = None  # the command that checks it alone, once it is written

    def text(self) -> str:
        lines = [f"missing {self.component}", f"  needed at {self.needed_at}"]
        if self.on_a2:
            lines.append(f"  on A2: {self.on_a2}")
        if self.nearest:
            lines.append(f"  nearest on Ascend 950: {self.nearest} ({self.nearest_at})")
        if self.skeleton:
            lines += [f"  to write by hand: {self.why}", f"  a draft has its skeleton in {self.skeleton}"]
            lines.append(f"  check it with: {self.tile_check}")
        return "\n".join(lines)

    def notes(self) -> tuple[str, ...]:
        """The comment above its skeleton."""
        sibling = [f"For the instructions, see {self.nearest_at}"] if self.nearest_at else []
        reason = f"{self.why[:1].upper()}{self.why[1:]}."
        return reason, f"For the addresses, see {self.on_a2}", *sibling, f"Check it with: {self.tile_check}"


def describe(library: Library, instance: TypeName, needed_at: str, original: Symbol | None) -> Missing:
    """Where the instance is partly unknown, A2's specialization says better what has to be written."""
    if original and "?" in str(instance):
        instance = parse_type(original.declaration.label.replace(OLD_TAG, NEW_TAG))._replace(name=instance.name)
    sibling = _nearest(library, instance, original)
    return Missing(
        _short(str(instance)),
        needed_at,
        place(original) if original else None,
        _short(sibling.declaration.label) if sibling else None,
        place(sibling) if sibling else None,
    )


def from_compiler(library: Library, output: str) -> list[Missing]:
    """The instances that a primary template rejected."""
    found: dict[str, Missing] = {}
    if not _REJECTION.match(output, max(output.find("error: "), 0)):  # later errors may only follow from the first
        return []
    for match in _REJECTION.finditer(output):
        where = _REQUESTED_AT.search(output, output.rfind("\n", 0, match.start(1)) + 1)
        instance = parse_type(match[1])
        missing = describe(library, instance, where[1] if where else "an unknown place", None)
        found.setdefault(missing.component, missing)
    return list(found.values())


def callers(output: str) -> list[str]:
    """The lines of the library through which the compiler came to its first error, from the innermost."""
    first = "".join(output.split("error: ")[1:2])
    return [place for place in dict.fromkeys(_REQUESTED_AT.findall(first)) if place.startswith("include/")]


def _nearest(library: Library, instance: TypeName, original: Symbol | None) -> Symbol | None:
    """By the kind of instruction that it issues, the words of its name, then by its file and what its arguments fix."""
    from rapidfuzz import fuzz

    name_words = _words(instance.base_name) - {"tile", "block"}
    features, words = set(_features(instance)), _words(str(instance))
    folder, file = posixpath.split(original.path if original else "")
    instructions = _instructions(library, original) if original else set()

    def likeness(symbol: Symbol) -> float:
        label = symbol.declaration.label
        return (
            8 * is_named(symbol.qualified_name, instance.name)
            + fuzz.ratio(_spoken(symbol.name), _spoken(instance.base_name)) / 12
            + 2 * (posixpath.basename(symbol.path) == file)
            + 24 * bool(instructions & _instructions(library, symbol))
            + 2 * len(posixpath.commonpath([folder, symbol.path]).split("/"))
            + len(features & set(_features(parse_type(label))))
            + len(words & _words(label)) / 2
            - len(label) / 1000
        )

    siblings = [
        symbol
        for symbol in library.table.symbols
        if symbol.archs == (NEW_ARCH,) and symbol.declaration.members
        if name_words & _words(symbol.name) or symbol.name == instance.base_name
    ]
    return max(siblings, key=likeness, default=None)


def _instructions(library: Library, symbol: Symbol) -> set[bytes]:
    """By their parameter blocks, such as `LoadData3D`, which keep their names on both chips."""
    return set(
        re.findall(rb"\b(\w+?)Params(?:V\d+|C310)?\b", library.read(symbol.path)[slice(*symbol.declaration.span)])
    )


def _spoken(name: str) -> str:
    return name.lower().replace("2", "to")


def _words(text: str) -> set[str]:
    return {word.lower() for word in _WORD.findall(text.replace("::is", "::"))}


def _features(node: TypeName, position: tuple[int, ...] = ()) -> list[tuple[tuple[int, ...], str]]:
    inner = [_features(argument, (*position, index)) for index, argument in enumerate(node.arguments or ())]
    return [(position, node.base_name), *(feature for features in inner for feature in features)]


def _short(text: str) -> str:
    text = re.sub(r"(?:, void)+>$", ">", _NAMESPACE.sub("", text))
    return text if len(text) <= _LONGEST_NAME else f"{text[:_LONGEST_NAME]}…"
