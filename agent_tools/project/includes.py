"""Which file an `#include` means."""

import re
from collections.abc import Callable, Iterable, Sequence

from agent_tools.workspace.tree import Tree, folder_of, joined

_INCLUDE = re.compile(rb'#[ \t]*include[ \t]*([<"])([^>"\n]+)[>"]')


def resolve(
    includer: str, target: str, include_dirs: Sequence[str], exists: Callable[[str], bool], *, angled: bool = False
) -> str | None:
    folders = include_dirs if angled else (folder_of(includer), *include_dirs)
    return next(filter(exists, (joined(folder, target) for folder in folders)), None)


def gather(tree: Tree, sources: Iterable[str], include_dirs: Sequence[str]) -> dict[str, bytes]:
    """The sources and all that they might include from the tree, whichever way each `#if` goes."""
    files: dict[str, bytes] = {}
    absent: set[str] = set()
    pending: list[str] = []

    def found(path: str) -> bool:
        if path not in files and path not in absent:
            if (data := tree.read(path)) is None:
                absent.add(path)
            else:
                files[path] = data
                pending.append(path)
        return path in files

    for source in sources:
        found(source)
    for path in pending:
        for bracket, name in _INCLUDE.findall(files[path]):
            resolve(path, name.decode(errors="surrogateescape"), include_dirs, found, angled=bracket == b"<")
    return files
