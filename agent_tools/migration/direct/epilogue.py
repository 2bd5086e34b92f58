"""Turns an epilogue that loads C from GM into one that takes its own rows of C from a slot in UB.

Each vector core then treats its rows as a whole block, so the epilogue's own sharing of work between the two is
switched off. The arithmetic is not touched.
"""

from __future__ import annotations

import re

from agent_tools.cpp.lists import find_calls, one_line, split_list
from agent_tools.cpp.model import Call, Declaration, Parameter, Source, Span
from agent_tools.cpp.statements import Statement, read_body, walk
from agent_tools.workspace.changes import Edit
from agent_tools.workspace.reports import Verdict

SLOT = "Slot_"
_WHOLE = "wholeBlockShape"
_SUBBLOCK = re.compile(rb"(?:AscendC::)?GetSubBlock(Idx|Num)\s*\(\s*\)")
_ACROSS_CORES = re.compile(rb"\b(?:CrossCore\w+|SyncAll|SetAtomic(?!None)\w+)\b")
_CAPACITY = re.compile(rb"<=\s*(?:\w+::)*UB_SIZE\b")
_PLACED = re.compile(rb"GetBufferByByte\s*<[^;()]*>\s*\(|LocalTensor\s*<[^;()]*>\s*\w*\((?=\s*[\w:]*TPosition)")
_VARIABLE = re.compile(r"\b(?!sizeof\b|half\b|float\b|\w+_t\b)[a-z]\w*")
_EMPTY_K = re.compile(r"\w+\.k\(\) == 0")


class Unsafe(Exception):
    """Why a kernel cannot be rewritten. The verdict is another where a run could not tell."""

    def __init__(self, reason: str, verdict: Verdict = "fail") -> None:
        super().__init__(reason)
        self.verdict: Verdict = "refused" if verdict in ("fail", "pass") else verdict


def epilogue_edits(source: Source, found: Declaration, path: str) -> list[Edit]:
    """Of the class's members. Raises `Unsafe` for an epilogue of another form."""
    calls = [member for member in found.members if member.name == "operator()" and member.body]
    if len(calls) != 1 or not found.arguments:
        raise Unsafe(f"its epilogue is not a specialization with one operator() ({path}:{found.line})")
    if match := _ACROSS_CORES.search(source.code, *found.span):
        raise Unsafe(f"its epilogue works together with other cores ({path}:{source.line(match.start())})")
    room = [match for test in found.assertions for match in _CAPACITY.finditer(source.code, *test.span)]
    edits = _Operator(source, calls[0], path).edits()
    if not room:
        raise Unsafe(f"its epilogue asserts no limit to the UB that it uses ({path}:{found.line})")
    edits += [Edit(match.end(), match.end(), f" - {SLOT}::BYTES".encode()) for match in room]
    return edits + _offset_checks(source, found, room)


def _offset_checks(source: Source, found: Declaration, room: list[re.Match[bytes]]) -> list[Edit]:
    """The slot is safe only if the asserted use of UB covers every buffer, also one that no tried shape touches."""
    starts = [next(test.span.start for test in found.assertions if test.span.holds(match.start())) for match in room]
    uses = [one_line(source.code[start : match.start()]) for start, match in zip(starts, room, strict=True)]
    edits = []
    for function in (member for member in found.members if member.kind == "function" and member.body):
        assert function.body
        for opening in _PLACED.finditer(source.code, *function.body):
            items = split_list(source.code, opening.end() - 1)[0]
            offset = items[len(items) // 2].text if items else "0"
            if offset != "0" and not _VARIABLE.search(offset):
                test = " || ".join(f"({offset}) < ({use.rpartition('&&')[2].strip()})" for use in uses)
                line = f'static_assert({test}, "A buffer lies outside the UB that this epilogue asserts");\n'
                edits.append(Edit(function.body.end - 1, function.body.end - 1, line.encode()))
    return edits


class _Operator:
    def __init__(self, source: Source, function: Declaration, path: str) -> None:
        assert function.body
        self.source, self.function, self.body, self.path = source, function, function.body, path
        self.statements = list(walk(read_body(source, function)))

    def edits(self) -> list[Edit]:
        shape, tensor, layout = self._parameters()
        offset = self._block_offset()
        views, reads = self._reads(tensor, layout, offset)
        renamed = {name: re.sub(r"^(?:gm)?", "slot", name, count=1) for name in (tensor.name, *views)}
        opening = (
            f"\n// This core has only its own rows of the block, and treats them as a whole block."
            f"\nGemmCoord {shape.name} = {SLOT}::OwnShape({_WHOLE});"
            f"\nauto {renamed[tensor.name]} = {SLOT}::Tensor();\nauto {layout.name} = {SLOT}::Layout();\n"
        )
        assert offset.value
        return [
            _renamed(shape, _WHOLE, self.source),
            _renamed(tensor, "", self.source),
            _renamed(layout, "", self.source),
            Edit(self.body.start + 1, self.body.start + 1, opening.encode()),
            Edit(offset.value.span.end, offset.value.span.end, f" + {SLOT}::OwnOffset({_WHOLE})".encode()),
            *(Edit(*use, new.encode()) for name, new in renamed.items() for use in self._uses(name)),
            *(Edit(call.span.start, call.span.start + len(call.name), f"{SLOT}::Read".encode()) for call in reads),
            *self._as_only_core(),
            self._release(reads),
        ]

    def _unsafe(self, reason: str, offset: int | None = None) -> Unsafe:
        line = self.source.line(offset) if offset else self.function.line
        return Unsafe(f"its epilogue {reason} ({self.path}:{line})")

    def _uses(self, name: str) -> list[Span]:
        pattern = re.compile(rb"(?<![\w.])%s\b" % re.escape(name).encode())
        return [Span(*match.span()) for match in pattern.finditer(self.source.code, *self.body)]

    def _parameters(self) -> tuple[Parameter, Parameter, Parameter]:
        inputs = self.function.inputs
        shapes = [item for item in inputs if "GemmCoord" in item.type and "actual" in item.name.lower()]
        tensors = [index for index, item in enumerate(inputs[:-1]) if "GlobalTensor" in item.type]
        if len(shapes) != 1 or len(tensors) != 1 or "layout" not in inputs[tensors[0] + 1].type.lower():
            raise self._unsafe("does not take a block's actual shape, and C as one GlobalTensor with its layout")
        return shapes[0], inputs[tensors[0]], inputs[tensors[0] + 1]

    def _block_offset(self) -> Declaration:
        """Where the block lies in the matrix. Nothing else may depend on which block it is."""
        locals_ = [found for found in self.function.members if found.value]
        coords = {item.name for item in self.function.inputs if "coord" in item.name.lower()}
        coords |= {found.name for found in locals_ if found.value and found.value.text.partition(".")[0] in coords}
        products = [
            found
            for found in locals_
            if found.value and (factors := re.fullmatch(r"(\w+) \* (\w+)", found.value.text))
            if coords.intersection(factors.groups())
        ]
        if len(products) != 1:
            raise self._unsafe("does not compute the block's offset once, as its coordinate times its shape")
        known = [found.span for found in locals_ if found.name in coords] + [products[0].span]
        for use in (use for name in coords for use in self._uses(name)):
            if not any(span.holds(use.start) for span in known):
                raise self._unsafe("uses the block's coordinate for more than its offset", use.start)
        return products[0]

    def _reads(self, tensor: Parameter, layout: Parameter, offset: Declaration) -> tuple[list[str], list[Call]]:
        """The views of C, and the copies that load them."""
        form = re.compile(rf"{tensor.name}\[{layout.name}\.GetOffset\((?!.*\b{offset.name}\b)[^\[\]]*\)\]")
        views = [one for one in self.function.members if one.value and form.fullmatch(one.value.text)]
        names = [view.name for view in views if view.type.startswith("auto")]
        calls = find_calls(self.source, r"\w+", self.body)
        reads = [call for call in calls if len(call.arguments) == 4 and call.arguments[1].text in names]
        known = [view.span for view in views] + [call.arguments[1].span for call in reads]
        for use in (use for name in (tensor.name, *names) for use in self._uses(name)):
            if not any(span.holds(use.start) for span in known):
                raise self._unsafe("does more with C than copy tiles of one block to UB", use.start)
        if not reads:
            raise self._unsafe("does not copy tiles of C to UB")
        return names, reads

    def _as_only_core(self) -> list[Edit]:
        matches = list(_SUBBLOCK.finditer(self.source.code, *self.body))
        if {match[1] for match in matches} != {b"Idx", b"Num"}:
            raise self._unsafe(
                "does not share a block out by GetSubBlockIdx and GetSubBlockNum, so rows may be coupled"
            )
        return [Edit(*match.span(), b"0U" if match[1] == b"Idx" else b"1U") for match in matches]

    def _release(self, reads: list[Call]) -> Edit:
        """After the last statement that reads C. A block with no K is not computed, and so not released."""
        last = self._outermost(reads[-1].span.start)
        end = max(one.span.end for one in walk([last]))
        for statement in self.statements:
            is_early = statement.span.start < end and re.match(r"return\b", statement.code)
            if is_early and not any(_EMPTY_K.fullmatch(head.condition) for head in statement.ancestors()):
                raise self._unsafe("can return before it has read C", statement.span.start)
        following = [one.span.start for one in self.statements if one.parent is None and one.span.start >= end]
        offset = len(self.source.code[: min(following, default=self.body.end - 1)].rstrip())
        return Edit(offset, offset, f"\n{SLOT}::Release();".encode())

    def _outermost(self, offset: int) -> Statement:
        return [one for one in self.statements if one.parent is None and one.span.start <= offset][-1]


def _renamed(parameter: Parameter, name: str, source: Source) -> Edit:
    start = source.code.rindex(parameter.name.encode(), *parameter.span)
    return Edit(start, start + len(parameter.name), name.encode())
