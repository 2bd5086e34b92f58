"""The commands that declare what is built, and from what."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

from agent_tools.project.cmake.conditions import generated
from agent_tools.project.cmake.properties import SETTERS, Setting, settings
from agent_tools.project.layouts import SOURCE_SUFFIXES

KERNEL_TYPES = ("cube", "vec", "mix")

_DEVICE_OPTIONS = ("-xcce", "-xasc", "--npu-arch", "--cce-aicore-arch")
_KEYWORDS = {"PRIVATE", "PUBLIC", "INTERFACE", "SYSTEM", "BEFORE", "AFTER"}
# What each command adds to: in the folder, or in the target that its first word names.
_OF_FOLDER = {
    "include_directories": "include_dirs",
    "add_compile_definitions": "defines",
    "add_definitions": "options",
    "add_compile_options": "options",
    "link_libraries": "links",
}
_OF_TARGET = {
    "target_sources": "sources",
    "target_link_libraries": "links",
    **dict.fromkeys(("target_include_directories", "ascendc_include_directories"), "include_dirs"),
    **dict.fromkeys(("target_compile_definitions", "ascendc_compile_definitions"), "defines"),
    **dict.fromkeys(("target_compile_options", "ascendc_compile_options"), "options"),
}

Locate = Callable[[str], str]


@dataclass
class Usage:
    """What a folder or a target gives the compiler. Paths are in the tree."""

    sources: list[str] = field(default_factory=list)
    include_dirs: list[str] = field(default_factory=list)
    defines: list[str] = field(default_factory=list)
    options: list[str] = field(default_factory=list)
    links: list[str] = field(default_factory=list)

    def add(self, kind: str, words: list[str], locate: Locate) -> None:
        words = [word for word in generated(words) if word not in _KEYWORDS]
        if kind == "options":
            options = " ".join(words).replace("SHELL:", "").replace("-D ", "-D").replace("-I ", "-I").split()
            self.defines += [option[2:] for option in options if option.startswith("-D")]
            self.include_dirs += [locate(option[2:]) for option in options if option.startswith("-I")]
            self.options += options
        elif kind == "sources":
            self.sources += [locate(word) for word in words if word.endswith(SOURCE_SUFFIXES)]
        else:
            getattr(self, kind).extend(locate(w) if kind == "include_dirs" else w.removeprefix("-D") for w in words)

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(*(list(dict.fromkeys(mine + vars(other)[kind])) for kind, mine in vars(self).items()))


@dataclass
class Target:
    name: str
    folder: str  # whose CMake file declares it
    is_executable: bool
    inherited: Usage  # the folder's, which may still grow
    own: Usage = field(default_factory=Usage)
    kernel_type: str = "mix"


class Targets:
    def __init__(self) -> None:
        self.by_name: dict[str, Target] = {}
        self.by_folder: dict[str, list[Target]] = {}
        self._of_source: dict[str, Usage] = {}
        self._compiled_by_hand: Usage | None = None

    def declare(self, command: str, words: list[str], folder: str, usage: Usage, locate: Locate) -> bool:
        """False for a command that is none of ours."""
        name, *rest = words
        if command in _OF_FOLDER:
            usage.add(_OF_FOLDER[command], words, locate)
        elif command in _OF_TARGET:
            if name in self.by_name:
                self.by_name[name].own.add(_OF_TARGET[command], rest, locate)
        elif command in ("add_executable", "add_library", "ascendc_library"):
            target = self._add(Target(name, folder, command == "add_executable" and "IMPORTED" not in rest, usage))
            target.own.add("links" if "ALIAS" in rest else "sources", rest, locate)
        elif command in SETTERS:
            for setting in settings(command, words):
                self._set(setting, usage, locate)
        elif command == "add_custom_command":
            self._read_compiler_line(words, locate)
        elif command == "add_custom_target":
            if self._compiled_by_hand:
                self._add(Target(name, folder, True, Usage(), self._compiled_by_hand))
            self._compiled_by_hand = None
        else:
            return False
        return True

    def _set(self, setting: Setting, of_folder: Usage, locate: Locate) -> None:
        usages = [of_folder] if setting.scope == "DIRECTORY" else []
        if setting.scope == "TARGET":
            usages = [self.by_name[name].own for name in setting.names if name in self.by_name]
        elif setting.scope == "SOURCE":
            usages = [self._of_source.setdefault(locate(name), Usage()) for name in setting.names]
        for usage in usages:
            if setting.replaces:
                getattr(usage, setting.kind).clear()
            usage.add(setting.kind, setting.values, locate)

    def add_language_flags(self, folder: str, variables: Mapping[str, str], locate: Locate) -> None:
        """These count as they stand at the end of the folder's file. A `.cpp` file may be in either language."""
        build_type = variables.get("CMAKE_BUILD_TYPE", "").upper()
        for target in self.by_folder.get(folder, ()):
            has_cpp = any(not source.endswith(".asc") for source in target.own.sources)
            for language in ["CXX"] * has_cpp + ["ASC"]:
                names = f"CMAKE_{language}_FLAGS", f"CMAKE_{language}_FLAGS_{build_type}"
                target.own.add("options", [variables.get(name, "") for name in names], locate)

    def _add(self, target: Target) -> Target:
        self.by_name[target.name] = target
        self.by_folder.setdefault(target.folder, []).append(target)
        return target

    def _read_compiler_line(self, words: list[str], locate: Locate) -> None:
        """Some projects call the device compiler themselves. The next custom target gives the result its name."""
        if any(word.startswith(_DEVICE_OPTIONS) for word in words):
            self._compiled_by_hand = Usage()
            self._compiled_by_hand.add("options", [word for word in words if word.startswith("-")], locate)
            self._compiled_by_hand.add("sources", words, locate)

    def whole(self, target: Target) -> Usage:
        """A target together with the project's libraries that it links, as one program."""
        usage = sum((found.inherited + found.own for found in self._linked(target, {target.name})), Usage())
        return sum((self._of_source[source] for source in usage.sources if source in self._of_source), usage)

    def _linked(self, target: Target, seen: set[str]) -> Iterator[Target]:
        yield target
        for name in target.inherited.links + target.own.links:
            if name in self.by_name and name not in seen and not self.by_name[name].is_executable:
                seen.add(name)
                yield from self._linked(self.by_name[name], seen)
