"""Puts the spec of an operator together from the example's host code and the records of its runs."""

from __future__ import annotations

import keyword
import posixpath
import re
from dataclasses import dataclass, replace

from agent_tools.cpp.dtypes import DTYPES
from agent_tools.operators.reading import surroundings
from agent_tools.operators.reading.program import Unreadable
from agent_tools.operators.reading.slicing import with_device_types
from agent_tools.operators.recorded.buffers import Buffer, bare_name, spelled_out
from agent_tools.operators.recorded.cutting import Cut, without_noise
from agent_tools.operators.recorded.effects import HOUSEKEEPING
from agent_tools.operators.recorded.element_types import dtype_of
from agent_tools.operators.recorded.recorder import recorder_source
from agent_tools.operators.recorded.runs import record
from agent_tools.operators.recorded.settings import argument_names, read_settings, values_in
from agent_tools.operators.recorded.shapes import Shaper
from agent_tools.operators.recording import Recording, Records
from agent_tools.operators.spec import Kernel, Spec, Tensor
from agent_tools.operators.spec_file import TAKEN
from agent_tools.operators.targets import Target
from agent_tools.project.checkout import Checkout
from agent_tools.workspace.repo import Repo
from agent_tools.workspace.tree import Tree

_RENAMED = {
    r"\baclrtMalloc\(": "AllocateOnDevice(",
    r"\baclrtMallocHost\(": "AllocateOnHost(",
    r"\baclrtMemcpy(?:Async)?\(": "CopyInOrder(",
    r"\baclrtMemset(?:Async)?\(": "SetInOrder(",
    r"(?:std::|\b)cerr\b": "Complaint()",
    r"(?m)^(\s*[\w.]+(?:\[\w+\]|\(\))? = )(?:std::)?atoi(\([^;]*\]\);)": r"\1WholeNumber\2",
    r"\bint(?:32_t)? main\s*\(": "static int Main(",
}
_RESERVED = {*TAKEN, "call", "settings", "result", "results", "self", "words", "bytes", "index", "room"}


def recorded_spec(repo: Repo, target: Target, draft: Spec) -> Spec:
    """Raises Unreadable if the example cannot serve, and ExampleFails if it fails by itself."""
    tree = Tree(repo.root)
    cut = Cut.of(Checkout(tree), target)
    path, recorder = recorder_source(tree, target, cut.effects, cut.buffers)
    records = record(repo, target, {path: recorder}, argument_names(cut.effects.program.source, target.executable))
    reader = _Reader(cut, records)
    spec = Spec(draft.example, draft.executable, draft.name, draft.arch)
    sources = [one for one in target.sources if one != path]
    folders = list(dict.fromkeys([posixpath.dirname(path), *target.include_dirs]))
    spec.recording = Recording(
        records, recorder, sources, folders, [one.replace(" ", "=", 1) for one in target.defines]
    )
    reader.fill(spec, spec.recording)
    spec.kernel = _kernel(cut, cut.text(reader.tensors), replace(target, kind=records.kernel_type))
    spec.tolerance = draft.tolerance or {"rtol": 1 / 256, "atol": 1 / 256}
    return spec


@dataclass
class _Reader:
    cut: Cut
    records: Records

    def __post_init__(self) -> None:
        self.tensors: dict[Buffer, Tensor] = {}

    def fill(self, spec: Spec, recording: Recording) -> None:
        records = self.records
        lines = [records.words(run) for run in records.runs]
        names = {place: f"{name}Setting" if _is_reserved(name) else name for place, name in records.names.items()}
        recording.words, spec.scalars = read_settings(names, lines)
        recording.cases = {
            run.label: values_in(line, recording.words, spec.scalars)
            for run, line in zip(records.runs, lines, strict=True)
        }
        taken = set(spec.scalars)
        only_one = sum(buffer.role == "output" for buffer in self.cut.buffers) == 1
        for buffer in sorted(self.cut.buffers, key=lambda buffer: buffer.role != "input"):
            present = [records.file(run, buffer.key).exists() for run in records.runs]
            if buffer.role == "output" and not all(present):
                raise Unreadable(f"it does not always copy {buffer.variable[1]} back")
            if any(present):
                name = _free_name("out" if buffer.role == "output" and only_one else buffer.variable[1], taken)
                self.tensors[buffer] = self._tensor(buffer, name, present, recording)
                (spec.outputs if buffer.role == "output" else spec.inputs).append(self.tensors[buffer])
        if not any(not tensor.on_host and tensor.name not in recording.optional for tensor in spec.inputs):
            raise Unreadable("it uploads no data that it made or read from a file")

    def _tensor(self, buffer: Buffer, name: str, present: list[bool], recording: Recording) -> Tensor:
        folders = [self.records.file(run, "") for run, has in zip(self.records.runs, present, strict=True) if has]
        dtype = dtype_of(buffer.key, folders)
        width = DTYPES[dtype].bits // 8
        first = buffer.transfers[0]
        size = spelled_out(self.cut.effects, first.size, first.statement)
        count = re.sub(r"(?:^| \* )sizeof\([^()]*\)$", "", size)
        recording.files[name] = buffer.key
        recording.lengths[name] = f"`{size}` bytes" if count == size else f"`{count or 1}` elements"
        if buffer.role == "host" and count in ("", "1"):
            recording.numbers.append(name)
        elif buffer.role != "output" and any(one.kind == "if" and one.text for one in first.statement.ancestors()):
            recording.optional += [name] * (len(buffer.transfers) == 1)
        shaper = Shaper(self.cut.effects, buffer)
        axes = shaper.axes(folders, width)
        recording.axes[name] = axes
        shape, layout = [shaper.sizes[axis] for axis in axes], shaper.layout[0].strip("?")
        return Tensor(name, dtype, shape, layout, on_host=buffer.role == "host")


def _is_reserved(name: str) -> bool:
    return name in _RESERVED or keyword.iskeyword(name)


def _free_name(variable: str, taken: set[str]) -> str:
    bare = bare_name(variable)
    name = bare[0].lower() + bare[1:]
    while name in taken or _is_reserved(name):
        name += "Data"
    taken.add(name)
    return name


def _kernel(cut: Cut, driver: str, target: Target) -> Kernel:
    program = cut.effects.program
    source, texts = program.source, {program.function.span: driver}
    for function in source.declarations:
        if function.kind == "function" and function.body and function is not program.function:
            code = source.code[slice(*function.body)].decode(errors="replace")
            if function.name in cut.effects.launchers or HOUSEKEEPING.search(code):
                texts[function.span] = without_noise(cut.effects, function)
    code = surroundings.gathered(source, {"main"}, texts)
    if left := HOUSEKEEPING.search(re.sub(r"//.*", "", code)):
        raise Unreadable(f"the call of {left[0].rstrip('( ')} cannot be taken out of it")
    for old, new in _RENAMED.items():
        code = re.sub(old, new, code)
    system = [
        f"<{one.target}>" for one in source.includes if one.angled and not one.target.startswith(("opdev", "acl/"))
    ]
    adapters = [one.target for one in source.includes if "/device/" in one.target]
    includes = list(dict.fromkeys([*system, *surroundings.includes_for(source, code), *adapters]))
    defines = [*surroundings.settings_of(source), *target.defines]
    return replace(
        Kernel(target.kind), defines=defines, includes=includes, declarations=with_device_types(code), body=""
    )
