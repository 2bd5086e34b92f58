"""Cuts a compiler's output down to the cause and the user's line."""

import re
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import NamedTuple

from agent_tools.workspace.reports import Verdict

_DIAGNOSTIC = re.compile(r"^(.+?):(\d+):\d+: (?:fatal )?(error|note): (.*)$", re.MULTILINE)
_UNDEFINED = re.compile(r"undefined (?:reference to `(.+)'|symbol: (.+))")
_MISSING_MEMBER = re.compile(
    r"no (?:member|type|template) named '(\w+)' in (?:namespace )?'((?:AscendC|platform_ascendc)[\w:]*)"
)
_UNKNOWN_NAME = re.compile(r"(?:undeclared identifier|unknown type name|no template named|call to function) '(\w+)'")
_VENDOR_NAME = re.compile(r"(acl[A-Za-z]|ACL_|rt[A-Z]|__\w+__$)")
_TOOLKIT_FOLDERS = (
    r"acl|aclnn\w*|opdev|tiling|runtime|lib|\w+_api|graph|ge|exe_graph|register|platform|kernel_tiling|op_common|"
    r"toolchain|experiment|profiling|hccl|shmem|torch_npu"
)
_TOOLKIT_FILES = (
    r"kernel_\w+|aclnn_\w+|aclrtlaunch_\w+|tikicpulib|cpu_debug_launch|ascendc_\w+|(?:acl)?shmem\w*|hccl\w*"
)
_MISSING_HEADER = re.compile(rf"'((?:{_TOOLKIT_FOLDERS})/.*|(?:{_TOOLKIT_FILES})\.h)' file not")
_VENDOR_SYMBOL = re.compile(
    r"acl[A-Za-z]|rt[A-Z]|Hccl|(?:\S+ )?(?:AscendC|platform_ascendc|matmul_tiling|ge|optiling)::"
)
_ASSERTION = re.compile(r"static[ _]assert(?:ion)? failed(?: due to requirement '(.*?)')?(?:: | \"|$)(.*?)\"?$")
_LONGEST = 300


class BuildFailure(Exception):
    """`detail` is for people; `log` is all that the compiler said."""

    def __init__(self, verdict: Verdict, detail: str, log: str) -> None:
        super().__init__(verdict, detail, log)
        self.verdict: Verdict = verdict
        self.detail = detail
        self.log = log


class _Message(NamedTuple):
    path: str
    line: str
    kind: str
    text: str

    @property
    def place(self) -> str:
        return f"{self.path.removeprefix('./')}:{self.line}"


def explain(log: str, model_folder: str) -> BuildFailure:
    errors: list[list[_Message]] = []
    for message in map(_Message._make, _DIAGNOSTIC.findall(log)):
        if message.kind == "error":
            errors.append([message])
        elif errors:
            errors[-1].append(message)
    if not errors:
        if undefined := _UNDEFINED.search(log):
            return _unlinked(_short(undefined[1] or undefined[2]), log)
        if repeated := re.search(r"multiple definition of `(.+?)'|duplicate symbol: (.+)", log):
            return BuildFailure("fail", f"does not link: {_short(repeated[1] or repeated[2])} is defined twice", log)
        # It crashed or was killed, which says nothing about the code.
        return BuildFailure("blocked", f"the compiler failed: {_short(log.strip().partition(chr(10))[0])}", log)

    # Later errors may only follow from the first, so the first decides the verdict.
    lacking = dict.fromkeys(name for error in errors if (name := _lacking(error, model_folder)))
    # Our list of the API has its functions only, so an unknown type may well come with one that we lack.
    unknown = _UNKNOWN_NAME.search(errors[0][0].text)
    if _lacking(errors[0], model_folder) or (lacking and unknown and unknown[1][0].isupper()):
        return BuildFailure("not-modelled", f"{_places(errors[0])[0]}: the CPU model lacks {', '.join(lacking)}", log)
    places = _places(errors[0])
    origin = f" (instantiated from {places[-1]})" if places[-1] != places[0] else ""
    return BuildFailure("fail", f"{places[0]}: does not compile: {_cause(errors[0])}{origin}", log)


def _unlinked(symbol: str, log: str) -> BuildFailure:
    if symbol == "main":
        return BuildFailure("needs-input", "it has no main(); add one that launches the kernel and compares", log)
    if _VENDOR_SYMBOL.match(symbol):
        return BuildFailure("not-modelled", f"the CPU model lacks {symbol}", log)
    return BuildFailure("fail", f"does not link: {symbol} is not defined", log)


def _places(error: list[_Message]) -> list[str]:
    """Where the error is and what led to it, innermost first. The user's files have relative paths."""
    steps = [error[0], *(note for note in error[1:] if "requested here" in note.text)]
    return [step.place for step in steps if not step.path.startswith("/")] or [error[0].place]


def _lacking(error: list[_Message], model_folder: str) -> str | None:
    text = error[0].text
    if member := _MISSING_MEMBER.match(text):
        return None if _meant(member[1]) else f"{member[2]}::{member[1]}"
    if header := _MISSING_HEADER.match(text):
        return header[1] + " (communication between several devices)" * bool(re.search("shmem|hccl", header[1]))
    if (name := _UNKNOWN_NAME.search(text)) and (_VENDOR_NAME.match(name[1]) or name[1] in _api_names()):
        return name[1]
    if re.match(r"invalid operands to binary expression \('[^']*LocalTensor<.* and '[^']*LocalTensor<", text):
        return "operators on whole tensors"
    candidates = [note for note in error[1:] if note.text.startswith("candidate")]
    if (call := re.match(r"no matching function for call to '(\w+)'", text)) and candidates:
        ours = all(note.path.startswith(model_folder) for note in candidates)
        if ours and not any("conflicting types" in note.text for note in candidates):
            return f"a form of {call[1]} that takes these arguments"
    return None


@cache
def _api_names() -> list[str]:
    return Path(__file__).with_name("api_names.txt").read_text(encoding="utf-8").partition("\n")[2].split()


def _meant(name: str) -> str | None:
    """The API's function that an unknown name is probably a misspelling of."""
    return None if name in _api_names() else next(iter(get_close_matches(name, _api_names(), cutoff=0.86)), None)


def _cause(error: list[_Message]) -> str:
    if member := _MISSING_MEMBER.match(error[0].text):
        return f"{member[2]} has no {member[1]}; did you mean {_meant(member[1])}?"
    if assertion := _ASSERTION.match(error[0].text):
        values = [note.text for note in error[1:] if note.text.startswith("expression evaluates to")]
        return _short(assertion[2] or f"static assertion failed: {assertion[1]}") + "".join(f" ({v})" for v in values)
    conflicts = [note.text.partition(": ")[2] for note in error[1:] if "conflicting types" in note.text]
    return _short(": ".join([error[0].text, *conflicts[:1]]))


def _short(text: str) -> str:
    """Drops template arguments, innermost first, until the text is of a readable length."""
    while len(text) > _LONGEST and (shorter := re.sub(r"<[^<>]*>", "‹…›", text)) != text:
        text = shorter
    text = text.replace("‹…›", "<...>")
    return text if len(text) <= _LONGEST else text[:_LONGEST] + "..."
