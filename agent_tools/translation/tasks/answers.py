"""The checks that every answer passes, whoever wrote it, and how an answer becomes a block's text."""

import json
import re
import unicodedata
from collections import Counter
from typing import TYPE_CHECKING

from agent_tools.markdown.blocks import IN_CODE, Block, cells
from agent_tools.markdown.code import comments_and_strings, family_of
from agent_tools.markdown.parser import CHINESE, events
from agent_tools.translation.edits.relink import Linker
from agent_tools.translation.reports import Task
from agent_tools.translation.tokens import Language, of_kind, prose_span, words_in
from agent_tools.workspace.changes import Edit, splice

if TYPE_CHECKING:
    from agent_tools.glossary.glossary import Glossary

_NUMBER_WORDS = {
    "0": "zero|零",
    "1": r"\b(?:one|once|first|single|an?)\b|一",
    "2": "two|twice|second|both|double|二|两",
    "3": "three|third|三",
    "4": "four|四",
    "5": "five|fifth|五",
    "6": "six|六",
    "7": "seven|七",
    "8": "eight|八",
    "9": "nine|ninth|九",
    "10": "ten|十",
}
_KEPT = {"code": "inline code", "math": "math", "tag": "HTML", "label": "link label or marker"}
_MARKUP = {"Link": "links", "Image": "images", "Code": "code spans"}
_CHATTER = re.compile(
    r"(?:here(?: is|'s) (?:the|your|a|an) (?:\w+ )?translat|sure[,!]|(?:english )?translation:)", re.I
)
_BREAKS_OFF = re.compile(r"(?:\b(?:the|a|an|and|or|of|otherwise|if|because)|,)$")
_COMMENT_START = re.compile(r"\s*(//+|#+|/\*+)")
# Outside these bounds, in English letters for each Chinese character, text was dropped or made up.
_LEAST_LETTERS, _MOST_LETTERS = 0.9, 9
# An answer with fewer sentences than its source has joined them, if it is at least this long.
_LEAST_LETTERS_IF_JOINED = 1.8


class Refused(Exception):
    pass


def check_answer(task: Task, text: str, glossary: "Glossary") -> str:
    """Returns the answer as it will be written, or raises Refused."""
    text = text.replace("\r\n", "\n").strip()
    language: Language = "zh" if task.language == "en" else "en"
    if not text:
        raise Refused("it is empty")
    if re.search("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffd]", text):
        raise Refused("it holds control characters or broken text")
    if task.kind not in ("comment", "line of code"):
        text = _with_right_terms(task, text, glossary)
        _check_markup(task, text)
    elif task.kind == "comment":
        _check_comment(task.new_source, text)
    _check_lines(task, text)
    _check_literals(task.new_source, text, language)
    _check_language(task, text, language)
    return text


def block_text(source: Block, old: tuple[str, str], answer: str, linker: Linker) -> str:
    """`old` holds the block's old source and old translation, whose own spelling of a link stays."""
    start, end = prose_span(source, linker.pair.language)
    before, after = source.body[:start], source.body[end:]
    if source.kind == "field":
        return _field_text(before, answer, after)
    if source.kind not in IN_CODE:
        return before + linker.localise_text(answer, *old, anyway=True) + after
    if source.kind == "code" and start == len(before) - len(before.lstrip()):
        _check_strings(source, answer)
    return before + answer + after


def _field_text(before: str, value: str, after: str) -> str:
    if after == "'":
        return before + value.replace("'", "''") + after
    if after == '"':
        return before + re.sub(r'(?<!\\)"', r"\"", value) + after
    plain = not re.search(r": | #|:$|^[-?:,\[\]{}#&*!|>'\"%@`]", value) or not before.strip()
    return before + (value if plain or value.startswith("[") else json.dumps(value, ensure_ascii=False))


def _with_right_terms(task: Task, text: str, glossary: "Glossary") -> str:
    """A wrong form that the source has too is mended; one that the answer brings in is refused."""
    data, edits = text.encode(), []
    for misuse in glossary.find_in_markdown(data, task.target):
        if misuse.certain and misuse.wrong not in task.new_source:
            raise Refused(f"write '{misuse.right}', not '{misuse.wrong}': {misuse.reason}")
        if misuse.certain:
            edits.append(Edit(misuse.start, misuse.end, misuse.right.encode()))
    return splice(data, edits).decode()


def _check_lines(task: Task, text: str) -> None:
    if "\n" in text and "\n" not in task.new_source and task.kind != "paragraph":
        raise Refused(f"a {task.kind} has to stay on one line")
    if re.search(r"\n\s*\n", text) and not re.search(r"\n\s*\n", task.new_source):
        raise Refused("it holds a blank line, which would split the block")
    if task.kind == "table row":
        wanted, got = ([bool(cell.strip()) for cell in cells(row)] for row in (task.new_source, text))
        if wanted != got:
            raise Refused("its cells are not the source's; keep every | and leave no cell empty")


def _check_markup(task: Task, text: str) -> None:
    wanted, got = (Counter(kind for kind, *_ in events(side.encode(), task.target)) for side in (task.new_source, text))
    for kind, name in _MARKUP.items():
        if wanted[kind] != got[kind] and not (kind == "Code" and got[kind] > wanted[kind]):
            raise Refused(f"it has {got[kind]} {name}, and the source has {wanted[kind]}")
    # Counted as text: beside Chinese punctuation, a parser does not see every bold span that the author meant.
    for mark, name in (("**", "bold"), ("~~", "struck-out"), ("$", "math"), ("<!--", "comment"), ("[](", "empty link")):
        if text.count(mark) != task.new_source.count(mark):
            raise Refused(f"its {name} marks ({mark}) are not the source's")
    if task.kind in ("paragraph", "heading"):
        for kind in ("Heading", "CodeBlock", "BlockQuote", "Table", "Rule", "HtmlBlock", "Item"):
            # A heading may start with a number, which reads as a list when it stands alone.
            if got[kind] > wanted[kind] and (kind, task.kind) != ("Item", "heading"):
                raise Refused("it starts a heading, list, quote or code block; give the text alone, with no marker")


def _check_comment(source: str, text: str) -> None:
    marker = _COMMENT_START.match(source)
    if marker and marker[1].startswith("/*"):
        if (
            not text.startswith("/*")
            or text.count("*/") != source.count("*/")
            or text.endswith("*/") != source.endswith("*/")
        ):
            raise Refused("it has to keep the comment's /* and */")
    elif marker and not all(line.lstrip().startswith(marker[1][:2].strip()) for line in text.split("\n")):
        raise Refused(f"each line has to start with {marker[1]}, as in the source")
    if text.endswith("\\") != source.endswith("\\"):
        raise Refused("a backslash at its end would join the next line of code to the comment")


def _check_strings(source: Block, answer: str) -> None:
    """In a line of a programming language, only strings and comments may differ."""
    family = family_of(source.info)

    def code_of(line: str) -> str:
        for _, start, end in reversed(list(comments_and_strings(line, family))):
            line = f"{line[:start]}''{line[end:]}"
        return "".join(line.split())

    if not CHINESE.search(code_of(source.body)) and code_of(source.body) != code_of(answer):
        raise Refused("it changes the code outside the line's strings and comments")


def _check_literals(source: str, text: str, language: Language) -> None:
    def listed(side: str, kind: str) -> Counter[str]:
        return Counter(token.text for token in of_kind(side, "zh", kind))

    # Code and math that hold Chinese have no token of their own, and come back translated.
    translated = {"code": "`", "math": "$"}
    for kind, name in _KEPT.items():
        wanted, got = listed(source, kind), listed(text, kind)
        if missing := wanted - got:
            raise Refused(f"it lacks or changes the {name} {next(iter(missing))}")
        # A name that the source has as plain text may be set as code.
        added = [span for span in got - wanted if kind != "code" or span.strip("` ") not in source]
        if added and not listed(source, "symbol")[translated.get(kind, "")]:
            raise Refused(f"it adds the {name} {added[0]}")
    if missing := listed(source, "link") - listed(text, "link"):
        raise Refused(f"it lacks or changes the link {next(iter(missing))}; keep links as the source has them")
    if extra := listed(text, "link") - listed(source, "link"):
        raise Refused(f"it adds the link {next(iter(extra))}")
    digits = set(re.findall(r"\d+(?:\.\d+)*", text)) | set(re.findall(r"\d+", re.sub(r"(?<=\d),(?=\d{3})", "", text)))
    for number in listed(source, "number").keys() - digits:
        if not re.search(_NUMBER_WORDS.get(number, "(?!)"), text.lower()) and not re.search(
            rf"{number}\s*[万亿月]", source
        ):
            raise Refused(f"it lacks the number {number}")
    if not re.search("[零一二两三四五六七八九十百千万亿半双单首]", source) and language == "zh":
        for number in listed(text, "number"):
            if number not in unicodedata.normalize("NFKC", source).replace(",", "") and number not in source:
                raise Refused(f"it adds the number {number}")
    for signed in re.findall(r"(?<![\w)\]])-\d+|[<>!]=", re.sub(r"`[^`]*`", "", source), re.ASCII):
        if signed not in text.replace("−", "-").replace("≤", "<=").replace("≥", ">=") and language == "zh":
            raise Refused(f"it lacks or changes {signed}")
    letters = text.lower().replace("\\", "")
    for token in of_kind(source, "en", "name"):
        # A short abbreviation, such as GM, may be spelt out.
        may_be_spelt_out = re.fullmatch("[A-Z]{1,3}|[a-z_]", token.text) or not token.text.isascii()
        if not may_be_spelt_out and not re.search(
            "(?<![a-z])" + r"[\s_-]*".join(re.sub("(?<=[A-Z])s$", "", token.text).lower().replace("_", "")), letters
        ):
            raise Refused(f"it lacks the name {token.text}")


def _check_language(task: Task, text: str, language: Language) -> None:
    source = task.new_source
    if language == "zh":
        # Chinese in inline code may be a real name; the old translation shows which other Chinese is meant to stay.
        visible = re.sub(r"`[^`]*`", "", text)
        for word in of_kind(visible, "zh", "word"):
            if word.text not in task.old_target or text == source:
                raise Refused(f"it still holds Chinese: {word.text[:20]}")
        if re.search("[，。；：]", visible) and not CHINESE.search(visible):
            raise Refused("it still holds Chinese punctuation")
        if _CHATTER.match(text) and "译" not in source:
            raise Refused("it talks about the translation; give the text alone")
        if source.endswith("。") and _BREAKS_OFF.search(text):
            raise Refused("it breaks off in the middle of a sentence")
    elif not CHINESE.search(text) and len(of_kind(source, "en", "word")) > 2:
        raise Refused("it holds no Chinese")
    zh, en = (source, text) if language == "zh" else (text, source)
    characters = len(words_in(zh, "zh")) - len(words_in(en, "zh"))
    letters = _latin_letters(en) - _latin_letters(zh)
    too_few, too_many = letters < _LEAST_LETTERS * (characters - 6), letters > _MOST_LETTERS * characters + 60
    fewer_sentences = len(re.findall(r"[.;!?](?:\s|$)", en)) < len(re.findall("[。！？]", zh)) > 1
    too_few |= language == "zh" and fewer_sentences and letters < _LEAST_LETTERS_IF_JOINED * characters
    if (too_few and language == "zh") or (too_many and language == "en") or (characters and not _latin_letters(en)):
        raise Refused("it is far shorter than the source, so something was dropped")
    if too_few or too_many:
        raise Refused("it is far longer than the source, so something was added")


def _latin_letters(text: str) -> int:
    return sum(len(token.text.strip("`$")) for token in of_kind(text, "zh", "name", "code", "math"))
