"""Code and formulas are the same in both languages."""

import re
from collections import Counter
from collections.abc import Iterator

from agent_tools.markdown.code import comments_and_strings, family_of
from agent_tools.markdown.parser import CHINESE
from agent_tools.translation.rules.names import MOST_DIFFERENCES, has_name, without_language
from agent_tools.translation.rules.texts import Side, Texts, differing, folded, only_in
from agent_tools.workspace.patterns import lazy_pattern

_SPELLINGS = str.maketrans(
    {**dict.fromkeys("×∗⊗", "*"), "÷": "/", "、": ",", "→": "->", "≤": "<=", "≥": ">=", "π": "pi"}
)
_LAYOUT = lazy_pattern(r"^[\s|\u2500-\u257f]+|[\s\\'\"`\u2500-\u257f]+|(?<!\w)-{3,}")
_TIMES = lazy_pattern(r"\\cdot|(?<=[\d)])x(?=[\d(])|(?<=[\w)]) x (?=[\w(])")
_ATOM = lazy_pattern(r"[A-Za-z_]\w*|\d+", re.ASCII)
_TEX_COMMAND = lazy_pattern(r"\\(?:text|mathrm|left|right|times|cdot|quad)\b|\\[,;! ]|[{}*×∗·\s]")
_TEX_LETTER = lazy_pattern(r"\\(?:alpha|beta|gamma|delta|epsilon|theta|lambda|mu|pi|sigma)(?![a-z])|[α-ω]")


def inline_code(texts: Texts) -> Iterator[str]:
    """One page may set as code what the other has as plain text, and may divide it into spans in its own way."""
    zh, en = texts.zh, texts.en
    if zh.code == en.code:
        return
    left, right = ({_bare(span): span for span in side.code} for side in (zh, en))
    counts = Counter(map(_bare, zh.code))
    counts.subtract(map(_bare, en.code))
    lost = [span for key, span in left.items() if counts[key] > 0 and not CHINESE.search(span)]
    # Code that holds Chinese comes back translated.
    translated = [set(_atoms(span)) for span in zh.code if CHINESE.search(span)][:MOST_DIFFERENCES]
    gained = [
        span
        for key, span in right.items()
        if key not in left and not any(map(set(_atoms(span)).issuperset, translated))
    ]
    if lost and len(lost) + len(gained) > MOST_DIFFERENCES:
        yield f"the two have other code in {len(lost)} places"
        return
    for span in lost:
        if rivals := [other for other in gained if _replaces(other, span, zh)]:
            gained.remove(rivals[0])
            yield differing(f"`{span}`", f"`{rivals[0]}`")
        elif _bare(span) not in right and f"({span}" not in texts.raw[1] and not _stands_in(span, en.plain):
            yield only_in("zh", f"the code `{span}`")


def _replaces(other: str, span: str, chinese: Side) -> bool:
    """A span that takes in the words around it, as `call Init` does for `Init`, is no other code."""
    if _atoms(other) == _atoms(span):
        return other != f"({span})"
    return not _stands_in(other, chinese.plain) and not any(_takes_in(other, each) for each in chinese.code)


def _takes_in(other: str, span: str) -> bool:
    prose = [word for word in other.split() if word.isalpha() and word not in span]
    return bool(prose) and set(_atoms(span)) <= set(_atoms(other)) <= {*_atoms(span), *prose}


def code_lines(texts: Texts) -> Iterator[str]:
    """In a line of code, only comments and Chinese strings are translated."""
    if texts.kind != "line of code":
        return
    family = family_of(texts.info)
    keep_strings = texts.raw[0].isascii() and family != "other"
    zh, en = (_code_of(line, texts.info, keep_strings=keep_strings) for line in texts.raw)
    if family == "other" and "#" not in zh:
        # In plain text only `# ` surely starts a comment, and a translator may have left out the space.
        en = en.partition(" #")[0]
    if not CHINESE.search(zh) and _bare(folded(zh)) != _bare(folded(en)):
        yield differing(f"`{zh.strip()}`", f"`{en.strip()}`")


def _code_of(line: str, info: str, *, keep_strings: bool) -> str:
    for kind, start, end in reversed(list(comments_and_strings(line, family_of(info)))):
        if kind == "comment" or not keep_strings:
            line = line[:start] + "…" * (kind == "string") + line[end:]
    return line


def formulas(texts: Texts) -> Iterator[str]:
    zh, en = texts.zh, texts.en
    if zh.math == en.math:
        return
    set_as_math = set(map(_bare_formula, en.math))
    # Where the English has fewer formulas, it may have joined two or written one as plain text.
    anywhere = _bare_formula(en.plain) if len(en.math) < len(zh.math) else ""
    for formula in zh.math:
        if not CHINESE.search(formula) and (bare := _bare_formula(formula)) not in set_as_math and bare not in anywhere:
            yield only_in("zh", f"the formula ${formula}$")


def _bare(code: str) -> str:
    """Code without what may differ between the pages: spacing, quotes, and the language in a file's name."""
    return _LAYOUT.sub("", _TIMES.sub("*", without_language(code)).translate(_SPELLINGS))


def _bare_formula(formula: str) -> str:
    return _TEX_LETTER.sub("α", _TEX_COMMAND.sub("", _TIMES.sub("", formula.replace("⊗", "*"))))


def _atoms(code: str) -> list[str]:
    return _ATOM.findall(_TIMES.sub("*", without_language(code)).translate(_SPELLINGS))


def _stands_in(span: str, text: str) -> bool:
    atoms = _atoms(span)
    if len(atoms) == 1 and not atoms[0].isdigit():
        return has_name(atoms[0], text, whole=True)
    return all(has_name(atom, text) for atom in atoms if not atom.isdigit())
