"""Which copies the repository's tests call.

Tests choose specializations through aliases, macros and helper templates, so only a compiler can tell. It is given
headers in which every copy is deprecated, and its warnings name the callers.
"""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict

from agent_tools.cpu_model.compiler import find_compiler
from agent_tools.tile.catalog import Catalog
from agent_tools.tile.suite import Suite, require_gtest
from agent_tools.workspace import progress
from agent_tools.workspace.cache import digest, keep, recall
from agent_tools.workspace.changes import Edit, splice
from agent_tools.workspace.parallel import thread_pool

_WARNING = re.compile(r"^(.+?):\d+:\d+: warning: .* is deprecated: copy (\S+)", re.MULTILINE)
_ERROR = re.compile(r"^.*error: .*$", re.MULTILINE)


def callers(catalog: Catalog, suite: Suite) -> tuple[dict[str, list[str]], list[str]]:
    """The test files that call each component, by its name; and a line for each test file that does not compile."""
    headers = {component.path for component in catalog.components}
    # No body of a copy decides who calls it, so editing one keeps these results.
    outline = digest(find_compiler().identity, *(f"{c.name} {c.declaration.label}" for c in catalog.components))
    keys = {}
    for source in suite.entries:
        files = suite.files_of(source, {})
        contents = digest(*(part for path in sorted(files.keys() - headers) for part in (path, files[path])))
        keys.update({(source, arch): digest("callers", outline, contents, arch) for arch in catalog.archs})
    said = {job: recall("tile", key) for job, key in keys.items()}
    if jobs := [job for job, known in said.items() if known is None]:
        overlay = _deprecated(catalog)

        def ask(job: tuple[str, str]) -> str:
            return suite.diagnose(*job, suite.files_of(job[0], overlay), "-Wdeprecated-declarations").stderr

        with thread_pool() as pool:
            for done, (job, log) in enumerate(zip(jobs, pool.map(ask, jobs), strict=True), 1):
                require_gtest(log)
                said[job] = sorted(set(_WARNING.findall(log))), _ERROR.findall(log)[:1]
                if not said[job][1]:
                    keep("tile", keys[job], said[job])
                progress.report(done, len(jobs), "reading the unit tests")
    found: dict[str, set[str]] = defaultdict(set)
    for calls, _ in said.values():
        for path, name in calls:
            found[name].add(posixpath.normpath(path))
    broken = [f"{job[0]} does not compile for {job[1]}: {errors[0]}" for job, (_, errors) in said.items() if errors]
    return {name: sorted(paths) for name, paths in found.items()}, broken


def _deprecated(catalog: Catalog) -> dict[str, bytes]:
    edits: dict[str, list[Edit]] = defaultdict(list)
    for component in catalog.components:
        attribute = f' [[deprecated("copy {component.name}")]] '.encode()
        ends = [overload.name_span.end for overload in component.overloads]
        edits[component.path] += [Edit(end, end, attribute) for end in ends]
        if not ends and (body := component.declaration.body):
            # It only inherits, so a call names its base. Making one of it still needs its destructor.
            destructor = b"public:%s~%s() {}" % (attribute, component.symbol.name.encode())
            edits[component.path].append(Edit(body.end - 1, body.end - 1, destructor))
    return {path: splice(catalog.read(path).data, found) for path, found in edits.items()}
