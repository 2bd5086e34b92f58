"""Gathers the files that some sources include, and turns the device compiler's syntax into plain C++."""

import posixpath
import re
import zlib
from collections.abc import Iterable, Mapping, Sequence

from agent_tools.cpu_model.tree import Tree

_INCLUDE = re.compile(rb'#[ \t]*include[ \t]*([<"])([^>"\n]+)[>"]')
_PLACEMENT = re.compile(rb"(?<!\[)\[\s*(?:host\s*,\s*aicore|aicore\s*,\s*host)\s*\]")
_LAUNCH = re.compile(rb'//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|<<<([^;]*?)>>>(?=[\s\\]*\()', re.DOTALL)
_DECLARED_CORES = re.compile(
    rb"(?:(__cube__|__vector__|\(\(ai[cv]\)\))|(?:__mix__|core_ratio)\((\d, *\d)\)\]*)[\w\s]{0,80}?(\w+)\s*\("
)
_NAME_BACKWARDS = re.compile(rb"[\s\\]*\w+(?:\s*::(?:\w+)?)*")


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
    while pending:
        path = pending.pop()
        for bracket, name in _INCLUDE.findall(files[path]):
            for folder in [posixpath.dirname(path), *include_dirs] if bracket == b'"' else include_dirs:
                if found(posixpath.normpath(posixpath.join(folder, name.decode(errors="surrogateescape")))):
                    break
    return files


def declared_cores(files: Iterable[bytes]) -> dict[bytes, bytes]:
    """For each kernel whose declaration says so, its cube and vector cores a block, such as b"1, 2"."""
    cores = {}
    for data in files:
        for word, ratio, kernel in _DECLARED_CORES.findall(data) if b"GLOBAL" in data or b"__global__" in data else ():
            cores[kernel] = ratio or (b"1, 0" if word in (b"__cube__", b"((aic))") else b"0, 1")
    return cores


def to_plain_cpp(data: bytes, name: str, cores: Mapping[bytes, bytes]) -> bytes:
    """Rewrites `[host, aicore]` and `<<<...>>>`. Every line keeps its number."""
    if b"aicore" in data:
        data = _PLACEMENT.sub(b" ", data)
    if b"<<<" not in data:
        return data
    for launch in reversed([match for match in _LAUNCH.finditer(data) if match[1] is not None]):
        start = _callee_start(data, launch.start())
        site = zlib.crc32(b"%s:%d" % (name.encode(errors="surrogateescape"), launch.start()))
        callee = data[start : launch.start()]
        declared = cores.get(callee.partition(b"<")[0].rpartition(b":")[2].strip(), b"CPU_MODEL_CORES")
        call = b"::cpu_model::launcher<%du, %s>([&](auto&... kernel_arguments) { %s(kernel_arguments...); }, %s)"
        data = data[:start] + call % (site, declared, callee, launch[1]) + data[launch.end() :]
    return data


def _callee_start(data: bytes, end: int) -> int:
    at = len(data[:end].rstrip(b" \t\r\n\\"))
    if data.endswith(b">", 0, at):
        depth = 0
        while at > 0:
            at -= 1
            depth += (data[at] == ord(">")) - (data[at] == ord("<"))
            if depth == 0:
                break
    name = _NAME_BACKWARDS.match(data[:at][::-1])
    return at - name.end() if name else at
