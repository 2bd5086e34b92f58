"""One run of a built example: its scratch folder, its data script and its program."""

import os
import re
import shlex
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from agent_tools.cpu_model.coverage import reach_of
from agent_tools.cpu_model.process import Limits, Outcome, execute
from agent_tools.cpu_model.recipe import Recipe
from agent_tools.cpu_model.scripts import Scripts
from agent_tools.cpu_model.verdict import Judgement, judge, records, trouble, without_data
from agent_tools.cpu_model.wrong_numbers import Results
from agent_tools.project.layouts import EXAMPLES, PROGRAMS
from agent_tools.project.model import Example
from agent_tools.workspace.cache import scratch_folder
from agent_tools.workspace.tree import Tree, is_inside

_SECONDS_FOR_USAGE = 20


@dataclass(frozen=True)
class Watch:
    """For a run under an observer, whose result is not compared."""

    settings: Mapping[str, str] = field(default_factory=dict)  # for the environment
    before_script: str = ""  # Python that runs ahead of each data script


@dataclass
class Stage:
    """Each run gets a throwaway copy of the example's folder, so that none finds the files of the one before."""

    tree: Tree
    example: Example
    recipe: Recipe
    program: Path
    scripts: Scripts
    limits: Limits
    script_arguments: Sequence[str] | None = None
    order: int = 0
    watch: Watch = field(default_factory=Watch)

    def without_arguments(self) -> Outcome:
        with scratch_folder() as root:
            limits = replace(self.limits, seconds=min(self.limits.seconds, _SECONDS_FOR_USAGE))
            return execute([self.program], self._lay_out(root), limits)

    def run(self, arguments: list[str], required: int, cores: int | None) -> tuple[Judgement, Outcome | None]:
        with scratch_folder() as root:
            folder, environment = self._lay_out(root), {**environment_for(cores, self.order), **self.watch.settings}
            if script := self.recipe.script:
                words = self.script_arguments or self.recipe.script_arguments(arguments, required)
                if words is None:
                    like = shlex.quote(shlex.join(self.recipe.script_line.values))
                    return Judgement("needs-input", f"say what {script} should get, such as --data-args {like}"), None
                before = _count_files(root)
                made = self.scripts.run(self._staged(folder, script).resolve(), words, folder, self.limits, environment)
                if ended := self._after_script(made, script, wrote=_count_files(root) > before):
                    return ended, made
            results = Results(root)
            outcome = self._start(arguments, folder, environment | results.settings)
            judgement = judge(outcome)
            if judgement.detail.startswith("wrong numbers"):
                outcome = results.mapped(outcome)
        if judgement.verdict == "pass" and script and reach_of(outcome).has_only_zeros:
            return Judgement("untried", f"its inputs were all zeros; does it find what {script} writes?"), outcome
        if judgement.verdict == "untried":
            judgement = missing_dependency(outcome, "its comparison") or judgement
        return judgement, outcome

    def _start(self, arguments: list[str], folder: Path, environment: dict[str, str]) -> Outcome:
        """Equal inputs hide every wrong address. Where they were meant to be random, the model can make them so."""
        command = [str(self.program), *arguments]
        outcome = execute(command, folder, self.limits, environment)
        if (constant := reach_of(outcome).constant_inputs) and judge(outcome).verdict == "pass":
            varied = execute(command, folder, self.limits, {**environment, "CPU_MODEL_RAND_MAX": "1"})
            if records(varied, "ran") and reach_of(varied).constant_inputs < constant:
                return varied
        return outcome

    def _after_script(self, made: Outcome, script: str, *, wrote: bool) -> Judgement | None:
        """The verdict, if the program is not to be started."""
        if missing := missing_dependency(made, script):
            return missing
        if self.recipe.script_runs_program:
            return judge(made)
        # A program that finds no files may compare zeros with zeros.
        return without_data(made, script) if trouble(made) or not wrote else None

    def _lay_out(self, root: Path) -> Path:
        """Returns the folder to run in, from which each of the usual relative paths leads to the data."""
        example = self.example
        # An example that is kept elsewhere expects to be run from among the others.
        folder, original = root / EXAMPLES / Path(example.name).name, root / example.folder
        folder.mkdir(parents=True)
        # Old data must not stand in for what the script fails to make.
        for path in (path for path in example.files if not self.recipe.script or path.endswith(".py")):
            self._staged(folder, path).parent.mkdir(parents=True, exist_ok=True)
            self._staged(folder, path).write_bytes(self.tree.read(path) or b"")
        if is_inside(example.folder, ".") and not os.path.lexists(original):
            original.parent.mkdir(parents=True, exist_ok=True)
            original.symlink_to(folder)
        for top in {EXAMPLES, example.folder.partition("/")[0]}:
            if not os.path.lexists(folder / top):
                (folder / top).symlink_to(root / top)
        (root / PROGRAMS).mkdir(parents=True, exist_ok=True)
        for name in {folder.name, *(Path(executable.name).name for executable in example.executables)}:
            (root / PROGRAMS / name).symlink_to(self.program)
        return folder

    def _staged(self, folder: Path, path: str) -> Path:
        return folder / os.path.relpath(path, self.example.folder)


def _count_files(root: Path) -> int:
    return sum(len(files) for _, _, files in os.walk(root))


def environment_for(cores: int | None, order: int) -> dict[str, str]:
    return {
        # A program may start `python3` to compare its result.
        "PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ.get("PATH", os.defpath)]),
        # torch would load torch_npu, which needs the toolkit.
        "TORCH_DEVICE_BACKEND_AUTOLOAD": "0",
        "PYTHONDONTWRITEBYTECODE": "1",
        "OMP_WAIT_POLICY": "PASSIVE",
        "CPU_MODEL_CUBE_CORES": str(cores or ""),
        "CPU_MODEL_ORDER": str(order),
    }


def missing_dependency(outcome: Outcome, who: str) -> Judgement | None:
    if module := re.search(r"ModuleNotFoundError: No module named '(\w+)", outcome.stderr):
        return Judgement("blocked", f"{who} needs the Python module {module[1]}; install it")
    if library := re.search(r"ImportError: (\S+): cannot open shared object", outcome.stderr):
        return Judgement("blocked", f"{who} needs {library[1]}, which is not installed")
    return None
