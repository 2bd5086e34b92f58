"""The breaks that `optest check` reports: one function for each stretch of the chain."""

import re
from collections.abc import Iterator

from agent_tools.operators.optest.chain import Chain, Function
from agent_tools.operators.optest.files import FOLDER, KERNEL_LIST, OPS, PACKAGE, README, REGISTRY
from agent_tools.operators.optest.python_side import read_test
from agent_tools.project.layouts import EXAMPLES
from agent_tools.workspace.numbering import number_of
from agent_tools.workspace.reports import Finding, Severity
from agent_tools.workspace.text import line_at


def find_breaks(chain: Chain) -> list[Finding]:
    rules = (_declarations, _builds, _registrations, _exports, _tests, _examples, _readme)
    return sorted((found for rule in rules for found in rule(chain)), key=lambda found: (found.path, found.line))


def _finding(rule: str, path: str, line: int, message: str, severity: Severity = "error") -> Finding:
    return Finding(rule, f"{FOLDER}/{path}", line, severity, message)


def _at(function: Function, rule: str, message: str, severity: Severity = "error") -> Finding:
    return _finding(rule, function.path, function.declaration.line, f"{function.name} {message}", severity)


def _declarations(chain: Chain) -> Iterator[Finding]:
    defined = {(function.name, function.signature) for function in chain.definitions}
    by_name = {function.name: function for function in chain.definitions}
    for declared in chain.declarations:
        if (declared.name, declared.signature) in defined:
            continue
        if other := by_name.get(declared.name):
            ours, theirs = (", ".join(function.signature[2:]) for function in (declared, other))
            # A stale overload is dead weight; a definition that matches no declaration cannot be called.
            stale = any((f.name, f.signature) == (other.name, other.signature) for f in chain.declarations)
            message = f"is declared with ({ours}) but defined with ({theirs}) in {other.path}"
            yield _at(declared, "signature-differs", message, "warning" if stale else "error")
        elif "reserved" in declared.declaration.comment.lower():
            yield _at(declared, "not-defined", "is reserved, and no kernel defines it yet", "warning")
        else:
            yield _at(declared, "not-defined", "is declared, and no kernel defines it")
    names = {function.name for function in chain.declarations}
    for folder in chain.folders:
        functions = [function for function in chain.definitions if function.folder == folder]
        if functions and not any(function.name in names for function in functions):
            yield _at(functions[0], "not-declared", "is defined, and no header in include/ declares it")


def _builds(chain: Chain) -> Iterator[Finding]:
    listed = set()
    for row in chain.subdirectories:
        if row.name in listed:
            yield _finding("listed-twice", KERNEL_LIST, row.line, f"{row.name} is added twice")
        elif f"kernels/{row.name}/CMakeLists.txt" not in chain.tree:
            yield _finding("missing-file", KERNEL_LIST, row.line, f"kernels/{row.name} has no CMakeLists.txt")
        listed.add(row.name)
    for folder in chain.folders:
        if folder not in listed:
            cmake = f"kernels/{folder}/CMakeLists.txt"
            yield _finding("not-built", cmake, 1, f"{KERNEL_LIST} has no add_subdirectory({folder})")
        yield from _built_files(chain, folder)


def _built_files(chain: Chain, folder: str) -> Iterator[Finding]:
    cmake, builds = f"kernels/{folder}/CMakeLists.txt", chain.builds(folder)
    files = builds[0].files if builds else []
    for name in files:
        if f"kernels/{folder}/{name}" not in chain.tree:
            yield _finding("missing-file", cmake, builds[0].line, f"{name} is built, and does not exist")
    for path in {function.path for function in chain.definitions if function.folder == folder}:
        data = chain.tree.read(path)
        for asked in re.finditer(rb'getKernel\s*\(\s*"([\w.]+)"', data):
            if asked[1].decode() not in files:
                message = f"the template {asked[1].decode()} is not installed by this folder's add_kernel"
                yield _finding("not-built", path, line_at(data, asked.start()), message)


def _registrations(chain: Chain) -> Iterator[Finding]:
    declared, defined = ({function.name for function in found} for found in (chain.declarations, chain.definitions))
    reached, seen = set(), set()
    wrapped = {operator for wrapper in chain.wrappers for operator in wrapper.operators}
    for found in chain.registrations:
        behind = chain.functions_behind(found)
        reached |= behind
        if found.operator in seen:
            yield _finding("listed-twice", REGISTRY, found.line, f"{found.operator} is registered twice")
        elif "CatlassKernel::" in found.arguments and not behind & defined:
            yield _finding(
                "not-defined", REGISTRY, found.line, f"{found.operator} calls {min(behind)}, which no kernel defines"
            )
        elif found.operator not in wrapped:
            yield _finding("no-wrapper", REGISTRY, found.line, f"nothing in torch_catlass/ops calls {found.operator}")
        seen.add(found.operator)
    for function in chain.definitions:
        if function.name in declared - reached:
            yield _at(function, "not-registered", f"is defined, and no operator in {REGISTRY} calls it")
    for wrapper in chain.wrappers:
        for operator in sorted(wrapper.operators - seen):
            message = f"{wrapper.name} calls torch.ops.catlass.{operator}, which is not registered"
            yield _finding("not-registered", wrapper.path, wrapper.line, message)


def _exports(chain: Chain) -> Iterator[Finding]:
    imported = {found.name for found in chain.exports[OPS].imports}
    for found in chain.exports[OPS].imports:
        module = chain.tree.read(f"torch_catlass/ops/{found.module}.py")
        if found.name != "*" and not re.search(rf"\b{found.name}\b".encode(), module):
            yield _finding("dead-export", OPS, found.line, f"{found.module}.py does not define {found.name}")
    for path, exports in chain.exports.items():
        listed = set()
        rest = re.sub(rb'"\w+"', b"", chain.tree.read(path))
        for item in exports.listed:
            if item.name in listed:
                yield _finding("listed-twice", path, item.line, f"{item.name} is in __all__ twice", "warning")
            elif item.name not in imported and not re.search(rf"\b{item.name}\b".encode(), rest):
                yield _finding("dead-export", path, item.line, f"{item.name} is in __all__, and nothing imports it")
            listed.add(item.name)
        yield from _unexported(chain, path, imported, listed)


def _unexported(chain: Chain, path: str, imported: set[str], listed: set[str]) -> Iterator[Finding]:
    for wrapper in chain.wrappers:
        if wrapper.name.startswith("_"):
            continue
        if wrapper.name not in imported and path == OPS:
            yield _finding("not-exported", wrapper.path, wrapper.line, f"{OPS} does not import {wrapper.name}")
        elif wrapper.name not in listed and chain.exports[path].list_start:
            # The package takes its names from `ops.__all__`; its own list only serves `import *`.
            severity: Severity = "warning" if path == PACKAGE else "error"
            yield _finding(
                "not-exported", wrapper.path, wrapper.line, f"{wrapper.name} is not in __all__ of {path}", severity
            )


def _tests(chain: Chain) -> Iterator[Finding]:
    tested = frozenset().union(*chain.tests.values())
    for wrapper in chain.wrappers:
        if not wrapper.name.startswith("_") and not tested & {wrapper.name, *wrapper.operators}:
            yield _finding("no-test", wrapper.path, wrapper.line, f"no test in tests/ calls {wrapper.name}", "warning")
    for path in chain.tests:
        markers = read_test(chain.tree, path).markers
        number = number_of(path.rpartition("/test_")[2])
        folders = [folder for folder in chain.folders if number_of(folder) == number != -1]
        archs = {arch for folder in folders for build in chain.builds(folder) for arch in build.archs}
        wanted = " or ".join(f"@only_on_{arch}" for arch in sorted(archs)) or "an only_on marker"
        if unmarked := [line for line, marked in markers.items() if not marked and len(archs) < 2]:
            yield _finding("no-arch-marker", path, unmarked[0], f"runs on any NPU; mark it with {wanted}", "warning")
        if wrong := [line for line, marked in markers.items() if archs and marked - archs]:
            yield _finding(
                "wrong-arch-marker", path, wrong[0], f"is marked for an NPU its kernel is not built for; use {wanted}"
            )


def _examples(chain: Chain) -> Iterator[Finding]:
    examples = [name for home, _, name in (folder.rpartition("/") for folder in chain.projects) if home == EXAMPLES]
    for kernel in chain.folders:
        if number_of(kernel) < 0 or any(f"{kernel}_".startswith(f"{example}_") for example in examples):
            continue
        moved = chain.home_of(kernel)
        renamed = [f"{EXAMPLES}/{example}" for example in examples if number_of(example) == number_of(kernel)]
        if moved or not renamed:
            fate = f"moved to {moved}" if moved else "is gone"
            yield _finding(
                "example-moved", f"kernels/{kernel}/CMakeLists.txt", 1, f"{EXAMPLES}/{kernel} {fate}", "warning"
            )


def _readme(chain: Chain) -> Iterator[Finding]:
    built = {number_of(folder): folder for folder in chain.folders}
    rows = {number_of(row.name): row for row in chain.readme_rows}
    for number, row in rows.items():
        if number >= 0 and row.checked != (number in built):
            claim = "done, and has no kernel" if row.checked else f"not done, but kernels/{built[number]} exists"
            yield _finding("readme", README, row.line, f"{row.name} is listed as {claim}", "warning")
    for number, folder in built.items():
        if rows and number >= 0 and number not in rows:
            yield _finding(
                "readme", f"kernels/{folder}/CMakeLists.txt", 1, f"{README} does not list {folder}", "warning"
            )
