"""A git checkout: its working tree, and git's view of it."""

import io
import os
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from agent_tools.workspace.errors import UserError

if TYPE_CHECKING:
    from git.cmd import Git

# One pattern of ours for paths, or several.
Patterns = str | tuple[str, ...]

# Git's defaults for the settings that change what it prints, so that it prints the same for every user.
_SETTINGS = (
    "color.diff=never",
    "color.grep=never",
    "color.ui=never",
    "column.ui=never",
    "core.quotePath=false",
    "core.safecrlf=false",
    "diff.autoRefreshIndex=true",
    f"diff.orderFile={os.devnull}",
    "diff.renameLimit=1000",
    "diff.renames=true",
    "grep.patternType=basic",
    "i18n.commitEncoding=UTF-8",
    "i18n.logOutputEncoding=UTF-8",
    "log.follow=false",
    "log.showRoot=true",
    "log.showSignature=false",
    "submodule.recurse=false",
)


class Repo:
    """Paths are strings relative to `root`, with forward slashes."""

    def __init__(self, root: Path) -> None:
        self.root = root

    @classmethod
    def around(cls, folder: str | Path) -> Self:
        start = Path(folder).resolve()
        if not start.is_dir():
            raise UserError(f"{folder} is not a folder; give --repo a folder in a git checkout")
        for root in (start, *start.parents):
            if (root / ".git").exists():
                return cls(root)
        raise UserError(f"{start} is not in a git repository; change to a checkout or pass --repo DIR")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if "_objects" in self.__dict__:
            self._objects.clear_cache()

    def git(
        self,
        *arguments: str,
        stdin: bytes = b"",
        may_fail: bool = False,
        only: Patterns = "",
        index: Path | None = None,
    ) -> str:
        """Runs one git command, on another `index` if one is given.

        Path arguments are never patterns; put them after `--`. A pattern of our own goes in `only`.
        """
        return self._run(arguments, stdin, may_fail, only, index).decode(errors="surrogateescape")

    def _run(
        self,
        arguments: Sequence[str],
        stdin: bytes,
        may_fail: bool = False,
        only: Patterns = "",
        index: Path | None = None,
    ) -> bytes:
        import subprocess

        command = ["git", "--no-optional-locks", *(word for setting in _SETTINGS for word in ("-c", setting))]
        patterns = [only] if isinstance(only, str) else only
        command += [*arguments, "--", *patterns] if only else ["--literal-pathspecs", *arguments]
        environment = {name: value for name, value in os.environ.items() if not name.endswith("_PATHSPECS")}
        environment |= {"GIT_INDEX_FILE": str(index)} if index else {}
        try:
            done = subprocess.run(command, cwd=self.root, input=stdin, capture_output=True, env=environment)
        except FileNotFoundError as error:
            raise UserError("git is not on the PATH; install it") from error
        if done.returncode and not may_fail:
            cause = " ".join((done.stderr or done.stdout).decode(errors="replace").split())
            raise UserError(f"git {arguments[0]} failed: {cause[:400]}")
        return done.stdout

    def files(self, *folders: str, only: Patterns = "", sparse: bool = False) -> list[str]:
        """The files in the working tree that git tracks or does not ignore, sorted: in `folders`, or like `only`.

        `sparse` adds those that a sparse checkout leaves out.
        """
        options = ("-z", "-t", "--cached", "--others", "--deleted", "--exclude-standard")
        listing = self.git("ls-files", *options, *(("--", *folders) if folders else ()), only=only)
        entries = listing.split("\0")[:-1]
        # R is deleted from the working tree, S is left out of a sparse checkout.
        absent = {entry[2:] for entry in entries if entry[0] == "R" or (entry[0] == "S" and not sparse)}
        return sorted({entry[2:] for entry in entries} - absent)

    def changed_since(self, commit: str, *, only: Patterns = "", among: Iterable[str] | None = None) -> list[str]:
        """Files that differ between a commit and the working tree, deleted and untracked ones included.

        A caller that has listed the files passes them as `among`, which spares a second walk of the tree.
        """

        def listed(*arguments: str) -> set[str]:
            return set(self.git(*arguments, only=only or "*").split("\0")[:-1])

        tracked = listed("diff", "-z", "--name-only", "--no-renames", commit)
        if among is None:
            return sorted(tracked | listed("ls-files", "-z", "--others", "--exclude-standard"))
        return sorted(tracked | (set(among) - listed("ls-files", "-z")))

    def read(self, path: str) -> bytes | None:
        """A working file's bytes. None if it is absent, or a link that leaves the repository."""
        location = os.path.join(self.root, path)
        if os.path.islink(location) and not Path(os.path.realpath(location)).is_relative_to(self.root):
            return None
        try:
            with open(location, "rb", buffering=0) as file:
                return file.read()
        except (FileNotFoundError, IsADirectoryError, NotADirectoryError):
            return None

    def exists(self, path: str) -> bool:
        return os.path.exists(os.path.join(self.root, path))

    def relative(self, typed: str) -> str:
        """A path as the user typed it: from the current folder if that is in the repository, else from the root."""
        here = Path.cwd().resolve()
        base = here if here.is_relative_to(self.root) and (here / typed).exists() else self.root
        location = (base / typed).resolve()
        if not location.is_relative_to(self.root):
            raise UserError(f"{typed} is outside the repository {self.root}")
        return location.relative_to(self.root).as_posix()

    def select(self, typed: Iterable[str], among: Iterable[str], noun: str) -> set[str]:
        """Those of `among` that the typed files and folders cover. One that covers nothing is a mistake."""
        candidates, chosen = list(among), set[str]()
        for name in typed:
            path = self.relative(name)
            covered = {found for found in candidates if path in (".", found) or found.startswith(path + "/")}
            if not covered and not (self.root / path).exists():
                raise UserError(f"{name}: no such file or folder in {self.root}")
            if not covered:
                raise UserError(f"{name} holds no {noun}")
            chosen |= covered
        return chosen

    def commit_of(self, ref: str) -> str:
        """The commit that a user's ref names. Only this result, never the ref, may go into other git arguments."""
        commit = self._find_commit(ref)
        if commit is None:
            remedy = "run `git fetch --unshallow`" if self.is_shallow else "check the name, or fetch it"
            raise UserError(f"'{ref}' names no commit in this repository; {remedy}")
        return commit

    @cached_property
    def head(self) -> str | None:
        """None before the first commit."""
        return self._find_commit("HEAD")

    @cached_property
    def git_folder(self) -> Path:
        """Git's own folder for this working tree."""
        usual = self.root / ".git"
        return usual if usual.is_dir() else Path(self.git("rev-parse", "--absolute-git-dir").removesuffix("\n"))

    @cached_property
    def index_file(self) -> Path:
        return self.root / self.git("rev-parse", "--git-path", "index").removesuffix("\n")

    @cached_property
    def is_shallow(self) -> bool:
        return self.git("rev-parse", "--is-shallow-repository").strip() == "true"

    def blob(self, name: str) -> bytes | None:
        """The bytes of an object id or of `COMMIT:PATH`, through one long-lived reader. None if there is none."""
        try:
            _, _, _, data = self._objects.get_object_data(name)
        except ValueError:
            return None
        return data

    def blobs(self, object_ids: Iterable[str]) -> dict[str, bytes]:
        """Many objects in one request, which spares a round trip for each."""
        request = "".join(f"{object_id}\n" for object_id in object_ids).encode()
        reply = io.BytesIO(self._run(["cat-file", "--batch", "--buffer"], request) if request else b"")
        found = {}
        for header in reply:
            object_id, *described = header.decode().split()
            if described == ["missing"]:
                raise UserError(f"git lacks the object {object_id}; run `git fetch --refetch`")
            found[object_id] = reply.read(int(described[1]) + 1)[:-1]
        return found

    def object_ids(self, names: list[str]) -> list[str]:
        """For each `COMMIT:PATH` its id, or an empty string."""
        request = os.fsencode("".join(f"{name}\n" for name in names))
        lines = self.git("cat-file", "--batch-check=%(objectname)", stdin=request).split("\n")[:-1] if names else []
        return [line if line.isalnum() else "" for line in lines]

    def object_id(self, name: str) -> str | None:
        try:
            found: str | bytes = self._objects.get_object_header(name)[0]
        except ValueError:
            return None
        return os.fsdecode(found)

    @cached_property
    def _objects(self) -> "Git":
        from git.cmd import Git

        return Git(self.root)

    def _find_commit(self, ref: str) -> str | None:
        found = self.git("rev-parse", "--quiet", "--verify", "--end-of-options", f"{ref}^{{commit}}", may_fail=True)
        return found.strip() if found.strip().isalnum() else None
