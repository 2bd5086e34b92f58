"""The Python end of the chain: wrappers, exports and tests."""

import ast
import re
from itertools import accumulate
from typing import NamedTuple

from agent_tools.operators.optest.files import FOLDER, OptestFiles
from agent_tools.workspace.errors import UserError

_OPERATOR = re.compile(rb"torch\.ops\.catlass\.(\w+)")
_MARKER = re.compile(r"only_on_(?:npu_arch\()?(\d+)")


class Name(NamedTuple):
    """A name in `__all__`, or an imported one with the whole statement's range."""

    name: str
    line: int
    start: int
    end: int
    module: str = ""


class Exports(NamedTuple):
    imports: list[Name]
    listed: list[Name]
    list_start: int | None  # after the bracket that opens `__all__`


class Wrapper(NamedTuple):
    name: str
    path: str
    line: int
    start: int
    end: int
    operators: frozenset[str]


class TestFile(NamedTuple):
    path: str
    words: frozenset[str]
    markers: dict[int, set[str]]  # for the line of each test, the architectures that it is marked for


class _Module:
    def __init__(self, tree: OptestFiles, path: str) -> None:
        self.data = tree.read(path)
        try:
            self.body = ast.parse(self.data).body
        except (SyntaxError, ValueError) as error:
            raise UserError(f"{FOLDER}/{path} is not valid Python ({error}); mend it first") from error
        self._line_starts = [0, *accumulate(map(len, self.data.splitlines(keepends=True)))]
        self._line_starts[0] = 3 if self.data.startswith(b"\xef\xbb\xbf") else 0

    def range(self, node: ast.expr | ast.stmt) -> tuple[int, int]:
        start = self._line_starts[node.lineno - 1] + node.col_offset
        return start, self._line_starts[(node.end_lineno or 1) - 1] + (node.end_col_offset or 0)


def read_exports(tree: OptestFiles, path: str) -> Exports:
    module = _Module(tree, path)
    imports: list[Name] = []
    listed: list[Name] = []
    list_start = None
    for node in module.body:
        match node:
            case ast.ImportFrom(module=str(origin), level=1):
                imports += [Name(a.asname or a.name, node.lineno, *module.range(node), origin) for a in node.names]
            case ast.Assign([ast.Name("__all__")], ast.List(items) | ast.Tuple(items)):
                names = [item for item in items if isinstance(item, ast.Constant)]
                listed += [Name(str(item.value), item.lineno, *module.range(item)) for item in names]
                list_start = module.range(node.value)[0] + 1
    return Exports(imports, listed, list_start)


def read_wrappers(tree: OptestFiles) -> list[Wrapper]:
    wrappers = []
    for path in tree.matching(r"torch_catlass/ops/(?!__)\w+\.py"):
        module = _Module(tree, path)
        for node in module.body:
            if isinstance(node, ast.FunctionDef):
                start, end = module.range(node)
                if operators := frozenset(name.decode() for name in _OPERATOR.findall(module.data, start, end)):
                    wrappers.append(Wrapper(node.name, path, node.lineno, start, end, operators))
    return wrappers


def read_test(tree: OptestFiles, path: str) -> TestFile:
    module = _Module(tree, path)
    markers: dict[int, set[str]] = {}

    def marks(nodes: list[ast.expr]) -> set[str]:
        return {arch for node in nodes for arch in _MARKER.findall(ast.unparse(node))}

    def collect(body: list[ast.stmt], inherited: set[str]) -> None:
        assigned = [node for node in body if isinstance(node, ast.Assign)]
        inherited = inherited | marks([node.value for node in assigned if ast.unparse(node.targets[0]) == "pytestmark"])
        for node in body:
            if isinstance(node, ast.ClassDef):
                collect(node.body, inherited | marks(node.decorator_list))
            elif isinstance(node, ast.FunctionDef) and node.name.startswith("test"):
                markers[node.lineno] = inherited | marks(node.decorator_list)

    collect(module.body, set())
    return TestFile(path, words_of(module.data), markers)


def words_of(python: bytes) -> frozenset[str]:
    """What a test takes from the package: attributes of it, and names imported from it."""
    used = re.findall(rb"\b(?:torch_catlass|ops|catlass)\.(?=(\w+))", python)
    for names in re.findall(rb"from torch_catlass[\w.]* import (\([^)]*\)|.*)", python):
        used += re.findall(rb"\w+", names)
    return frozenset(word.decode() for word in used)
