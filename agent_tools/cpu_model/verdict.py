"""Reads what the model and the program said."""

import re
import signal
from typing import NamedTuple

from agent_tools.cpu_model.findings import Finding, api_called, distinct, read_finding, stack_of
from agent_tools.cpu_model.process import Outcome
from agent_tools.workspace.reports import Verdict

_SHOWN_CAUSES = 3
NO_DATA = "made no data"
_RECORD = re.compile(r"^cpu-model\t(.*)\t(.*)\t(\d+)\t(.*)\t(.*)\t(.*)\n?((?:cpu-model-.*\n)*)", re.MULTILINE)
_PASSED = re.compile(r"\bcompare (?:success|pass)", re.IGNORECASE)
_FAILED = re.compile(r"^.*\bcompare (?:fail|false).*$", re.IGNORECASE | re.MULTILINE)
_LEADING_DOT = re.compile(r"(?<![\w./])\./")
# The vendor's queues check nothing on a device. A wrong use crashes, or with True loops for ever.
_QUEUE_FAULTS = {
    ("DeQue", False): "the queue is empty, and nothing will fill it: an EnQue is missing",
    ("AllocTensor", True): "every buffer of the queue is in use, and nothing will free one: a FreeTensor is missing",
    ("AllocTensor", False): "the queue has no buffers: an InitBuffer is missing",
    ("Get", False): "the buffer has no memory: an InitBuffer is missing",
    ("EnQue", False): "the tensor is not from AllocTensor or DeQue",
    ("FreeTensor", False): "the tensor is not from AllocTensor or DeQue",
}


class Judgement(NamedTuple):
    verdict: Verdict
    detail: str


class Record(NamedTuple):
    """One line from the model. Its kind is fail, not-modelled, warning, ran (a kernel), result or gap (in one)."""

    kind: str
    path: str
    line: str
    core: str
    instruction: str
    message: str
    details: str  # the lines that follow, if it is about synchronization
    api: str = ""  # that the user called, if the instruction is one of the builtins behind it

    @property
    def name(self) -> str:
        return self.api or self.instruction

    def finding(self) -> Finding:
        return read_finding(self.kind, _LEADING_DOT.sub("", self.message), self.details)

    def text(self) -> str:
        if self.details:
            return self.finding().line_of_text()
        place = f"{self.path}:{self.line}: " if self.path else ""
        message = f"the CPU model lacks {self.message}" if self.kind == "not-modelled" else self.message
        return _LEADING_DOT.sub("", f"{place}{self.name} on {self.core}: {message}")


def records(outcome: Outcome, *kinds: str) -> list[Record]:
    found = (Record(*fields) for fields in _RECORD.findall(outcome.model_log))
    return [_with_line(record) for record in found if record.kind in kinds]


def _with_line(record: Record) -> Record:
    """The vendor's headers pass no line to the model, so it logs the calls."""
    if not record.details.startswith("cpu-model-calls"):
        return record
    fields = ["", "0", *record.details.rstrip("\n").split("\t")[1:]]
    line, api = stack_of(fields)[0], api_called(fields)
    message = _QUEUE_FAULTS.get((api, "loops" in record.message)) if record.instruction == "code" else None
    return record._replace(path=line.path, line=str(line.line), message=message or record.message, details="", api=api)


def findings(outcome: Outcome) -> list[Finding]:
    return distinct(record.finding() for record in records(outcome, "fail", "warning") if record.details)


def warnings(outcome: Outcome, *also: str) -> list[str]:
    """One line for each, and for the records of the kinds in `also`."""
    found = records(outcome, "warning", *also)
    keys = [record.finding().key() if record.details else record.text() for record in found]
    return [found[keys.index(key)].text() for key in dict.fromkeys(keys)]


def with_cause(record: Record, outcome: Outcome) -> str:
    """Memory that nothing has written holds NaN in the model, so a read of it is where a NaN may come from."""
    causes = records(outcome, "cause") if record.message.startswith("wrote NaN") else []
    # The vendor's functions read single values that they then leave unused, such as a reduction's index.
    likely = [one for one in causes if one.instruction != "a scalar read" or one.api in ("", "GetValue")] or causes
    reads = dict.fromkeys(
        f"{one.name} at {_LEADING_DOT.sub('', one.path)}:{one.line} read {one.message}" for one in likely
    )
    shown = " and ".join(list(reads)[:_SHOWN_CAUSES])
    return f"{record.text()}; earlier, {shown} that nothing had written" if reads else record.text()


def printed(outcome: Outcome) -> list[str]:
    """The lines that kernels printed, core after core."""
    texts: dict[str, list[str]] = {}
    for record in records(outcome, "printed"):
        texts.setdefault(record.core, []).append(record.message)
    return [f"[{core}] {line}" for core, parts in texts.items() for line in "".join(parts).splitlines()]


def trouble(outcome: Outcome) -> Judgement | None:
    """What went wrong with any process that used the model: a fault, a limit, a crash or an exit status."""
    faults = records(outcome, "fail", "not-modelled")
    if faults and (faults[0].details or "cpu-model-rule\thang" in outcome.model_log):
        return Judgement("fail", findings(outcome)[0].line_of_text())
    if faults and not faults[0].message.startswith("out of memory"):
        return Judgement("fail" if faults[0].kind == "fail" else "not-modelled", with_cause(faults[0], outcome))
    if outcome.timed_out:
        where = "".join(f" ({record.text()})" for record in records(outcome, "busy")[-1:])
        detail = f"stopped at the time limit of {outcome.seconds:.0f} s, which --timeout raises{where}"
        return Judgement("blocked", detail)
    if faults or (outcome.status and re.search(r"bad_alloc|MemoryError", outcome.stderr)):
        where = f" ({faults[0].text()})" if faults else ""
        return Judgement("blocked", f"stopped at the memory limit, which --memory raises{where}")
    if outcome.status < 0:
        return Judgement(
            "fail", f"crashed outside the kernel: {signal.strsignal(-outcome.status)}{last_words(outcome)}"
        )
    if outcome.status:
        return Judgement("fail", f"exited with status {outcome.status}{last_words(outcome)}")
    return None


def judge(outcome: Outcome) -> Judgement:
    """The verdict on an example, whose own comparison must have run and agreed."""
    if problem := trouble(outcome):
        return problem
    output = f"{outcome.stdout}\n{outcome.stderr}"
    if not records(outcome, "ran"):
        return Judgement("fail", f"launched no kernel{last_words(outcome)}")
    gaps = [record.text() for record in records(outcome, "gap")]
    if gaps and not records(outcome, "result"):
        return Judgement("fail", gaps[0])
    if failed := _FAILED.search(output):
        return Judgement("fail", "; ".join([f"wrong numbers ({failed[0].strip()})", *gaps[:1]]))
    if not _PASSED.search(output):
        return Judgement("untried", f'ran on the CPU model, but printed no "Compare success"{last_words(outcome)}')
    return Judgement("pass", "on the CPU model")


def without_data(outcome: Outcome, script: str) -> Judgement:
    """For a data script that did not do its work, which says nothing about the kernel."""
    if (problem := trouble(outcome)) and problem.verdict == "blocked":
        return Judgement("blocked", f"{script} {problem.detail}")
    return Judgement("blocked", f"{script} {NO_DATA}{last_words(outcome)}")


def is_refusal(outcome: Outcome) -> bool:
    """Whether a program, or its data script, turned its arguments down before any kernel ran."""
    if said := records(outcome, "ran", "fail", "not-modelled"):
        return (said[0].core, said[0].instruction) == ("host", "assert")
    if outcome.timed_out:
        return False
    if outcome.status < 0:
        return outcome.status == -signal.SIGABRT and "Assertion" in outcome.stderr
    # One that went on to compare has skipped the launch without a word.
    return not _FAILED.search(f"{outcome.stdout}\n{outcome.stderr}")


def had_nothing_to_do(outcome: Outcome) -> bool:
    """Whether the kernel wrote no result, and the program's comparison expected none."""
    output = f"{outcome.stdout}\n{outcome.stderr}"
    is_content = not trouble(outcome) and _PASSED.search(output) and not _FAILED.search(output)
    return bool(is_content and records(outcome, "gap") and not records(outcome, "result"))


def last_words(outcome: Outcome) -> str:
    lines = outcome.stderr.strip().splitlines() or outcome.stdout.strip().splitlines()
    return f" ({lines[-1].strip()[:200]})" if lines else ""
