"""What the index commands answer. Generating `__eq__` and `__repr__` would slow the start of every lookup."""

from dataclasses import dataclass, field
from itertools import groupby

from agent_tools.index.model import Symbol
from agent_tools.project.layouts import EXAMPLES
from agent_tools.workspace.reports import Report
from agent_tools.workspace.text import counted


@dataclass(eq=False, repr=False)
class Listed:
    name: str
    path: str
    line: int
    kind: str
    namespace: str
    library: str
    layer: str
    archs: list[str]
    specialization: str | None  # the name with its arguments
    policies: list[str]  # that select the specialization

    @staticmethod
    def of(symbol: Symbol) -> "Listed":
        found = symbol.declaration
        label = found.label if found.is_specialization else None
        where = symbol.name, symbol.path, symbol.line
        what = found.kind, found.scope, symbol.library, symbol.layer
        return Listed(*where, *what, list(symbol.archs), label, list(symbol.policies))

    @property
    def title(self) -> str:
        return f"{self.name} for {', '.join(self.policies)}" if self.policies else self.specialization or self.name

    def row(self) -> str:
        return f"{self.title}  [{' '.join(self.archs) or 'other'}]  {self.path}:{self.line}"


@dataclass(eq=False, repr=False)
class TemplateParameter:
    name: str
    type: str
    default: str | None


@dataclass(eq=False, repr=False)
class Described(Listed):
    """What an earlier entry of the answer says already is left empty."""

    include: str
    signature: str
    comment: str = ""
    parameters: list[TemplateParameter] = field(default_factory=list)
    members: list[str] = field(default_factory=list)
    selects: list[str] = field(default_factory=list)
    docs: list[str] = field(default_factory=list)
    examples: list[str] = field(default_factory=list)
    tests: list[str] = field(default_factory=list)
    headers: list[str] = field(default_factory=list)


@dataclass(eq=False, repr=False)
class StackSummary:
    path: str
    line: int
    parts: dict[str, str]
    tiles: dict[str, str]
    dtypes: dict[str, str]
    layouts: dict[str, str]

    def lines(self) -> list[str]:
        tables = {"tiles": self.tiles, "dtypes": self.dtypes, "layouts": self.layouts}
        rows = self.parts | {title: ", ".join(map("=".join, table.items())) for title, table in tables.items()}
        return [f"  {title:10} {value}" for title, value in rows.items() if value]


@dataclass(eq=False, repr=False)
class ShownExample:
    name: str
    path: str
    arch: str | None
    docs: list[str]
    stacks: list[StackSummary]


@dataclass(eq=False, repr=False)
class Shown(Report):
    symbols: list[Described]
    examples: list[ShownExample]
    suggestions: list[str]
    note: str

    def ok(self) -> bool:
        return bool(self.symbols or self.examples)

    def text(self) -> str:
        lines: list[str] = []
        previous = None
        for symbol in self.symbols:
            lines += _symbol_lines(symbol, previous)
            previous = symbol
        for example in self.examples:
            lines.append(f"{example.path}  example  [{example.arch or 'any'}]  {' '.join(example.docs)}")
            before: list[str] = []
            for stack in example.stacks:
                lines += [f"{stack.path}:{stack.line}", *(line for line in stack.lines() if line not in before)]
                before = stack.lines()
        return "\n".join([*lines, self.note]).strip()


def _symbol_lines(symbol: Described, previous: Described | None) -> list[str]:
    lines = []
    if previous is None or (previous.namespace, previous.name) != (symbol.namespace, symbol.name):
        lines += ["", f"{symbol.namespace}::{symbol.name}  ({symbol.library} {symbol.layer})".removeprefix("::")]
    if previous is None or previous.include != symbol.include:
        lines.append(f'#include "{symbol.include}"')
    lines.append(f"{symbol.path}:{symbol.line}  [{' '.join(symbol.archs) or 'other'}]  {symbol.signature}")
    lines += [f"    // {symbol.comment}"] if symbol.comment else []
    lines += [f"    {member}" for member in symbol.members]
    for title in ("selects", "docs", "examples", "tests", "headers"):
        if values := getattr(symbol, title):
            shown = [value.removeprefix(f"{EXAMPLES}/") for value in values[:6]]
            more = f" and {len(values) - 6} more" if len(values) > 6 else ""
            lines.append(f"  {title}: {', '.join(shown)}{more}")
    return lines


@dataclass(eq=False, repr=False)
class SymbolList(Report):
    symbols: list[Listed]

    def text(self) -> str:
        lines = []
        for (library, layer), group in groupby(self.symbols, lambda symbol: (symbol.library, symbol.layer)):
            lines += [f"{library} {layer}", *(f"  {symbol.row()}" for symbol in group)]
        return "\n".join([*lines, counted(len(self.symbols), "symbol")])


@dataclass(eq=False, repr=False)
class Hit:
    path: str
    line: int
    title: str
    excerpt: str


@dataclass(eq=False, repr=False)
class Hits(Report):
    hits: list[Hit]
    total: int
    exact: bool  # False when no file holds all the words as typed, so that the hits hold only parts

    def ok(self) -> bool:
        return bool(self.hits)

    def text(self) -> str:
        rows = [f"{hit.path}:{hit.line}  {hit.title}".rstrip() + f"\n    {hit.excerpt}" for hit in self.hits]
        more = "; --limit 0 gives all" if self.total > len(self.hits) else ""
        partial = "; none holds all of it as typed" if self.hits and not self.exact else ""
        return "\n".join([*rows, f"{len(self.hits)} of {self.total} files{partial}{more}"])


@dataclass(eq=False, repr=False)
class Recommendation:
    library: str
    arch: str | None
    kernel: str
    block: str
    policy: str | None
    scheduler: str | None
    tiling: str
    example: str | None  # None when nothing in the checkout proves the combination
    stack: StackSummary | None
    includes: list[str]
    pages: list[str]
    absent: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    estimated_us: float | None = None  # only where a shape was given

    def time(self) -> str:
        return "" if self.estimated_us is None else f"  about {self.estimated_us:,.1f} us"

    def lines(self) -> list[str]:
        if self.stack:
            lines = [f"proven by {self.stack.path}:{self.stack.line}  [{self.arch}]{self.time()}", *self.stack.lines()]
        else:
            roles = ("kernel", "block", "policy", "scheduler", "tiling")
            lines = [f"{self.library}  [{self.arch}]"]
            lines += [f"  {role:10} {getattr(self, role)}" for role in roles if getattr(self, role)]
        extras = {"include": self.includes, "read": self.pages, "absent": self.absent, "note": self.notes}
        return lines + [f"  {title:10} {value}" for title, values in extras.items() for value in values]


@dataclass(eq=False, repr=False)
class Advice(Report):
    scenario: str
    recommendations: list[Recommendation]  # the best first
    note: str

    def ok(self) -> bool:
        return bool(self.recommendations) and not self.recommendations[0].absent

    def text(self) -> str:
        lines = [f"scenario: {self.scenario}"]
        for position, found in enumerate(self.recommendations):
            brief = f"also: {found.kernel} with {found.policy} in {found.example}  [{found.arch}]{found.time()}"
            lines += [brief] if position and found.example else found.lines()
        return "\n".join([*lines, self.note]).strip()


@dataclass(eq=False, repr=False)
class Drafted(Report):
    path: str
    written: bool
    other_pages: list[str]  # that document the symbol already
    diff: str

    def text(self) -> str:
        outcome = f"wrote {self.path}" if self.written else self.diff.rstrip() or f"{self.path} is up to date"
        return "\n".join([outcome, *(f"also documented in {page}" for page in self.other_pages)])
