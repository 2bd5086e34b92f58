"""The exact facts of a recording. None of them depends on a rate."""

from collections import Counter
from dataclasses import dataclass

from agent_tools.timing.recording import SPACES, Act, Core, Form, Recording


@dataclass
class BufferUse:
    """On the core that uses most of it."""

    name: str
    used: int  # bytes that instructions wrote
    end: int  # of the last of them
    capacity: int


@dataclass
class Traffic:
    path: str
    bytes: int
    instructions: int


@dataclass
class GlobalBuffer:
    allocated_at: str
    bytes: int
    read: int
    written: int
    times_read: float  # each byte that is read at all
    times_written: float


@dataclass
class CoreWork:
    name: str
    tiles: int = 0  # results that left L0C, or copies from UB to GM
    multiply_adds: int = 0
    vector_elements: int = 0
    gm_bytes: int = 0

    @property
    def is_idle(self) -> bool:
        return self == CoreWork(self.name)


@dataclass
class Padding:
    what: str
    useful: int
    total: int


@dataclass
class Counts:
    launches: int
    instructions: int
    buffers: list[BufferUse]
    paths: list[Traffic]
    gm: list[GlobalBuffer]
    cores: list[CoreWork]
    padding: list[Padding]


def count(recording: Recording) -> Counts:
    cores = [core for launch in recording.launches for core in launch]
    issued = list(zip(recording.forms, recording.times_issued(), strict=True))
    work: dict[str, CoreWork] = {}
    for core in cores:
        _add_work(work.setdefault(core.name, CoreWork(core.name)), core, recording.forms)
    gm = [
        GlobalBuffer(
            f"{one.path}:{one.line}",
            one.bytes,
            one.read,
            one.written,
            round(one.read / (one.distinct_read or 1), 2),
            round(one.written / (one.distinct_written or 1), 2),
        )
        for one in sorted(recording.buffers, key=lambda one: (one.path, one.line))
    ]
    return Counts(
        len(recording.launches),
        sum(times for _, times in issued),
        _buffers(cores, recording.capacities),
        _paths(issued),
        gm,
        list(work.values()),
        _padding(issued),
    )


def _buffers(cores: list[Core], capacities: list[int]) -> list[BufferUse]:
    peaks = [(space, *max(core.used[space] for core in cores)) for space in range(len(capacities))]
    return [BufferUse(SPACES[space], used, end, capacities[space]) for space, used, end in peaks if used]


def _is_move(form: Form) -> bool:
    return form.act == Act.DATA and form.pipe not in ("mac", "vec") and form.src != form.dst


def _paths(issued: list[tuple[Form, int]]) -> list[Traffic]:
    paths: dict[tuple[str, str], Traffic] = {}
    for form, times in issued:
        if _is_move(form):
            path = paths.setdefault((form.src, form.dst), Traffic(f"{form.src} to {form.dst}", 0, 0))
            path.bytes += form.moved * times
            path.instructions += times
    return [paths[ends] for ends in sorted(paths, key=lambda ends: [*map(SPACES.index, ends)])]


def _add_work(work: CoreWork, core: Core, forms: list[Form]) -> None:
    for number, times in core.counts:
        form = forms[number]
        if form.pipe == "mac":
            work.multiply_adds += form.operations * times
        elif form.pipe == "vec" and form.act <= Act.IN_PLACE:
            work.vector_elements += (form.operations or form.padded_operations) * times
        elif form.act == Act.IN_PLACE and form.src == "GM":
            work.gm_bytes += form.piece_bytes * times
        elif _is_move(form):
            work.gm_bytes += form.moved * times * form.reaches_gm
            work.tiles += times * (form.src == "L0C" or (form.src, form.dst) == ("UB", "GM"))


def _padding(issued: list[tuple[Form, int]]) -> list[Padding]:
    useful: Counter[str] = Counter()
    total: Counter[str] = Counter()
    for form, times in issued:
        if form.act != Act.DATA:
            continue
        if form.operations:
            what = "multiply-adds" if form.pipe == "mac" else "vector lanes"
            useful[what] += form.operations * times
            total[what] += max(form.padded_operations, form.operations) * times
        elif form.src == "GM" or form.src == form.dst == "L1":
            useful["bytes loaded from GM"] += form.moved * times * form.reaches_gm
            total["bytes loaded from GM"] += form.written * times
        elif form.src == "L0C":
            # A kernel may round its Mmad up itself, which shows only in what it leaves behind.
            rows, columns = form.pieces, form.piece_bytes * 8 // form.dst_bits
            useful["results in L0C"] += rows * columns * times
            total["results in L0C"] += -(-rows // 16) * -(-columns // 16) * 256 * times
    return [Padding(what, useful[what], total[what]) for what in sorted(total) if total[what]]
