"""What a set of changed files reaches."""

from agent_tools.cpp.model import CLASS_KINDS
from agent_tools.index.library import Index
from agent_tools.overview.reports import Touches
from agent_tools.project.cmake.syntax import BUILD_FILE
from agent_tools.project.layouts import CPP_SUFFIXES, PLAIN
from agent_tools.workspace.tree import is_inside


def touched_by(index: Index, changed: list[str]) -> Touches:
    checkout, code = index.checkout, {path for path in changed if not path.endswith(".md")}
    headers = {path for path in code if checkout.header_name(path)}
    built = (
        path for path in code if path.endswith((*CPP_SUFFIXES, BUILD_FILE)) or checkout.owner(path).layout != PLAIN
    )
    if not headers and not any(map(checkout.may_be_example, built)):
        return Touches()
    examples = index.examples()
    edited = [example.folder for example in examples if any(is_inside(path, example.folder) for path in code)]
    symbols = [symbol for symbol in index.symbols() if symbol.path in headers] if headers else []
    if not symbols:
        return Touches(examples=edited)
    # Every example includes every block through an aggregator, so a policy's specialization counts only where it is
    # selected. Other code is reached through the headers that name it.
    reached = _naming(index, headers)
    direct = {example for symbol in symbols for example in symbol.examples}
    indirect = {example for symbol in index.symbols() if symbol.path in reached for example in symbol.examples}
    archs = {arch for symbol in symbols for arch in symbol.archs}
    using = [example.folder for example in examples if example.folder in direct]
    using += [example.folder for example in examples if example.folder in indirect and example.only_arch in archs]
    families = [
        found for symbol in symbols if not symbol.policies for found in index.table.named(symbol.qualified_name)
    ]
    types = [symbol for symbol in symbols if symbol.declaration.kind in CLASS_KINDS] or symbols
    return Touches(
        symbols=list(dict.fromkeys(symbol.qualified_name for symbol in types)),
        examples=list(dict.fromkeys(edited + using)),
        tests=sorted({test for symbol in families for test in symbol.tests}),
        docs=sorted({page for symbol in symbols for page in symbol.docs}),
    )


def _naming(index: Index, headers: set[str]) -> set[str]:
    """The headers that name what these define, however indirectly."""
    users: dict[str, set[str]] = {}
    for symbol in index.symbols():
        if not symbol.policies:
            named_by = (other.headers for other in index.table.named(symbol.qualified_name))
            users.setdefault(symbol.path, set()).update(*named_by)
    reached, pending = set[str](), list(headers)
    while pending:
        fresh = users.get(pending.pop(), set()) - reached
        reached |= fresh
        pending += fresh
    return reached
