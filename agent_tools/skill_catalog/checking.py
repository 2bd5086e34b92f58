"""Checks one skill: its manifest, its evals, what its pages refer to, and the commands that they name."""

import codecs
import os
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from agent_tools.markdown.anchors import Anchors, html_anchors
from agent_tools.markdown.links import resolve
from agent_tools.markdown.parser import events
from agent_tools.skill_catalog import usage
from agent_tools.skill_catalog.skill import MANIFEST, files_of, read_manifest
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.reports import Finding, Severity
from agent_tools.workspace.schemas import checked, load_json
from agent_tools.workspace.text import line_at

EVALS = "evals/evals.json"
# What the Agent Skills specification recommends.
MAX_LINES = 500
_WARNINGS = frozenset(("length", "byte-order-mark", "lone-option"))
_FILE_NAME = re.compile(r"(?:\./)?([\w-]+)/[\w./-]+\.\w+")


class SkillCheck:
    def __init__(self, skill: Path, shown: str, project: Path | None) -> None:
        self.skill, self.shown, self.project = skill, shown, project
        self.findings: list[Finding] = []
        self._anchors: dict[Path, Anchors] = {}
        self._manifest = (skill / MANIFEST).read_bytes()
        # Only in a skill that runs our command is `docs sync` or `--fix` taken to be about it.
        self._uses_command = any(usage.calls_in(self._manifest.decode(errors="replace")))

    def run(self) -> list[Finding]:
        files = files_of(self.skill)
        checks = [("manifest", MANIFEST, self._check_manifest)]
        checks += [("unreadable", name, self._check_page) for name in files if name.endswith(".md")]
        checks += [("evals", name, self._check_evals) for name in files if name == EVALS]
        for rule, name, check in checks:
            data = (self.skill / name).read_bytes()
            try:
                check(name, data)
            except UserError as error:
                self._add_error(rule, name, data, str(error))
        return sorted(self.findings, key=lambda finding: (finding.path, finding.line))

    def _check_manifest(self, name: str, data: bytes) -> None:
        if data.startswith(codecs.BOM_UTF8):
            self._add("byte-order-mark", name, 1, "some readers find no manifest after a byte order mark; remove it")
        if (lines := len(data.splitlines())) > MAX_LINES:
            self._add("length", name, MAX_LINES + 1, f"{lines} lines; move what is past {MAX_LINES} into references/")
        called = checked(read_manifest(data, name), name, "skill")["name"]
        folder = os.path.basename(os.path.abspath(self.skill))
        if called != called.lower() or not called.replace("-", "").isalnum():
            raise UserError(f"{name}: name: '{called}' may hold only lower-case letters, digits and hyphens")
        if unicodedata.normalize("NFKC", called) != unicodedata.normalize("NFKC", folder):
            raise UserError(f"{name}: name: '{called}' is not the folder's name, '{folder}'")

    def _check_evals(self, name: str, data: bytes) -> None:
        evals = load_json(data, name, "evals")
        for number, line in enumerate(data.decode().splitlines(), 1):
            for _, words in usage.calls_in(line.replace('\\"', '"')):
                self._add_faults(name, number, usage.faults_in_call(words))
        for case in evals["evals"]:
            for file in case.get("files", ()):
                if not (self.skill / file).exists():
                    self._add("dead-reference", name, _line_of(data, file), f"{file} does not exist")
        if evals["skill_name"] != os.path.basename(os.path.abspath(self.skill)):
            raise UserError(f"{name}: skill_name: '{evals['skill_name']}' is not this skill")

    def _check_page(self, name: str, data: bytes) -> None:
        line, position = 1, 0
        lines = data.split(b"\n")
        for kind, detail, start, end in events(data, name):
            if kind not in ("Link", "Image", "Code", "CodeBlock"):
                continue
            line, position = line + data.count(b"\n", position, start), start
            if kind in ("Link", "Image"):
                if detail["link_type"] != "Email":
                    self._check_link(name, line, detail["dest_url"])
                continue
            code = detail if kind == "Code" else data[start:end].decode()
            for offset, words in usage.calls_in(code):
                self._add_faults(name, line + code.count("\n", 0, offset), usage.faults_in_call(words))
            if kind == "Code":
                self._check_path(name, line, code)
            if kind == "Code" and self._uses_command:
                self._add_faults(name, line, usage.faults_in_mention(code, about_mcp=b"MCP" in lines[line - 1]))
                self._add_faults(name, line, usage.faults_in_lone_option(code))

    def _check_link(self, page: str, line: int, destination: str) -> None:
        target = resolve(page, destination)
        base = self.project if destination.startswith("/") else self.skill
        if not target or not base:
            return
        location = base / target.path
        if not os.path.exists(location):
            self._add("dead-reference", page, line, f"{destination} does not exist")
        elif target.anchor and location.suffix == ".md" and target.anchor not in self._anchors_of(location):
            self._add("dead-reference", page, line, f"{target.path} has no heading for #{target.anchor}")

    def _check_path(self, page: str, line: int, code: str) -> None:
        """Inline code such as `references/x.md`. It may as well be a file of the project that the skill works on."""
        found = _FILE_NAME.fullmatch(code)
        if not found or not (found[1] == "references" or os.path.isdir(self.skill / found[1])):
            return
        bases = [self.skill, (self.skill / page).parent, *([self.project] if self.project else [])]
        if not any(os.path.exists(base / code) for base in bases):
            self._add("dead-reference", page, line, f"{code} does not exist")

    def _anchors_of(self, page: Path) -> Anchors:
        if page not in self._anchors:
            titles: list[str] = []
            ids: list[str] = []
            in_heading = False
            for kind, detail, _, _ in events(page.read_bytes(), page.name):
                if kind in ("Heading", "/Heading"):
                    in_heading = kind == "Heading"
                    titles += [""] * in_heading
                elif in_heading and kind in ("Text", "Code"):
                    titles[-1] += detail
                elif kind in ("Html", "InlineHtml"):
                    ids += html_anchors(detail)
            self._anchors[page] = Anchors(titles, ids)
        return self._anchors[page]

    def _add_error(self, rule: str, name: str, data: bytes, error: str) -> None:
        """Our readers' errors are `file:line: message` or `file: field: message`."""
        found = re.fullmatch(rf"(?:{re.escape(name)}:(?:(\d+):)? )?(.*)", error, re.DOTALL)
        assert found, "the pattern matches any text"
        line = int(found[1]) if found[1] else _line_of(data, re.split(r"[:.\[]", found[2])[0])
        if not any(finding.message == found[2] and finding.path.endswith(name) for finding in self.findings):
            self._add(rule, name, line, found[2])

    def _add_faults(self, name: str, line: int, faults: Iterator[usage.Fault]) -> None:
        for rule, message in faults:
            self._add(rule, name, line, message)

    def _add(self, rule: str, name: str, line: int, message: str) -> None:
        severity: Severity = "warning" if rule in _WARNINGS else "error"
        self.findings.append(Finding(rule, (Path(self.shown) / name).as_posix(), line, severity, message))


def _line_of(data: bytes, key: str) -> int:
    found = re.search(rf'(?:^|"){re.escape(key)}[":]'.encode(), data, re.MULTILINE)
    return line_at(data, found.start()) if found else 1
