"""`profile`: one row for each executable of an example, and the pictures of the first that has a time."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from agent_tools.cpu_model.runner import Options
from agent_tools.project.model import Example
from agent_tools.timing import pictures
from agent_tools.timing.chips import Chip
from agent_tools.timing.profiling import Profile, Profiled, profile_example
from agent_tools.timing.wording import profile_text
from agent_tools.workspace.cache import scratch_folder
from agent_tools.workspace.changes import Changes
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.reports import Report, results_table
from agent_tools.workspace.tree import Tree


@dataclass
class Profiles(Report):
    results: list[Profile]
    written: list[str] = field(default_factory=list)

    def text(self) -> str:
        parts = ["\n".join([results_table([result]), *profile_text(result)]) for result in self.results]
        return "\n".join(["\n\n".join(parts), *(f"Wrote {path}" for path in self.written)])

    def ok(self) -> bool:
        return all(result.estimated_us is not None for result in self.results)


@dataclass(frozen=True)
class Pictures:
    """The files to write."""

    trace: str | None
    html: str | None

    def __post_init__(self) -> None:
        for option, path in (("trace", self.trace), ("html", self.html)):
            endings = (".json", ".trace", ".pftrace") if option == "trace" else (".html", ".htm")
            if path is not None and (not path.lower().endswith(endings) or Path(path).is_dir()):
                raise UserError(f"--{option} names the file to write, which has to end in {endings[0]}, not '{path}'")

    def write(self, tree: Tree, chip: Chip, made: Profiled) -> list[str]:
        if not (made.recording and made.played):
            return []
        if self.trace:
            _write(self.trace, pictures.trace(made.recording, made.played, chip))
        if self.html:
            _write(self.html, pictures.page(made.profile, made.recording, made.played, chip, tree))
        return [path for path in (self.trace, self.html) if path]


def profile_all(tree: Tree, example: Example, options: Options, chip: Chip, wanted: Pictures) -> Profiles:
    each = [replace(example, executables=(one,)) for one in example.executables]
    report = Profiles([])
    for one in each if len(each) > 1 else [example]:
        spans = pictures.MOST_SPANS if (wanted.trace or wanted.html) and not report.written else 0
        with scratch_folder() as folder:
            made = profile_example(tree, one, options, chip, folder / "recording", spans)
        made.profile.name += f": {one.executables[0].name}" if len(each) > 1 else ""
        report.results.append(made.profile)
        report.written = report.written or wanted.write(tree, chip, made)
    return report


def _write(path: str, text: str) -> None:
    location = Path(path).resolve()
    changes = Changes(location.parent)
    changes.put(location.name, location.read_bytes() if location.exists() else None, text.encode(errors="replace"))
    changes.write()
