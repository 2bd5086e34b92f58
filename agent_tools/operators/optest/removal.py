"""Takes an integration out of the chain, and leaves what other operators share."""

import re

from agent_tools.operators.optest.chain import Chain, Integration
from agent_tools.operators.optest.files import KERNEL_LIST, README, REGISTRY, OptestFiles, whole_lines
from agent_tools.workspace.changes import Edit
from agent_tools.workspace.numbering import number_of

_COMMENT_ABOVE = re.compile(rb"(?:/\*(?:(?!\*/).)*\*/\s*|(?:[ \t]*//[^\n]*\n)+)\Z", re.S)


def remove(tree: OptestFiles, folder: str) -> None:
    chain = Chain(tree)
    found = chain.integration(folder)
    _remove_python(chain, found)
    _remove_registrations(chain, found)
    defined = {(function.name, function.signature) for function in found.functions}
    for path in {function.path for function in chain.declarations}:
        declared = [f for f in chain.declarations if f.path == path and (f.name, f.signature) in defined]
        cut_with_comments(tree, path, [function.declaration.span for function in declared])
    tree.edit(KERNEL_LIST, [Edit(*row.span, b"") for row in chain.subdirectories if row.name == folder])
    if [number_of(other) for other in chain.folders].count(number_of(folder)) == 1 and chain.readme_rows:
        rows = [
            row for row in chain.readme_rows if row.name == folder or number_of(row.name) == number_of(folder) != -1
        ]
        tree.edit(README, [Edit(*row.span, b"") for row in rows if row.checked])
    for path in [*tree.matching(rf"kernels/{re.escape(folder)}/.*"), *found.tests]:
        tree.put(path, None)
    for function in found.functions:
        for suffix in ("Params", "OpParams"):
            _remove_if_unused(tree, function.name + suffix)


def cut_with_comments(tree: OptestFiles, path: str, spans: list[tuple[int, int]]) -> None:
    """Cuts whole lines, with the comment above them and the blank line below."""
    data = tree.read(path)
    doomed: set[int] = set()
    for span in spans:
        start, end = whole_lines(data, *span)
        comment = _COMMENT_ABOVE.search(data, max(0, start - 2000), start)
        blank = re.compile(rb"\r?\n").match(data, end)
        doomed.update(range(comment.start() if comment else start, blank.end() if blank else end))
    if doomed:
        tree.put(path, bytes(byte for offset, byte in enumerate(data) if offset not in doomed))


def _remove_python(chain: Chain, found: Integration) -> None:
    tree = chain.tree
    names = {wrapper.name for wrapper in found.wrappers}
    for path in {wrapper.path for wrapper in found.wrappers}:
        if all(wrapper.name in names for wrapper in chain.wrappers if wrapper.path == path):
            module = path.rpartition("/")[2].removesuffix(".py")
            names |= {
                item.name for exports in chain.exports.values() for item in exports.imports if item.module == module
            }
            tree.put(path, None)
        else:
            cut_with_comments(tree, path, [(w.start, w.end) for w in found.wrappers if w.path == path])
    for path, exports in chain.exports.items():
        data = tree.read(path)
        doomed = [item for item in exports.imports if item.name in names]
        shared = {item.start for item in exports.imports if item.name not in names}
        cuts = {whole_lines(data, item.start, item.end) for item in doomed if item.start not in shared}
        for item in [
            *(item for item in doomed if item.start in shared),
            *(i for i in exports.listed if i.name in names),
        ]:
            name = rb"[\"']?\b%s\b[\"']?" % item.name.encode()
            alone_or_inline = re.compile(rb"(?m)^[ \t]*%s,?[ \t]*(?:#.*)?\r?\n|%s,? ?" % (name, name))
            start = data.index(b" import ", item.start) if item.module else whole_lines(data, item.start, item.end)[0]
            if mention := alone_or_inline.search(data, start):
                cuts.add(mention.span())
        tree.edit(path, [Edit(*cut, b"") for cut in cuts])


def _remove_registrations(chain: Chain, found: Integration) -> None:
    tree = chain.tree
    others = [registration for registration in chain.registrations if registration not in found.registrations]
    shared = {span for registration in others for span in registration.statements}
    spans = [span for registration in found.registrations for span in registration.statements if span not in shared]
    cut_with_comments(tree, REGISTRY, list(spans))
    needed = {chain.adapters[other.adapter][0] for other in others if other.adapter in chain.adapters}
    for registration in found.registrations:
        header, code = chain.adapters.get(registration.adapter, ("", b""))
        name = header.removeprefix("src/include/").encode()
        includers = [path for path in tree.matching(r"src/.*") if b'"%s"' % name in tree.read(path)]
        if header and header not in needed and includers in ([], [REGISTRY]):
            tree.put(header, None)
            tree.put(REGISTRY, re.sub(rb'#include "%s".*\n' % re.escape(name), b"", tree.read(REGISTRY)))
        elif header and "<" not in registration.arguments and (start := tree.read(header).find(code)) >= 0:
            cut_with_comments(tree, header, [(start, start + len(code))])


def _remove_if_unused(tree: OptestFiles, struct: str) -> None:
    mention = re.compile(rb"\b%s\b" % struct.encode())
    users = [path for path in tree.matching(r"(?:include|src|kernels)/.*") if mention.search(tree.read(path))]
    if len(users) == 1 and len(mention.findall(data := tree.read(users[0]))) == 1:
        bodies = re.finditer(rb"(?ms)^struct %s\b[^;]*?\{.*?^\};" % struct.encode(), data)
        cut_with_comments(tree, users[0], [body.span() for body in bodies])
