"""`tests/optest` as it would be after some edits. Nothing reaches the disk until the changes are applied."""

import re
from functools import cache

from agent_tools.project.layouts import OPTEST
from agent_tools.workspace.changes import Changes, Edit, splice
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.repo import Repo
from agent_tools.workspace.text import newline_of

FOLDER = OPTEST
JIT_HEADER = "include/catlass_kernel_jit.h"
PREBUILT_HEADER = "include/catlass_kernel_prebuilt.h"
KERNEL_LIST = "kernels/CMakeLists.txt"
REGISTRY = "src/catlass_torch.cpp"
PACKAGE = "torch_catlass/__init__.py"
OPS = "torch_catlass/ops/__init__.py"
README = "README.md"


class OptestFiles:
    """Paths count from optest's folder."""

    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self.changes = Changes(repo.root)
        self._paths = {path.removeprefix(f"{FOLDER}/") for path in repo.files(FOLDER)}
        self._on_disk = cache(repo.read)
        for path in (JIT_HEADER, KERNEL_LIST, REGISTRY, PACKAGE, OPS):
            if path not in self._paths:
                raise UserError(f"{repo.root} has no {FOLDER}/{path}; run this in a CATLASS checkout with optest")

    def __contains__(self, path: str) -> bool:
        return self._stored(path) is not None

    def matching(self, pattern: str) -> list[str]:
        return sorted(filter(re.compile(pattern).fullmatch, self._paths))

    def read(self, path: str) -> bytes:
        return self._stored(path) or b""

    def put(self, path: str, data: bytes | None) -> None:
        self.changes.put(f"{FOLDER}/{path}", self._stored(path), data)
        (self._paths.discard if data is None else self._paths.add)(path)

    def edit(self, path: str, edits: list[Edit]) -> None:
        """New lines get the file's own line ending."""
        data = self.read(path)
        self.put(path, splice(data, [edit._replace(new=edit.new.replace(b"\n", newline_of(data))) for edit in edits]))

    def insert_lines(self, path: str, offset: int, lines: str) -> None:
        ends_open = offset > 0 and self.read(path)[offset - 1 : offset] != b"\n"
        self.edit(path, [Edit(offset, offset, ("\n" * ends_open + lines).encode())])

    def _stored(self, path: str) -> bytes | None:
        changed = self.changes.files.get(path := f"{FOLDER}/{path}")
        return changed[1] if changed else self._on_disk(path)


def whole_lines(data: bytes, start: int, end: int) -> tuple[int, int]:
    return data.rfind(b"\n", 0, start) + 1, data.find(b"\n", max(start, end - 1)) + 1 or len(data)
