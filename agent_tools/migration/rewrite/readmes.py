"""The new example's READMEs, in Chinese and English."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection
from itertools import pairwise

from agent_tools.checks.checker import Checker, Settings
from agent_tools.checks.fixing import fix_all
from agent_tools.checks.pages import Pages
from agent_tools.checks.store import Store
from agent_tools.glossary.glossary import load_glossary
from agent_tools.markdown.links import inline_destinations, relative_path, resolve
from agent_tools.markdown.twins import english_names, is_named_english
from agent_tools.migration.analysis.assessment import Assessment
from agent_tools.migration.analysis.library import Library
from agent_tools.migration.rewrite.naming import Renaming
from agent_tools.migration.rewrite.policies import respell, with_new_tag
from agent_tools.migration.verify.device import build_options, device_commands
from agent_tools.project.cmake.syntax import BUILD_FILE
from agent_tools.workspace.changes import Edit, splice
from agent_tools.workspace.text import line_at, newline_of
from agent_tools.workspace.tree import joined

_NOTES = {
    "README.md": "本样例由{original}迁移而来，运行于Ascend 950，编译时需添加`{option}`。",
    "README_en.md": "This example is {original} migrated to Ascend 950. Build it with `{option}`.",
}
README_NAMES = tuple(_NOTES)
_SHORT_PAGE = "# {name}\n\n{note}\n\n```bash\n{commands}\n```\n"
_TITLE = re.compile(rb"\A(?:\xef\xbb\xbf)?\s*# +([^\r\n]*)")


def readmes(assessment: Assessment, renaming: Renaming, sources: dict[str, bytes]) -> dict[str, bytes]:
    """Design notes stay with the A2 example, and links lead there."""
    library, example = assessment.library, assessment.example
    copied = library.files_of(example)
    pages = {name: library.read(path) * (path in copied) for name in _NOTES for path in [joined(example.folder, name)]}
    options = build_options(library, example)
    adapted = {
        name: _with_options(_adapted(assessment, renaming, name, data), renaming, options)
        for name, data in pages.items()
        if data
    }
    files = {}
    for name, template in _NOTES.items():
        original = joined(example.folder, name if pages[name] else "." if example.folder != "." else BUILD_FILE)
        link = f"[{example.name}]({relative_path(f'{renaming.folder}/{name}', original)})"
        note = template.format(original=link, option=options)
        if name in adapted:
            data = _with_note(adapted[name], note)
        else:
            overlay = sources | {f"{renaming.folder}/{other}": text for other, text in adapted.items()}
            commands = "\n".join(device_commands(library, overlay, renaming.folder))
            data = _SHORT_PAGE.format(name=renaming.name, note=note, commands=commands).encode()
        files[f"{renaming.folder}/{name}"] = data
    return files


def mended(library: Library, files: dict[str, bytes]) -> tuple[dict[str, bytes], list[str]]:
    """The new pages with the certain fixes of `docs check`, as their originals may have faults; and what is left."""
    repo = library.repo
    pages = {path: data for path, data in files.items() if path.endswith(".md")}
    tree = Pages(Store(repo, load_glossary(repo)), [*library.files, *files], pages)
    checker, problems, _ = fix_all(Checker(tree, Settings.of(repo)), lambda checker: checker.problems(list(pages)))
    fixed = {page: checker.tree.read(page) for page in pages}
    left = [
        f"{page}:{line_at(fixed[page], problem.start)}: {problem.message} [{problem.rule}]"
        for page, found in problems.items()
        for problem in found
    ]
    return fixed, left


def _adapted(assessment: Assessment, renaming: Renaming, page: str, data: bytes) -> bytes:
    library, folder = assessment.library, assessment.example.folder
    notes = {path for path in library.files_of(assessment.example) if path.endswith(".md")}
    notes -= {joined(folder, name) for name in _NOTES}
    for name in {posixpath.basename(path) for path in notes}:
        data = re.sub(rb"(?m)^[^\w\n]*(?:%s) %s[^\n]*\n" % ("──".encode(), re.escape(name.encode())), b"", data)
    page = joined(folder, page)
    spans = sorted(inline_destinations(data, page))
    with_brackets = ((start - 1, end + 1) if data[start - 1] == ord("<") else (start, end) for start, end in spans)
    cuts = [0, *(offset for span in with_brackets for offset in span), len(data)]
    parts = [data[start:end] for start, end in pairwise(cuts)]
    parts[0::2] = [_reworded(assessment, renaming, text) for text in parts[0::2]]
    parts[1::2] = [_relinked(library, page, renaming, notes, destination) for destination in parts[1::2]]
    return b"".join(parts)


def _reworded(assessment: Assessment, renaming: Renaming, text: bytes) -> bytes:
    edits = []
    for old, span in assessment.policies.named_in(text):
        if policy := assessment.stand_ins.get(old.name):
            is_code = text[span.end : span.end + 1] in (b"<", b";")
            edits.append(respell(text, span, policy, "ArchTag") if is_code else Edit(*span, policy.name.encode()))
    return with_new_tag(renaming.apply(splice(text, edits)))


def _with_options(text: bytes, renaming: Renaming, options: str) -> bytes:
    text = re.sub(rb"(build\.sh\b[^\r\n`#&;|]*?) +-DCATLASS_ARCH=\d+", rb"\1", text)
    targets = "|".join(map(re.escape, renaming.names.values())).encode()
    return re.sub(rb"build\.sh\b[^\r\n`#&;|]*? (?:%s)\b" % targets, rb"\g<0> " + options.encode(), text)


def _relinked(library: Library, page: str, renaming: Renaming, notes: Collection[str], destination: bytes) -> bytes:
    """`page` is the original. An English page is also made to link to English ones, as `docs check` asks."""
    written = destination.decode(errors="surrogateescape").strip("<>")
    target = resolve(page, written)
    if target is None or target.path == page:
        return destination
    path = target.path
    if is_named_english(page) and target.anchor.isascii() and posixpath.normpath(written) not in _NOTES:
        path = next((twin for twin in english_names(path) if twin in library.files), path)
    if path == target.path and path not in notes:
        return destination
    anchor = "".join(written.partition("#")[1:])
    return (relative_path(renaming.moved(page), path) + anchor).encode(errors="surrogateescape")


def _with_note(data: bytes, note: str) -> bytes:
    gap = newline_of(data) * 2
    title = _TITLE.match(data)
    if title is None:
        start = 3 * data.startswith(b"\xef\xbb\xbf")
        return splice(data, [Edit(start, start, note.encode() + gap)])
    text = b"Ascend 950 " + re.sub(rb"^(?:Atlas ?)?A2 ?", b"", title[1])
    return splice(data, [Edit(*title.span(1), text + gap + note.encode())])
