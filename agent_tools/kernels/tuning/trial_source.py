"""Sources that are only built to be timed.

Compiling is most of the cost of a candidate. So many candidates share one program, in which the headers are read
once, and which holds only the kernel that runs at this shape.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from agent_tools.kernels.tuning.knobs import Knob, Source
from agent_tools.workspace.changes import Edit, splice

_INCLUDE = re.compile(rb"^[ \t]*#[ \t]*include\b[^\n]*\n", re.MULTILINE)
_CONDITION = re.compile(rb"^[ \t]*#[ \t]*(if|endif)[^\n]*\n", re.MULTILINE)
_VECTOR = re.compile(rb"(std::vector\s*<[^;(){}=]+>)\s*(\w+)\s*\(([^;,]+)\)\s*;")
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"


def with_probes(source: Source) -> bytes:
    probes = [
        Edit(knob.after, knob.after, b" static const int probe%d = tuning::reached<%s>(%d);" % (at, named, at))
        for at, knob in enumerate(source.knobs)
        for named in [knob.name if knob.kind in ("l1", "l0") else b"void"]
    ]
    return _prelude() + splice(source.data, [*probes, *_without_large_data(source)]).removeprefix(_BYTE_ORDER_MARK)


def untaken_blocks(source: Source, reached: Collection[Knob]) -> list[tuple[int, int]]:
    """The insides of the outermost branches that name a kernel, and that the program does not come to."""
    blocks: list[tuple[int, int]] = []
    opened = []
    for brace in re.finditer(rb"[{}]", source.code):
        if brace[0] == b"{":
            opened.append(brace.end())
        elif opened and (start := opened.pop()):
            inside = [knob for knob in source.knobs if start <= knob.start < brace.start()]
            is_branch = re.search(rb"(?:\belse|\bif\s*\([^;{}]*\))\s*\{$", source.code[max(0, start - 300) : start])
            if is_branch and any(knob.kind == "kernel" for knob in inside) and not set(inside) & set(reached):
                blocks = [*(block for block in blocks if block[0] < start), (start, brace.start())]
    return blocks


def batch(source: Source, untaken: Sequence[tuple[int, int]], candidates: Sequence[list[Edit]]) -> bytes:
    """One program, which runs the candidate that TUNING_CANDIDATE names. A lone one needs no namespace."""
    cuts = [
        Edit(start, end, b" tuning::other_branch(); " + b"\n" * source.data.count(b"\n", start, end))
        for start, end in untaken
    ]
    cuts += [edit for edit in _without_large_data(source) if not any(a <= edit.start < b for a, b in untaken)]
    texts = [splice(source.data, [*cuts, *edits]).removeprefix(_BYTE_ORDER_MARK) for edits in candidates]
    if len(texts) == 1:
        return _prelude() + texts[0]
    end = _end_of_includes(texts[0])
    parts = [_prelude(), texts[0][:end]]
    for at, text in enumerate(texts):
        line = texts[0].count(b"\n", 0, end) + 1
        parts.append(b'namespace candidate_%d {\n#line %d "candidate_%d"\n%s\n}\n' % (at, line, at, text[end:]))
    cases = (
        b"case %d: return tuning::start(candidate_%d::main, count, words);\n" % (at, at) for at in range(len(texts))
    )
    return b"".join([*parts, b"int main(int count, char** words) { switch (tuning::chosen()) {\n", *cases, b"} }\n"])


def blamed_candidates(log: str) -> set[int]:
    return {int(number) for number in re.findall(r"^(?:\./)?candidate_(\d+):", log, re.MULTILINE)}


def _prelude() -> bytes:
    return Path(__file__).with_name("trial.h").read_bytes() + b"#line 1\n"


def _end_of_includes(text: bytes) -> int:
    end = max((include.end() for include in _INCLUDE.finditer(text)), default=0)
    depth = 0
    for condition in _CONDITION.finditer(text):
        if condition.start() >= end and depth == 0:
            break
        depth += 1 if condition[1] == b"if" else -1
        end = max(end, condition.end())
    return end


def _without_large_data(source: Source) -> Iterator[Edit]:
    """For each vector that is only filled at random and copied to the device, until a result comes back."""
    code = source.code
    for vector in _VECTOR.finditer(code):
        end = code.find(b"ACL_MEMCPY_DEVICE_TO_HOST", vector.end())
        uses = [
            line for line in code[vector.end() : max(end, 0)].split(b";") if re.search(rb"\b%s\b" % vector[2], line)
        ]
        if uses and all(re.search(rb"\bFillRandomData\b|\baclrtMemcpy\b", use) for use in uses):
            yield Edit(*vector.span(3), b"tuning::unless_large<%s>(%s)" % (vector[1], vector[3]))
