"""Turns the device compiler's syntax into plain C++."""

import re
import zlib
from collections.abc import Callable, Iterable, Mapping

_PLACEMENT = re.compile(rb"(?<!\[)\[\s*(?:host\s*,\s*aicore|aicore\s*,\s*host)\s*\]")
_LAUNCH = re.compile(rb'//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|<<<([^;]*?)>>>(?=[\s\\]*\()', re.DOTALL)
_DECLARED_CORES = re.compile(
    rb"(?:(__cube__|__vector__|\(\(ai[cv]\)\))|(?:__mix__|core_ratio)\((\d, *\d)\)\]*)[\w\s]{0,80}?(\w+)\s*\("
)
# CATLASS's comparison returns the places of the wrong elements, and its examples print only their number.
_COMPARISON = re.compile(rb"(vector<uint64_t>\s+\w+\s*=\s*)(golden::CompareData\w*\(\s*(\w+),)")
_REG_FUNCTION = re.compile(rb"\b__simd_vf__\b[^;{}#]*\)\s*(?:const\s*)?\{")
_NAME_BACKWARDS = re.compile(rb"[\s\\]*\w+(?:\s*::(?:\w+)?)*")


def declared_cores(files: Iterable[bytes], is_mixed: bool) -> dict[bytes, bytes]:
    """For each kernel whose declaration says so, its cube and vector cores a block and whether they have flags.

    A declaration can pick among the cores that the program is built for, but not add to them.
    """
    cores = {}
    for data in files:
        for word, ratio, kernel in _DECLARED_CORES.findall(data) if b"GLOBAL" in data or b"__global__" in data else ():
            picked = ratio or (b"1, 0" if word in (b"__cube__", b"((aic))") else b"0, 1")
            has_flags = b"false" if word.startswith(b"__") else b"true"
            cores[kernel] = b"%s, %s" % (picked if is_mixed else b"CPU_MODEL_CORES", has_flags)
    return cores


def to_plain_cpp(data: bytes, name: str, cores: Mapping[bytes, bytes]) -> bytes:
    """For our own headers."""

    def launch(callee: bytes, configuration: bytes, offset: int) -> bytes:
        site = zlib.crc32(b"%s:%d" % (name.encode(errors="surrogateescape"), offset))
        declared = cores.get(callee.partition(b"<")[0].rpartition(b":")[2].strip(), b"CPU_MODEL_CORES")
        call = b"::cpu_model::launcher<%du, %s>([&](auto&... kernel_arguments) { %s(kernel_arguments...); }, %s)"
        return call % (site, declared, callee, configuration)

    # The model must know where a Reg function starts, since the order of its loads and stores is its own.
    data = _REG_FUNCTION.sub(rb"\g<0> ::cpu_model::sync::VectorFunction cpu_model_function;", data)
    return _rewritten(data, launch)


def to_launch_calls(data: bytes) -> bytes:
    """For the vendor's headers, where the build turns the call of a kernel into its launch."""
    return _rewritten(data, lambda callee, given, _: b"::cpu_model::builtin::launch_with(%s), %s" % (given, callee))


def _rewritten(data: bytes, launch: Callable[[bytes, bytes, int], bytes]) -> bytes:
    """Rewrites `[host, aicore]` and `<<<...>>>`. Every line keeps its number."""
    if b"aicore" in data:
        data = _PLACEMENT.sub(b" ", data)
    if b"CompareData" in data:
        data = _COMPARISON.sub(rb"\1::cpu_model::wrong_in(\3) << \2", data)
    if b"<<<" not in data:
        return data
    for found in reversed([match for match in _LAUNCH.finditer(data) if match[1] is not None]):
        start = _callee_start(data, found.start())
        data = data[:start] + launch(data[start : found.start()], found[1], found.start()) + data[found.end() :]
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
