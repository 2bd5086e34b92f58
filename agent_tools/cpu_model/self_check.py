"""Runs an example by its own steps, and believes its comparison only if that can also fail."""

import re
import shutil
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from pathlib import Path

from agent_tools.cpu_model.own_scripts import absent_module, started_scripts
from agent_tools.cpu_model.process import Limits, Outcome, execute
from agent_tools.cpu_model.scripts import SEEDED
from agent_tools.cpu_model.stage import Watch, environment_for, missing_dependency
from agent_tools.cpu_model.steps import Command, Steps
from agent_tools.cpu_model.verdict import Judgement, last_words, records, trouble, with_cause, without_data
from agent_tools.cpu_model.wrong_numbers import Results
from agent_tools.project.model import Example
from agent_tools.workspace.cache import digest, made, scratch_folder
from agent_tools.workspace.tree import Tree

# A count of 0, before or after the word, turns it into its opposite.
_WRONG = re.compile(
    r"^.*(?:\btest fail\w*\b|\bcompar\w*\b.*(?<!\b0 )\b(?:fail\w*|false)\b|\[failed\]|\bverif\w* fail\w*\b"
    r"|(?:allclose|\bmatch\w*|\bequal|\bcorrect)\W*(?-i:False)\b"
    r"|result error|(?<!\b0 )(?-i:\bFAIL(?:ED)?\b)|: fail(?:ed)?\b"
    r"|不达标|[不未]通过|不一致|(?:比对|对比|比较|验证|校验|测试)失败)"
    r"(?![数个]?[^\w\n]*0\b).*$",
    re.IGNORECASE | re.MULTILINE,
)
_RIGHT = re.compile(
    r"^(?!.*\b(?:read|load|writ|sav)).*\b(?:pass(?:ed)?|success(?:ful)?)\b", re.IGNORECASE | re.MULTILINE
)
# These may also be about something else than the result, so they count only where nothing says that it is right.
_DOUBTFUL = re.compile(
    r"^.*(?:(?<!\b0 )\b(?:fail(?:ed|ure)?|mismatch|wrong|incorrect)\b(?!\W*0\b)|\[error\]).*$",
    re.IGNORECASE | re.MULTILINE,
)
_NAN = re.compile(r"^cpu-model\tfail\t.*\twrote NaN .*\n(?:cpu-model-.*\n)*", re.MULTILINE)
_PYTHON_ERROR = re.compile(r"^(?:\w+Error\b.*|.*can't open file.*)$", re.MULTILINE)
_SEES_NAN = re.compile(r"isclose|allclose|array_equal|isnan")
_SECONDS_WORTH_REPEATING = 10


@dataclass
class SelfCheck:
    tree: Tree
    example: Example
    steps: Steps
    program: Path
    limits: Limits
    cores: int | None
    order: int = 0
    watch: Watch = field(default_factory=Watch)
    keeps_data: bool = False
    kept: Path | None = None  # the folder in which a debugger can run the program

    def run(self) -> tuple[Judgement, Outcome]:
        """The verdict, and the outcome of the program or of the script that stopped the run."""
        with scratch_folder() as self.root:
            self._lay_out()
            for command in self.steps.before:
                data = self._script(command)
                if trouble(data):
                    return missing_dependency(data, command[0]) or without_data(data, command[0]), data
            if self.keeps_data:
                self._keep_data()
            results = Results(self.root)
            outcome = self._program(self.watch.settings or results.settings)
            judgement = self._judge(outcome)
            if judgement.verdict == "pass":
                return judgement, replace(outcome, doubts=results.doubts(outcome, self.folder))
            is_wrong = judgement.detail.startswith("wrong numbers") or judgement.verdict == "untried"
            return judgement, results.mapped(outcome, self.folder) if is_wrong else outcome

    def _keep_data(self) -> None:
        copy = made("debugging", digest(str(self.program)), partial(shutil.copytree, self.root, dirs_exist_ok=True))
        self.kept = copy / self.folder.relative_to(self.root)

    def _judge(self, outcome: Outcome) -> Judgement:
        if self.started and (stopped := _script_that_stopped(outcome)):
            return stopped
        # Whether a NaN matters is for the comparison to say: it may lie in padding, or be the right answer.
        problem = trouble(replace(outcome, model_log=_NAN.sub("", outcome.model_log)))
        if problem and not (problem.detail.startswith("exited") and _WRONG.search(outcome.stdout + outcome.stderr)):
            return problem
        if not records(outcome, "ran"):
            return Judgement("fail", f"launched no kernel{last_words(outcome)}")
        if self.watch.settings:
            return Judgement("untried", "ran under an observer")
        checks = self._verify(outcome)
        if stopped := next(filter(None, map(_could_not_compare, self.steps.after, checks[1:])), None):
            return stopped
        if complaint := _complaint(checks):
            if not records(outcome, "gap") or _complaint(checks := self._again(CPU_MODEL_TRY="zeros-in-results")):
                return self._blamed(complaint, outcome)
            # The kernel wrote all that it should. The comparison also looks at the rest, and the warning says so.
        elif self._accepts_nans(outcome):
            return Judgement("fail", "; ".join(["wrong numbers (its comparison accepts NaN)", *self._causes(outcome)]))
        return self._believed(checks)

    def _blamed(self, complaint: str, outcome: Outcome) -> Judgement:
        scripts = [self.root / command[0] for command in self.steps.before]
        scripts += [self.folder / Path(path).name for path in self.started]
        for script in scripts:
            if module := absent_module(script.read_text("utf-8", "replace")):
                why = f"{script.name} made its data without the Python module {module}; install it ({complaint})"
                return Judgement("blocked", why)
        if self.steps.log and records(outcome, "printed"):
            return Judgement("not-modelled", "its comparison reads what kernels print, in the device's own format")
        return Judgement("fail", "; ".join([f"wrong numbers ({complaint})", *self._causes(outcome)]))

    def _believed(self, checks: list[Outcome]) -> Judgement:
        without = self._again(CPU_MODEL_SKIP_KERNELS="1")
        if _complaint(without) or _approvals(without) < _approvals(checks):
            return Judgement("pass", "on the CPU model")
        who = self.steps.after[-1][0] if self.steps.after else "the program"
        if checks[-1].stdout != without[-1].stdout and not _approvals(checks):
            why = f'{who} does not say if the numbers are right; print "test pass!" or "test failed!"'
            return Judgement("untried", f"ran on the CPU model, but {why}")
        return Judgement("untried", f"ran on the CPU model, but {who} says the same when no kernel runs")

    def _causes(self, outcome: Outcome) -> list[str]:
        seen = [with_cause(record, outcome) for record in records(outcome, "fail", "gap")][:1]
        if outcome.seconds < _SECONDS_WORTH_REPEATING:
            checks = self._again(CPU_MODEL_TRY="zeros-in-gm")
            if not _complaint(checks) and not trouble(checks[0]):
                return ["they are right only if new GM holds zeros, which aclrtMalloc does not promise", *seen]
        return seen

    def _accepts_nans(self, outcome: Outcome) -> bool:
        scripts = "".join((self.root / command[0]).read_text("utf-8", "replace") for command in self.steps.after)
        if not _NAN.search(outcome.model_log) or _SEES_NAN.search(scripts):
            return False
        return bool(_complaint(self._again(CPU_MODEL_TRY="no-nan")))

    def _again(self, **settings: str) -> list[Outcome]:
        return self._verify(self._program(settings))

    def _verify(self, outcome: Outcome) -> list[Outcome]:
        return [outcome, *map(self._script, self.steps.after)]

    def _lay_out(self) -> None:
        for path in self.example.files:
            name = Path(path).relative_to(self.example.folder)
            # Old data must not stand in for what a script or the program fails to make.
            if not (self.steps.before and name.suffix == ".bin"):
                (self.root / name).parent.mkdir(parents=True, exist_ok=True)
                (self.root / name).write_bytes(self.tree.read(path) or b"")
        self.folder = self.root / "build" if self.steps.in_build_folder else self.root
        self.folder.mkdir(exist_ok=True)
        for folder in self.steps.folders:
            with suppress(FileExistsError):
                (self.folder / folder).mkdir()
        self.started, self.copy = started_scripts(self.tree, self.example), self.program
        if self.started or self.steps.beside_its_data:
            self.copy = shutil.copytree(self.program.parent, self.folder, dirs_exist_ok=True) / self.program.name
            (self.folder / "scripts").mkdir(exist_ok=True)
        for path, home in product(self.started, (self.folder, self.folder / "scripts")):
            (home / Path(path).name).write_bytes(self.tree.read(path) or b"")

    def _script(self, command: Command) -> Outcome:
        words = [
            sys.executable,
            "-B",
            "-c",
            self.watch.before_script + SEEDED,
            str(self.root / command[0]),
            *command[1:],
        ]
        return execute(words, self.folder, self.limits, environment_for(self.cores, self.order))

    def _program(self, settings: Mapping[str, str]) -> Outcome:
        environment = {**environment_for(self.cores, self.order), **settings}
        outcome = execute([self.copy, *self.steps.arguments], self.folder, self.limits, environment)
        if self.steps.log:
            (self.folder / self.steps.log).write_text(outcome.stdout + outcome.stderr, encoding="utf-8")
        # The log names the program for its debug information, which is read when the copy has gone.
        log = outcome.model_log
        for file in self.program.parent.iterdir() if self.copy != self.program else ():
            log = log.replace(f"\t{self.folder / file.name}\t", f"\t{file}\t")
        return replace(outcome, model_log=log)


def _could_not_compare(command: Command, check: Outcome) -> Judgement | None:
    if (limit := trouble(check)) and limit.verdict == "blocked":
        return Judgement("blocked", f"{command[0]} {limit.detail}")
    return missing_dependency(check, command[0])


def _script_that_stopped(outcome: Outcome) -> Judgement | None:
    """One that the program started, before any kernel or for want of a module."""
    who = "a script that the program starts"
    if not records(outcome, "ran") and (error := _PYTHON_ERROR.search(outcome.stderr)):
        return missing_dependency(outcome, who) or Judgement("blocked", f"{who} made no data ({error[0][:200]})")
    return missing_dependency(outcome, who)


def _complaint(checks: list[Outcome]) -> str | None:
    texts = [f"{check.stdout}\n{check.stderr}" for check in checks]
    doubted = [] if any(map(_RIGHT.search, texts)) else map(_DOUBTFUL.search, texts)
    if said := next(filter(None, [*map(_WRONG.search, texts), *doubted]), None):
        return said[0].strip()[:200]
    failed = next((check for check in checks if check.status or check.timed_out), None)
    return (last_words(failed).strip(" ()") or f"exit status {failed.status}") if failed else None


def _approvals(checks: list[Outcome]) -> int:
    return sum(len(_RIGHT.findall(f"{check.stdout}\n{check.stderr}")) for check in checks)
