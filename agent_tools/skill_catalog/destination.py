"""A project or a user's home, and the edits that put our files and entries there or take them out."""

import contextlib
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Protocol

import platformdirs

from agent_tools.skill_catalog.receipt import Receipt, Touchup, digest, digest_of_value
from agent_tools.skill_catalog.skill import files_of
from agent_tools.workspace.changes import Changes
from agent_tools.workspace.errors import UserError

PROJECT_RECEIPT = ".cann-skills-installed.json"
Action = Literal["added", "updated", "unchanged", "removed", "kept"]
Files = dict[str, bytes]


class Entry(Protocol):
    """Our part of a file that is otherwise the user's."""

    def read(self, data: bytes) -> Any: ...

    def write(self, data: bytes, value: Any) -> bytes: ...

    def remove(self, data: bytes) -> bytes: ...


@dataclass
class Step:
    action: Action
    path: str
    detail: str = ""


def read_files(folder: Path) -> Files:
    return {name: (folder / name).read_bytes() for name in files_of(folder)}


def digest_of_files(files: Files) -> str:
    return digest_of_value({name: digest(data) for name, data in files.items()})


class Destination:
    """Paths are relative to `root`: the project's, or the file system's, since a user's settings may lie anywhere."""

    def __init__(self, project: Path | None) -> None:
        self.project = project
        self.root = project.resolve() if project else Path(Path.home().resolve().anchor)
        self.changes = Changes(self.root)
        self.steps: list[Step] = []
        state = project / PROJECT_RECEIPT if project else platformdirs.user_state_path("cann-skills") / "installed.json"
        self._receipt_path = self.path_of(state)
        self._old_receipt = self._read(self._receipt_path)
        self.receipt = Receipt.parse(self._old_receipt, self.shown(self._receipt_path))

    def path_of(self, location: Path) -> str:
        """Links are followed, so that two clients whose folders are one folder share their skills."""
        real = Path(os.path.realpath(location))
        if not real.is_relative_to(self.root):
            raise UserError(f"{location} is a link that leaves {self.root}; nothing was written")
        return real.relative_to(self.root).as_posix()

    def shown(self, path: str) -> str:
        return path if self.project else str(self.root / path)

    def put_skill(self, path: str, files: Files, detail: str) -> None:
        present = read_files(self.root / path)
        wanted = digest_of_files(files)
        if digest_of_files(present) == wanted:
            self._note("unchanged", path, detail)
        elif present and digest_of_files(present) != self.receipt.skills.get(path):
            self._note("kept", path, "it was edited; delete the folder to get ours")
            return
        else:
            for name in present | files:
                self.changes.put(f"{path}/{name}", self._read(f"{path}/{name}"), files.get(name))
            self._note("updated" if present else "added", path, detail)
        self.receipt.skills[path] = wanted

    def leave(self, path: str, *, same: bool) -> None:
        """Notes a skill's folder that something else made, such as `npx skills add`."""
        if same:
            self._note("unchanged", path, "a copy that another installer made")
        else:
            self._note("kept", path, "we did not write it; delete the folder to get ours")

    def drop_skill(self, path: str) -> None:
        written = self.receipt.skills.pop(path)
        present = read_files(self.root / path)
        if (self.root / path).is_symlink() or (present and digest_of_files(present) != written):
            self._note("kept", path, "it was edited; delete it yourself")
        elif present:
            for name, data in present.items():
                self.changes.put(f"{path}/{name}", data, None)
            self._note("removed", path)

    def put_entry(self, path: str, entry: Entry, value: Any, detail: str, new_file: bytes = b"") -> None:
        old = self._read(path)
        present = entry.read(old or b"")
        if present == value:
            self._note("unchanged", path, detail)
        elif present is not None and digest_of_value(present) != self.receipt.entries.get(path):
            self._note("kept", path, "its cann-skills entry was written or edited by hand; delete that to get ours")
        else:
            new = entry.write(new_file if old is None else old, value)
            self.changes.put(path, old, new)
            self.receipt.entries[path] = digest_of_value(value)
            if present is None:
                self.receipt.touchups.pop(path, None)
                if (removed := entry.remove(new)) != old:
                    self.receipt.touchups[path] = Touchup.between(removed, old)
            self._note("added" if present is None else "updated", path, detail)

    def drop_entry(self, path: str, entry: Entry, detail: str) -> None:
        written, touchup = self.receipt.entries.pop(path, None), self.receipt.touchups.pop(path, None)
        old = self._read(path) if written else None
        if old is None or (present := entry.read(old)) is None:
            return
        if digest_of_value(present) != written:
            self._note("kept", path, "its cann-skills entry was edited; delete that yourself")
            return
        removed = entry.remove(old)
        self.changes.put(path, old, touchup.applied_to(removed) if touchup else removed)
        self._note("removed", path, detail)

    def finish(self, *, dry_run: bool) -> str:
        """Writes it all, or returns the diff of what would be written."""
        written = [path for path, (_, new) in self.changes.files.items() if new is not None]
        needed = {parent.as_posix() for path in [*written, self._receipt_path] for parent in Path(path).parents}
        made = {*self.receipt.folders, *(folder for folder in needed if not (self.root / folder).exists())}
        owned = [*self.receipt.skills, *self.receipt.entries, self._receipt_path] if self.receipt.clients else []
        self.receipt.folders = sorted(f for f in made if any(_holds(f, path) or _holds(path, f) for path in owned))
        self.changes.put(self._receipt_path, self._old_receipt, self.receipt.dump())
        if dry_run:
            return self.changes.diff()
        self.changes.write()
        for path in written:
            if not self.project and path in self.receipt.entries and self.changes.files[path][0] is None:
                # The client will go on to keep keys in it.
                (self.root / path).chmod(0o600)
        for folder in sorted(made, reverse=True):
            # This fails for a folder that holds anything, and that one stays.
            with contextlib.suppress(OSError, UserError):
                (self.root / self.path_of(self.root / folder)).rmdir()
        return ""

    def _read(self, path: str) -> bytes | None:
        try:
            return (self.root / path).read_bytes()
        except FileNotFoundError:
            return None

    def _note(self, action: Action, path: str, detail: str = "") -> None:
        self.steps.append(Step(action, self.shown(path), detail))


def _holds(folder: str, path: str) -> bool:
    return f"{path}/".startswith(f"{folder}/")
