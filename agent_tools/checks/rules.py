"""The table of rules, and what a rule returns."""

from typing import NamedTuple

from agent_tools.workspace.reports import Severity


class Rule(NamedTuple):
    severity: Severity
    summary: str
    remedy: str


RULES = {
    "term": Rule(
        "warning",
        "A wrong form from the glossary, in prose",
        "Write the right form, or put a literal name in backticks",
    ),
    "broken-link": Rule(
        "error", "A link or image whose file does not exist", "Point the link at the file's present place, or remove it"
    ),
    "broken-anchor": Rule(
        "error", "A link to a heading or anchor that does not exist", "Use the anchor of the heading as it is now"
    ),
    "undefined-reference": Rule(
        "error", "A reference link whose label has no definition", "Define the label, or write the link inline"
    ),
    "empty-page": Rule("warning", "A link to a page with nothing on it", "Write the page, or remove the link"),
    "link-language": Rule(
        "warning",
        "A link from an English page to a Chinese one that has an English twin",
        "Link to the English page, or say in the link's text that it is Chinese",
    ),
    "link-text": Rule(
        "warning",
        "A link whose text is the title of another page beside its target",
        "Change the text or the target, so that they agree",
    ),
    "json-comment": Rule("error", "A comment in a json block", "Remove the comment, or tag the block jsonc"),
    "code-language": Rule(
        "warning",
        "A language tag that contradicts the block's content",
        "Tag the block with the language that it holds",
    ),
    "shell-comment": Rule("error", "A // comment in a shell block", "Start the comment with #"),
    "full-width": Rule(
        "error", "Full-width punctuation in code, outside comments and strings", "Write the ASCII character"
    ),
    "template-comma": Rule("error", "A trailing comma in a template list", "Remove the comma"),
    "option-dash": Rule("error", "A dash that is not a hyphen in a command's option", "Write ASCII hyphens"),
    "identifier": Rule(
        "error", "A misspelt identifier from the glossary, in a code block", "Spell it as the code does"
    ),
    "unclosed-fence": Rule(
        "error",
        "A code fence that is never closed",
        "Add the closing fence; around a block that shows a fence, use a longer one",
    ),
    "heading-level": Rule("warning", "A heading that skips a level", "Go down one level at a time"),
    "list-number": Rule("warning", "A list number that skips or repeats", "Number the items in order"),
    "bad-directive": Rule(
        "warning", "A cann-skills comment that names no known action or rule", "Correct the action or the rule's name"
    ),
    "unreadable": Rule(
        "error", "A page that cannot be read as Markdown", "Save it as UTF-8 with LF or CRLF, and under 8 MB"
    ),
}

# (start, end, new text). Plain tuples, because they are stored with `marshal`.
Replacement = tuple[int, int, str]


class Problem(NamedTuple):
    """A fault on one page, by byte offsets."""

    start: int
    end: int
    rule: str
    message: str
    # Empty unless the fix is certain.
    fix: tuple[Replacement, ...] = ()
    suggestions: tuple[str, ...] = ()
    # Where the code of its block starts; 0 outside code blocks.
    block: int = 0


def no_such_rule(name: str) -> str:
    return f"no rule is called '{name}'; the rules are {', '.join(RULES)}"
