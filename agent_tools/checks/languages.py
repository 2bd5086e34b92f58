"""Tells whether a code block is plainly in another language than its tag says."""

import re
from functools import cache

from agent_tools.markdown.code import bare_code, family_of
from agent_tools.workspace.patterns import lazy_pattern

_COMMANDS = (
    "bash|sh|source|cd|mkdir|cp|mv|rm|ls|cat|chmod|sudo|git|make|cmake|python3?|pip3?|pytest|apt|apt-get|yum|wget|curl"
    "|tar|docker|echo|bisheng|gcc|g\\+\\+|clang\\+\\+|msprof|msopprof|msdebug|mssanitizer|npu-smi"
)
COMMAND = rf"(?:\$ +)?(?:(?:{_COMMANDS}) +(?![=(<+*:]|- )\S|export +\w+=|\.{{1,2}}/[\w./-]+(?: |$))"
# Lines that only one language has.
_SIGNS = {
    "cpp": r"#(?:include *[<\"]|pragma )|template *<|using (?:namespace \w+;|\w+ *=)|.*\b__aicore__ "
    r"|(?:constexpr|typedef|static|const|auto|void|u?int(?:\d+_t)?|float|bool) .*[;{]$|[\w.]+ = .*;$"
    r"|(?>[\w:]+?::\w).*[;{]$"
    r"|(?:struct|class|namespace|enum) [\w :]+\{$",
    "bash": COMMAND,
    "python": r"import [a-z_][\w.]*(?: as \w+)?$|from [\w.]+ import \w|def \w+\(.*:$",
    "cmake": r"(?:cmake_minimum_required|find_package|add_(?:executable|library|subdirectory|compile_options)"
    r"|target_\w+|set_source_files_properties|include_directories) *\(|set\([A-Z_]+ ",
}
_LANGUAGE_OF = {"python": "python", "py": "python", "python3": "python", "cmake": "cmake", "json": "json"}
_JSON_START = lazy_pattern(r"""\s*(?:[{\["'\d-]|\.\.\.|…|true|false|null|\Z)""")
_COMMENT = lazy_pattern(r"(?<!\S)(?://|# ).*")
_NOT_IN_JAVA = lazy_pattern(
    r"^\s*(?:#include|template *<|using namespace )|__aicore__|\b(?:AscendC|std)::", re.MULTILINE
)


def true_language(tag: str, code: str) -> str | None:
    """The language of a block whose tag is plainly wrong; otherwise None."""
    family = family_of(tag)
    if tag == "java":
        return "cpp" if _NOT_IN_JAVA.search(code) else None
    claimed = _LANGUAGE_OF.get(tag) or {"c": "cpp", "shell": "bash"}.get(family)
    # A session shows a program's output, and a here-document holds another language.
    if claimed is None or tag in ("console", "shell-session") or (claimed == "bash" and "<<" in code):
        return None
    if claimed == "cpp" and ";" in code:
        return None
    if _JSON_START.match(bare_code(code, "json")) if claimed == "json" else _sign(claimed).search(code):
        return None
    lines = [line for line in map(str.strip, _COMMENT.sub("", code).splitlines()) if line.strip("{}();")]
    statements = "\n".join(lines)
    if claimed != "json" and _sign(claimed).search(statements):
        return None
    for language in _SIGNS:
        if language != claimed and lines and len(_sign(language).findall(statements)) * 2 >= len(lines):
            return language
    return "json" if claimed not in ("json", "python") and _is_json_object(code) else None


@cache
def _sign(language: str) -> re.Pattern[str]:
    return re.compile(rf"^[ \t]*+(?:{_SIGNS[language]})", re.MULTILINE)


def _is_json_object(code: str) -> bool:
    import json

    try:
        return code.lstrip().startswith("{") and bool(json.loads(code))
    except (ValueError, RecursionError):
        return False
