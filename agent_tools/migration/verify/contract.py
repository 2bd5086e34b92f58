"""What a migration must keep: dtypes, layouts, tiles, the command line, the golden result and the tolerances."""

from __future__ import annotations

import difflib
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from agent_tools.cpp.lists import find_calls, one_line
from agent_tools.cpp.model import Source
from agent_tools.cpp.templates.aliases import Aliases
from agent_tools.cpp.type_names import parse_type
from agent_tools.index.facts import user_facts
from agent_tools.index.stacks import StackReader
from agent_tools.migration.analysis.host_code import (
    COMMAND_LINE,
    GOLDEN,
    TOLERANCES,
    HostStatement,
    checking_statements,
)
from agent_tools.migration.analysis.library import NEW_TAG, OLD_TAG, Library
from agent_tools.migration.analysis.parsed import parsed
from agent_tools.migration.rewrite.naming import Renaming
from agent_tools.migration.rewrite.policies import with_new_tag
from agent_tools.project.cmake.syntax import BUILD_FILE, parse
from agent_tools.project.layouts import CPP_SUFFIXES

_ALIAS_TOPICS = {"dtypes": r"Element\w+", "layouts": r"Layout\w+", "tiles": r"\w*Tile\w*Shape\w*"}
_GOLDEN_CALL = r"golden::(?!Fill|Compare|ComputeError|Generate)\w+|Compute\w*(?:Matmul|Golden)\w*"
_COMPARE_CALL = r"(?:golden::)?(?:Compare\w*|ComputeErrorMetrics)"

Values = dict[str, dict[str, set[str]]]


@dataclass
class Contract:
    dtypes: dict[str, str]
    layouts: dict[str, str]
    tiles: dict[str, str]
    command_line: list[str]
    golden: list[str]
    tolerances: list[str]

    def text(self) -> str:
        tables = {"dtypes": self.dtypes, "layouts": self.layouts, "tiles": self.tiles}
        rows = {topic: [f"{name} {value}" for name, value in table.items()] for topic, table in tables.items()}
        rows |= {COMMAND_LINE: self.command_line, GOLDEN: self.golden, TOLERANCES: self.tolerances}
        return "\n".join(f"{topic}: {'; '.join(items)}" for topic, items in rows.items() if items)


class Terms:
    """The contract as one folder's files state it."""

    def __init__(self, library: Library, files: Mapping[str, bytes]) -> None:
        self.files = files
        self.sources = {path: parsed(data) for path, data in files.items() if path.endswith(CPP_SUFFIXES)}
        self.statements = checking_statements(self.sources)
        self.operands: Values = {topic: defaultdict(set) for topic in _ALIAS_TOPICS}  # given to the blocks
        self.aliases: Values = {topic: defaultdict(set) for topic in _ALIAS_TOPICS}
        for path, source in self.sources.items():
            self._read_aliases(source)
            for stack in StackReader(library.table, path, user_facts(source)).stacks():
                for topic, table in self.operands.items():
                    for name, value in getattr(stack, topic).items():
                        table[name].add(_without_arch(value))

    def _read_aliases(self, source: Source) -> None:
        aliases = Aliases(source.declarations)
        for found in source.walk():
            if found.kind != "alias" or not found.value:
                continue
            value = aliases.expand(found.value.text, found.span.start)
            if OLD_TAG in value or NEW_TAG in value:
                continue
            for topic, pattern in _ALIAS_TOPICS.items():
                if re.fullmatch(pattern, found.name):
                    self.aliases[topic][found.name].add(value)
            operand = parse_type(value)
            if operand.base_name == "GemmType" and len(operand.arguments or ()) >= 2:
                for topic, argument in zip(("dtypes", "layouts"), operand.arguments or (), strict=False):
                    self.aliases[topic][found.name].add(str(argument))

    def summary(self) -> Contract:
        dtypes, layouts, tiles = (
            {name: _either(values) for name, values in table.items()} for table in self.operands.values()
        )
        declarations = [found for source in self.sources.values() for found in source.declarations]
        parsers = {found.value.text if found.value else found.name for found in declarations if "Options" in found.name}
        computed = {call.partition("(")[0] for call in self._calls(_GOLDEN_CALL)}
        depth = min((path.count("/") for path in self.files), default=0)
        scripts = {posixpath.basename(path) for path in self.files if path.endswith(".py") and path.count("/") == depth}
        return Contract(dtypes, layouts, tiles, sorted(parsers), sorted(computed | scripts), self._calls(_COMPARE_CALL))

    def _calls(self, name: str) -> list[str]:
        calls = [(source, call) for source in self.sources.values() for call in find_calls(source, name)]
        return list(dict.fromkeys(one_line(source.code[slice(*call.span)]) for source, call in calls))


def changed_values(old: Values, new: Values, *, names_may_go: bool) -> Iterator[str]:
    for topic, table in old.items():
        for name, values in table.items():
            found = new[topic].get(name)
            if found != values and (found or not names_may_go):
                yield f"{topic}: {name} was {_either(values)}, and is {_either(found) if found else 'not to be found'}"


def breaches(old: Terms, new: Terms, renaming: Renaming) -> list[str]:
    """One line for each way in which the new example departs from the old one's contract."""
    # A block's operands may be unreadable until the library has its new policy; equal aliases then vouch for them.
    found = list(changed_values(old.operands, new.operands, names_may_go=old.aliases == new.aliases))
    topics = tuple(line.partition(":")[0] for line in found)
    found += [
        line for line in changed_values(old.aliases, new.aliases, names_may_go=True) if not line.startswith(topics)
    ]
    before, after = (
        [_without_arch(renaming.apply(statement.meaning.encode()).decode()) for statement in terms.statements]
        for terms in (old, new)
    )
    matcher = difflib.SequenceMatcher(None, before, after, autojunk=False)
    for kind, start, end, new_start, new_end in matcher.get_opcodes():
        if kind != "equal":
            found += _describe(old.statements[start:end], new.statements[new_start:new_end], is_explained=bool(found))
    for path, data in old.files.items():
        counterpart = renaming.moved(path)
        wanted, given = (with_new_tag(renaming.apply(text)) for text in (data, new.files.get(counterpart, b"")))
        if path.endswith(".py") and wanted.splitlines() != given.splitlines():
            found.append(f"{GOLDEN}: {counterpart} differs from {path}")
        if path.endswith(BUILD_FILE) and _build_terms(data) != _build_terms(new.files.get(counterpart, b"")):
            found.append(f"build: {counterpart} has other executables or definitions than {path}")
    return list(dict.fromkeys(found))


def _describe(old: list[HostStatement], new: list[HostStatement], *, is_explained: bool) -> list[str]:
    gone = [statement for statement in old if statement.text not in [other.text for other in new]]
    added = [statement for statement in new if statement.text not in [other.text for other in old]]
    if not gone and not added:
        first = new[0]
        reason = "reads the same, but an alias, a constant or a condition around it changed"
        return [] if is_explained else [f"{first.topic}: {first.path}:{first.line}: `{first.text}` {reason}"]
    first = (added or gone)[0]
    if gone and added:
        return [f"{first.topic}: {first.path}:{first.line}: `{gone[0].text}` became `{first.text}`"]
    return [f"{first.topic}: {first.path}:{first.line}: `{first.text}` {'is new' if added else 'is gone'}"]


def _build_terms(data: bytes) -> list[str]:
    """A count of the executables, and the macros and forced includes that they get. A cache hint changes no result."""
    words = []
    for command in parse(data):
        if command.name.endswith("_definitions"):
            words += command.words[command.name.startswith("target") :]
        elif command.name.endswith("_compile_options"):
            words += re.findall(r"(?<![\w-])(?:-D|--?include[= ]|-imacros )\s*[^\s\"]+", " ".join(command.words))
        elif command.name.endswith("add_executable"):
            words.append("target")
    return sorted(
        word for word in words if not re.fullmatch(r"PRIVATE|PUBLIC|(-D)?(L2_CACHE_HINT|\w*ARCH\w*=.*)", word)
    )


def _either(values: set[str]) -> str:
    return " or ".join(sorted(values))


def _without_arch(text: str) -> str:
    return text.replace(OLD_TAG, NEW_TAG)
