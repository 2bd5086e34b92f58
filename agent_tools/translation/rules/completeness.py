"""An answer renders its source: all of it, nothing else, and not the text that the source had before."""

import re
from collections.abc import Iterator

from agent_tools.glossary.glosses import Word, chinese_words, english_stems, overlap
from agent_tools.translation.rules.texts import Texts
from agent_tools.translation.tokens import of_kind, words_in
from agent_tools.workspace.patterns import lazy_pattern

_CHATTER = lazy_pattern(
    r"(?i)here(?: is|'s) (?:the|your|an?) (?:\w+ )?translat|sure[,!]|(?:english )?translation:"
    r"|以下是.{0,6}翻译|译文[:：]"
)
_APOLOGY = lazy_pattern(
    r"(?i)\bsorry\b|\bapolog|\bas an? (?:ai|language model)"
    r"|\bI(?: am|'m)? (?:can't|cannot|can not|won't|unable|not able)"
    r"|\b(?:unable to|cannot|can't) (?:translate|assist|help with|comply)|content (?:policy|filter)"
    r"|抱歉|对不起|我(?:无法|不能)|(?:无法|不能)(?:翻译|协助)"
)
_BREAKS_OFF = lazy_pattern(r"(?:\b(?:the|a|an|and|or|of|otherwise|if|because)|,)$")
# Outside these bounds, in English letters for each Chinese character, text was dropped or made up.
_LEAST_LETTERS, _MOST_LETTERS = 0.9, 9
# An answer with fewer sentences than its source has joined them, if it is at least this long.
_LEAST_LETTERS_IF_JOINED = 1.8
# Of texts with this many words, 998 in 1,000 real translations have a larger share in common with their source.
_ENOUGH_WORDS, _LEAST_SHARE = 8, 0.2


def no_chatter(texts: Texts) -> Iterator[str]:
    answer = texts.translation.replace("’", "'")
    if _CHATTER.match(answer) and not re.search("译|(?i:translat)", texts.source):
        yield "it talks about the translation; give the text alone"
    if _APOLOGY.search(answer) and not re.search(r"歉|对不起|我|译|(?i:sorry|apolog|translat)|\bI\b", texts.source):
        yield "it is an apology, and no translation"


def length(texts: Texts) -> Iterator[str]:
    zh, en = texts.raw
    from_chinese = texts.language == "zh"
    if from_chinese and zh.endswith("。") and _BREAKS_OFF.search(en):
        yield "it breaks off in the middle of a sentence"
    characters = len(words_in(re.sub(r"(?<=\d)[年月日]", " ", zh), "zh")) - len(words_in(en, "zh"))
    letters = _latin_letters(en) - _latin_letters(zh)
    too_few, too_many = letters < _LEAST_LETTERS * (characters - 6), letters > _MOST_LETTERS * characters + 60
    fewer_sentences = len(re.findall(r"[.;!?](?:\s|$)", en)) < len(re.findall("[。！？]", zh)) > 1
    too_few |= from_chinese and fewer_sentences and letters < _LEAST_LETTERS_IF_JOINED * characters
    if too_few and (shared := overlap(texts.zh.plain, texts.en.plain)).chinese_found >= 0.75 * shared.chinese > 0:
        # A source that says the same in both languages, as "名称/Name" does, needs it only once.
        too_few = False
    if (too_few if from_chinese else too_many) or (characters and not _latin_letters(en)):
        yield "it is far shorter than the source, so something was dropped"
    elif too_few or too_many:
        yield "it is far longer than the source, so something was added"


def same_subject(texts: Texts) -> Iterator[str]:
    shared = overlap(texts.zh.prose, texts.en.prose)
    if shared.words >= _ENOUGH_WORDS and shared.chinese >= 3 and shared.share < _LEAST_SHARE:
        yield "hardly any of its words renders a word of the source"


def no_echo(texts: Texts) -> Iterator[str]:
    """The old translation may still be right, as after a typo was fixed, but not if it lacks the new words."""
    if not texts.old_source or _words(texts.translation) != _words(texts.old_translation):
        return
    if texts.language == "en":
        offered = english_stems(texts.translation).union(*(word.stems for word in chinese_words(texts.translation)))
        lacking = sorted(english_stems(texts.source) - english_stems(texts.old_source) - offered)
        surplus = sorted((english_stems(texts.old_source) - english_stems(texts.source)) & offered)
    else:
        stems = english_stems(texts.translation)
        lacking = [word.text for word in _only_in(texts.source, texts.old_source) if word.stems.isdisjoint(stems)]
        kept = frozenset[str]().union(*(word.stems for word in chinese_words(texts.source)))
        surplus = [
            word.text
            for word in _only_in(texts.old_source, texts.source)
            if word.stems & stems and not word.stems & stems & kept
        ]
    if lacking:
        yield f"it is the old translation, which has no word for {', '.join(lacking[:3])}"
    elif surplus:
        yield f"it is the old translation, which still renders {', '.join(surplus[:3])}"


def _only_in(text: str, other: str) -> list[Word]:
    """The words of `text` for which `other` has no word of the same meaning."""
    offered = frozenset[str]().union(*(word.stems for word in chinese_words(other)))
    return [word for word in chinese_words(text) if word.text not in other and word.stems.isdisjoint(offered)]


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def _latin_letters(text: str) -> int:
    return sum(len(token.text.strip("`$")) for token in of_kind(text, "zh", "name", "code", "math"))
