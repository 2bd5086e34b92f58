"""The report of `docs check`, and its forms: for a terminal, as SARIF, and as GitHub annotations."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass

from agent_tools.checks.rules import RULES
from agent_tools.workspace.reports import Finding, Report
from agent_tools.workspace.text import counted

# A page must not be able to send commands to the terminal, or start a line of its own in a CI log.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]")


@dataclass
class DocFinding(Finding):
    column: int
    end_column: int
    excerpt: str
    # Where `column` falls in the excerpt, from 0.
    caret: int
    suggestions: list[str]
    fixable: bool

    @property
    def advice(self) -> str:
        """The message, with the suggestions that it does not give already."""
        untold = [suggestion for suggestion in self.suggestions if f"'{suggestion}'" not in self.message]
        return self.message + (f"; try {' or '.join(untold)}" if untold else "")

    def text(self) -> str:
        marked = self.excerpt[self.caret : self.caret + self.end_column - self.column]
        lines = (
            f"{self.path}:{self.line}:{self.column}: {self.severity}: {self.advice} [{self.rule}]",
            f"  | {self.excerpt}",
            f"  | {' ' * _width(self.excerpt[: self.caret])}{'^' * max(1, _width(marked))}",
        )
        return "\n".join(line if line.isprintable() else _CONTROL.sub(" ", line) for line in lines)


@dataclass
class Checked(Report):
    findings: list[DocFinding]
    pages: int
    # With `fix`: the problems that the diff mends, and the files in it.
    fixed: int
    changed: list[str]
    written: bool
    diff: str

    def ok(self) -> bool:
        return not self.findings and (self.written or not self.changed)

    def text(self) -> str:
        preview = [self.diff] if self.diff and not self.written else []
        return "\n".join([*preview, *(finding.text() for finding in self.findings), self.summary()])

    def summary(self) -> str:
        tally = Counter(finding.rule for finding in self.findings).most_common()
        summary = f"{counted(len(self.findings), 'finding')} in {counted(self.pages, 'page')}"
        summary += f" ({', '.join(f'{number} {rule}' for rule, number in tally)})." if tally else "."
        if self.changed:
            verb = "Fixed" if self.written else "Would fix"
            return f"{verb} {self.fixed} in {counted(len(self.changed), 'file')}. Left: {summary}"
        fixable = sum(finding.fixable for finding in self.findings)
        return summary + (f" --fix corrects {fixable}." if fixable else "")


class Annotations(Checked):
    def text(self) -> str:
        return "\n".join([*map(_annotation, self.findings), self.summary()])


class Sarif(Checked):
    def text(self) -> str:
        from agent_tools.workspace import sarif

        rules = {
            name: sarif.Rule(rule.severity, rule.summary, f"{rule.summary}. {rule.remedy}.", f"{rule.remedy}.")
            for name, rule in RULES.items()
        }
        results = (
            sarif.result(f.rule, f.severity, f.advice, sarif.location(f.path, f.line, (f.column, f.end_column)))
            for f in self.findings
        )
        return sarif.log(rules, results)


def _annotation(finding: DocFinding) -> str:
    path = _escaped(finding.path).replace(":", "%3A").replace(",", "%2C")
    place = f"file={path},line={finding.line},col={finding.column},endColumn={finding.end_column}"
    return f"::{finding.severity} {place},title={finding.rule}::{_escaped(finding.advice)}"


def _escaped(text: str) -> str:
    return _CONTROL.sub(" ", text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))


def _width(text: str) -> int:
    """In terminal cells."""
    return len(text) + (0 if text.isascii() else sum(map("WF".__contains__, map(unicodedata.east_asian_width, text))))
