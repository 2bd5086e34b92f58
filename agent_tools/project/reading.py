"""Reads one example: which architectures it is for, and what it builds."""

import posixpath
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import cast

from agent_tools.cpp.architectures import ARCHS, Arch
from agent_tools.project.checkout import Checkout
from agent_tools.project.cmake.script import Folder, Script
from agent_tools.project.cmake.syntax import BUILD_FILE
from agent_tools.project.cmake.targets import Target, Usage
from agent_tools.project.layouts import CPP_SUFFIXES, OPERATOR_KERNEL, arch_variables
from agent_tools.project.model import Example, Executable, KernelType, Obstacle, Program
from agent_tools.workspace.tree import folder_of, joined

_ARCH_WORD = re.compile(r"(?:dav-|CATLASS_ARCH=)([a-z]?\d{3,4})")
_REGISTER_CODE = re.compile(rb"\b(?:__simd_vf__|__VEC_SCOPE__|RegTensor)\b")
_OLDER_NAMES = {"c220": "2201", "c310": "3510"}
_ARCH_CHOICE = "CMAKE_ASC_ARCHITECTURES"
# The CPU model defines the first two itself, and uses the machine's C++ library as it is.
_NOT_PASSED_ON = ("CATLASS_ARCH", "__NPU_ARCH__", "_GLIBCXX_USE_CXX11_ABI")
_MACROS_OF_OPTIONS = {
    "--cce-auto-sync=off": "CPU_MODEL_AUTO_SYNC=false",
    "--cce-disable-asc-reserved-ubuf": "__ASC_DISABLE_RESERVED_UBUF__",
    "--cce-disable-vf-stack-reserved-ubuf": "__ASC_DISABLE_VF_STACK_RESERVED__",
}
_TOOLKIT_HEADERS = ("kernel_operator.h", "acl/acl.h")


def read_example(
    checkout: Checkout, path: str, arch: Arch | None = None, given: Mapping[str, str] | None = None
) -> Example:
    """A folder or a source file. `arch` replaces the one that it is meant for, and `given` is what `-D` sets."""
    given = given or {}
    arch = arch or next(iter(_modelled(_archs_in(f"{name}={value}" for name, value in given.items()))), None)
    if checkout.tree.is_file(path):
        return _single_file(checkout, path, arch, given)
    files = tuple(checkout.own_files(path))
    name = posixpath.basename(joined(checkout.tree.root.as_posix(), path))
    if checkout.tree.is_folder(joined(path, OPERATOR_KERNEL)):
        why = f"an operator project: CANN's framework (aclnn) launches {OPERATOR_KERNEL}/, and the CPU model lacks it"
        return Example(name, path, arch or ARCHS[0], ARCHS, files, obstacle=Obstacle("not-modelled", why))
    named = _archs_meant(checkout, path, files, given)
    if not (archs := _modelled(named)) and not arch:
        obstacle = Obstacle("not-modelled", f"the CPU model lacks the architecture dav-{named[0]}")
        return Example(name, path, ARCHS[0], (), files, obstacle=obstacle)
    return _with_targets(checkout, Example(name, path, arch or archs[0], archs, files, given=given))


def _configure(checkout: Checkout, folder: str, arch: Arch, given: Mapping[str, str]) -> tuple[Script, Folder]:
    return checkout.configure(folder, {**checkout.arch_setting(folder, arch), **given, **arch_variables(arch)})


def _with_targets(checkout: Checkout, example: Example) -> Example:
    script, folder = _configure(checkout, example.folder, example.arch, example.given)
    targets = script.targets.by_folder.get(example.folder, [])
    # An option that CMake does not read is for the sources.
    macros = [f"{name}={value}" for name, value in example.given.items() if not _reads(script.folders.values(), name)]
    executables = tuple(
        _executable(checkout, target, script.targets.whole(target) + Usage(defines=macros), example.arch)
        for target in targets
        if target.is_executable
    )
    return replace(
        example,
        # The root's name is whatever the clone was called.
        name=executables[0].name if example.folder == "." and len(executables) == 1 else example.name,
        executables=executables,
        obstacle=_obstacle(folder, targets) or _made_by_the_build(checkout, folder, executables),
        settable=folder.settable,
        options_off=tuple(folder.options_off),
        generators=tuple(folder.generators),
        configured=script.configured,
        unread=tuple(dict.fromkeys(folder.unread)),
    )


def _reads(folders: Iterable[Folder], name: str) -> bool:
    return name.startswith("CMAKE_") or any(name in folder.settable for folder in folders)


def _obstacle(folder: Folder, targets: list[Target]) -> Obstacle | None:
    file = joined(folder.path, BUILD_FILE)
    if folder.refusal:
        return Obstacle("needs-input", f"{file} stops with: {folder.refusal.rstrip('.')}; give options with -D")
    empty = [target.name for target in targets if target.is_executable and not target.own.sources]
    if folder.unread and (empty or not any(target.is_executable for target in targets)):
        return Obstacle("not-modelled", f"{file} uses CMake that we cannot read: {folder.unread[0]}")
    if empty:
        return Obstacle("not-modelled", f"we cannot tell from {file} which sources {empty[0]} has")
    if targets and not any(target.is_executable for target in targets):
        return Obstacle("not-modelled", f"it builds the library {targets[0].name}, and no program that calls it")
    return None


def _made_by_the_build(checkout: Checkout, folder: Folder, executables: Iterable[Executable]) -> Obstacle | None:
    """A source that is missing from the example's own folder is its own fault, which the build reports."""
    for source in (source for one in executables for source in one.program.sources):
        is_elsewhere = source.startswith("/") or "/build/" in f"/{source}" or bool(folder.unread)
        if is_elsewhere and not checkout.tree.is_file(source):
            return Obstacle("not-modelled", f"CMake makes or finds {posixpath.basename(source)} in a way that we lack")
    return None


def _executable(checkout: Checkout, target: Target, usage: Usage, arch: Arch) -> Executable:
    tree = checkout.tree
    # The toolkit's own headers would hide the model's.
    folders = (
        folder
        for folder in usage.include_dirs
        if tree.is_folder(folder) and not any(tree.is_file(joined(folder, name)) for name in _TOOLKIT_HEADERS)
    )
    narrowed = re.search(r"dav-\w+-(cube|vec)\b", " ".join(usage.options))
    program = Program(
        sources=tuple(usage.sources),
        arch=arch,
        kernel_type=cast(KernelType, narrowed[1] if narrowed else target.kernel_type),
        include_dirs=tuple(dict.fromkeys([*folders, *checkout.include_dirs])),
        defines=(
            *(define for define in usage.defines if define.partition("=")[0] not in _NOT_PASSED_ON),
            *(macro for option, macro in _MACROS_OF_OPTIONS.items() if option in usage.options),
        ),
        optimize=True,
    )
    return Executable(target.name, program, tuple(option for option in usage.options if option.startswith("--")))


def _single_file(checkout: Checkout, path: str, arch: Arch | None, given: Mapping[str, str]) -> Example:
    name, folder = posixpath.splitext(posixpath.basename(path))[0], folder_of(path)
    archs = _modelled(_by_tags(checkout, [path], list(ARCHS)))
    usage = Usage([path], defines=[f"{name}={value}" for name, value in given.items() if not _reads((), name)])
    executable = _executable(checkout, Target(name, folder, True, usage), usage, arch or archs[0])
    files = checkout.tree.files(folder, lambda below: below != joined(folder, "scripts"))
    return Example(name, folder, arch or archs[0], archs, tuple(files), (executable,), given=given)


def _archs_meant(checkout: Checkout, path: str, files: Iterable[str], given: Mapping[str, str]) -> list[str]:
    """The usual one first. The CMake file may offer a choice, fix one, or be added only to the build for one."""
    _, default = checkout.configure(path, given)
    if default.settable.get(_ARCH_CHOICE) and (
        offered := _archs_in([default.variables.get(_ARCH_CHOICE, ""), default.settable[_ARCH_CHOICE]])
    ):
        return offered
    listed, fixed = [], []
    for arch in ARCHS:
        script, folder = _configure(checkout, path, arch, given)
        listed += [arch] * (folder.is_listed and (not folder.refusal or bool(default.refusal)))
        for target in script.targets.by_folder.get(path, ()):
            fixed += (_archs_in(target.own.defines) or _archs_in((target.inherited + target.own).options))[-1:]
    if len(set(fixed)) == 1:
        return fixed[:1]
    switch = checkout.arch_switch(path)
    return _by_tags(checkout, files, sorted(listed or ARCHS, key=lambda arch: not switch or arch != switch.default))


def _by_tags(checkout: Checkout, files: Iterable[str], archs: list[str]) -> list[str]:
    if len(archs) == 1:
        return archs
    code = b"".join(checkout.tree.read(path) or b"" for path in files if path.endswith(CPP_SUFFIXES))
    needs_registers = _REGISTER_CODE.search(code) and not re.search(rb"__NPU_ARCH__|__DAV_C|__CCE_AICORE__", code)
    return ["3510"] if b"Ascend950" in code or needs_registers else ["2201"] if b"AtlasA2" in code else archs


def _archs_in(words: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(_OLDER_NAMES.get(name, name) for name in _ARCH_WORD.findall(" ".join(words))))


def _modelled(archs: Iterable[str]) -> tuple[Arch, ...]:
    return tuple(arch for arch in archs if arch in ARCHS)
