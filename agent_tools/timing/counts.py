"""The exact facts of a recording. None of them depends on a rate."""

from collections import Counter
from dataclasses import dataclass

from agent_tools.timing.chips import Chip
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
    touched: int  # the bytes that are read, or those that are written if they are more
    first_used_at: str


@dataclass
class CoreWork:
    """Of one core of one block. Where a launch has more blocks than the chip has cores, they take turns."""

    name: str
    tiles: int = 0  # results that left L0C, or copies from UB to GM
    multiply_adds: int = 0
    vector_elements: int = 0
    gm_bytes: int = 0
    reg_instructions: int = 0  # their lanes are not in `vector_elements`, since their masks are not recorded

    @property
    def is_idle(self) -> bool:
        return self == CoreWork(self.name)

    @property
    def only_loads(self) -> bool:
        """Or runs scalar code, as a core does that reads a list of groups and finds none of its own."""
        return self == CoreWork(self.name, gm_bytes=self.gm_bytes)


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
    chip_cores: dict[str, int]  # cube and vector
    is_cut: bool  # the run was ended at its first copy to the host
    polls: list[str]  # lines that read GM until another core has written there


def count(recording: Recording, chip: Chip) -> Counts:
    cores = [core for launch in recording.launches for core in launch]
    issued = list(zip(recording.forms, recording.times_issued(), strict=True))
    gm = [
        GlobalBuffer(
            f"{one.path}:{one.line}",
            one.bytes,
            one.read,
            one.written,
            round(one.read / (one.distinct_read or 1), 2),
            round(one.written / (one.distinct_written or 1), 2),
            max(one.distinct_read, one.distinct_written),
            str(recording.forms[one.first_form].place),
        )
        for one in sorted(recording.buffers, key=lambda one: (one.path, one.line))
    ]
    return Counts(
        len(recording.launches),
        sum(times for _, times in issued),
        _buffers(cores, recording.capacities),
        _paths(issued) + _scalar_paths(issued),
        gm,
        work_of_cores(recording),
        _padding(issued, recording.kept_multiply_adds),
        chip.cores,
        recording.is_cut,
        sorted({str(form.place) for form in recording.forms if form.polls}),
    )


def work_of_cores(recording: Recording) -> list[CoreWork]:
    work: dict[str, CoreWork] = {}
    for core in (core for launch in recording.launches for core in launch):
        _add_work(work.setdefault(core.name, CoreWork(core.name)), core, recording.forms)
    return list(work.values())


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


def _scalar_paths(issued: list[tuple[Form, int]]) -> list[Traffic]:
    paths = {False: Traffic("GM to the scalar unit", 0, 0), True: Traffic("the scalar unit to GM", 0, 0)}
    for form, times in issued:
        if form.is_scalar_in_gm and not form.polls:
            paths[form.scalar_writes].bytes += form.piece_bytes * times
            paths[form.scalar_writes].instructions += times
    return [path for path in paths.values() if path.bytes]


def _add_work(work: CoreWork, core: Core, forms: list[Form]) -> None:
    for number, times in core.counts:
        form = forms[number]
        if form.pipe == "mac":
            work.multiply_adds += form.operations * times
        elif form.pipe == "vec" and form.act == Act.IN_PLACE:
            work.reg_instructions += times
        elif form.pipe == "vec" and form.act == Act.DATA:
            work.vector_elements += (form.operations or form.padded_operations) * times
        elif form.is_scalar_in_gm:
            work.gm_bytes += form.piece_bytes * times
        elif _is_move(form):
            work.gm_bytes += form.moved * times * form.reaches_gm
            work.tiles += times * (form.src == "L0C" or (form.src, form.dst) == ("UB", "GM"))


def _padding(issued: list[tuple[Form, int]], kept_multiply_adds: int) -> list[Padding]:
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
            rows, columns = form.pieces, form.piece_bytes * 8 // form.dst_bits
            useful["results in L0C"] += rows * columns * times
            total["results in L0C"] += -(-rows // 16) * -(-columns // 16) * 256 * times
    # A kernel may round its Mmad up itself, which shows only in what it leaves behind.
    useful["multiply-adds"] = min(useful["multiply-adds"], kept_multiply_adds or useful["multiply-adds"])
    return [Padding(what, useful[what], total[what]) for what in sorted(total) if total[what]]
