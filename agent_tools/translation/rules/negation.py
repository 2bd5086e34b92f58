"""What one language denies, the other denies too."""

import re
from collections.abc import Callable, Iterator

from agent_tools.glossary.glosses import chinese_words, english_stems, glosses
from agent_tools.translation.rules.texts import Texts, only_in
from agent_tools.workspace.patterns import lazy_pattern

# Each language has words that surely deny, and others that can render a denial.
_CHINESE_SURE = lazy_pattern(
    r"不再|(?<![是得能要会])不(?![同仅但只过论管断少如久一足够到变错然妨]|要忘|等(?!于))|禁止|严禁|[切请]勿|无[需须法](?!赘)|(?<!有)没有(?!问题)"
    r"|未(?![来知])|并非"
)
# These deny a state more often than a deed, and English has many ways around them: "before", "strided", "by default".
_MILD = lazy_pattern("未|不(?![支能可允需会要得应必再是涉包使建推存保影适依满进参含在等具带做予被用])")
_FORBIDS = lazy_pattern("不(?:[能可得应要]|支持|允许)|禁止|严禁|[切请]勿|无法")
_CHINESE_PLAIN = lazy_pattern(r"不(?![同断])|没|未(?!来)|非(?!常)|勿|禁|无(?!论)|(?<![是能])否(?!则)|失败|!=|≠")
_CHINESE_LOOSE = lazy_pattern(
    r"不同|否则|[免缺仅只才防拒难忌]|有限|忽略|省[略去]|为空|关闭|除了|[以之]外|以内|至[多少]|最[多少]|[即均]可|任意"
)
_ENGLISH_SURE = lazy_pattern(
    r"\b(?:(?<!whether or )not(?! only)(?<!or not(?!\s\w))|cannot|never|no longer|unsupported)\b|n't\b"
)
_ENGLISH_PLAIN = lazy_pattern(
    r"n't\b|n/a|!=|≠|\b(?:no|not|cannot|never|none|nothing|nobody|nowhere|neither|nor|without)\b|\b(?:non|un(?!i[tofqv]|der|til))"
)
_ENGLISH_LOOSE = lazy_pattern(
    r"\w(?:less|-free)\b|\b(?:except|instead of|rather than|only|too|less|free"
    r"|beyond|outside|optional|off|at most|at least|up to"
    r"|within|out of|otherwise|yet|until|below|under|far from)\b"
    r"|\b(?:dis(?!t|p|cu)|avoid|prevent|prohibit|forbid|eliminat|lack|fail|exclu|ignor|omit|skip|absen|deprecat|remov"
    r"|mis[sam]|differ|impossib|irre|illegal|imm[ua]|imbal|improp|stop|remain|bypass|redundan|vary|vari[ae]|maximum|minimum|limit"
    r"|in(?:valid|compat|suffic|consist|depend|correct|activ|complet|effect|effic|abil|adeq|equal|direct|sensit|\w+[ia]ble))"
)
# A word that renders one of these denies nothing else.
_SPOKEN_FOR = (
    ("不相?同", r"\bdiffer"),
    ("[仅只]", r"\bonly\b"),
    ("否则", r"\botherwise\b"),
    ("[是能]否", r"\b(?:whether|if)\b"),
    ("避免|防止|以免", r"\b(?:avoid|prevent)"),
    ("忽略|跳过", r"\b(?:ignor|skip)"),
    ("可选", r"\boptional\b"),
    ("[删移消去]除", r"\b(?:remov|eliminat)"),
    ("剩[余下]|其余|保持|仍", r"\bremain"),
    ("变量", r"\bvaria"),
    ("内", r"\bwithin\b"),
    ("下", r"\b(?:under|below)\b"),
    ("最[大多]|至多", r"\b(?:maximum|at most|up to)\b"),
    ("最[小少]|至少", r"\b(?:minimum|at least)\b"),
    ("无关|独立|无论", r"\bindepend|regardless"),
    ("不[足够]", r"\binsuffic"),
    ("除非", r"\bunless"),
    ("非(?!常)|解[压包]|展开", r"\b(?:non|un(?!i[tofqv]|der|til))"),
    ("禁用|关闭", r"\bdisabl"),
    ("[有受]限", r"\blimit"),
    ("无效|非法", r"\binvalid"),
    ("不一致|不匹配", r"\b(?:inconsist|mismatch)"),
    # English words that deny with no "not".
    ("不再?存在", r"\b(?:gone|missing|lack)"),
    ("不会?(?:改动|修改|切换)", r"\b(?:leaves?|left)\b[^,.;]{0,30} alone\b|\bstays?\b(?! out)"),
    ("不会?(?:包?含|包括)", r"\b(?:leaves?|leaving|left|stays?) out\b"),
    ("未(?:完成|关闭|闭合)", r"\b(?:still|stays?|remains?|is|are|an|the) (?:open|pending)\b"),
    ("最久未", r"\b(?:longest ago|least recently)\b"),
    ("而不是", r"\bin place of\b"),
)
_WAY_AROUND = lazy_pattern(r"\b(?:before|low|little|strided|scattered)\b|^(?!.*\b(?:if|when)\b).*\bdefault")
_CLAUSE_END = lazy_pattern(r"[,;:。()]|\. | — ")
# In "not A or B" one word renders two denials.
_DENIED_TOGETHER = lazy_pattern(r"(?<![^.;])(?>[^.;]*?\b(?:no|not|cannot|never|nothing|none|without)\b)[^.;]*\bor\b")


def negation(texts: Texts) -> Iterator[str]:
    for zh, en in texts.sentences:
        if len(_CHINESE_SURE.findall(zh)) != len(_ENGLISH_SURE.findall(en)):
            yield from _dropped(zh, en, from_english=texts.language == "en")
            yield from _added(zh, en)


def _dropped(zh: str, en: str, *, from_english: bool) -> Iterator[str]:
    left, right = _not_spoken_for(zh, en)
    # What the Chinese denies twice, the English may say once.
    denials = list({left[found.start() : found.end() + 2]: found for found in _CHINESE_SURE.finditer(left)}.values())
    plain = len(_ENGLISH_PLAIN.findall(right)) + len(_DENIED_TOGETHER.findall(right))
    if len(denials) <= plain:
        return
    unexplained = len(denials) > plain + len(_ENGLISH_LOOSE.findall(right))
    has_spare_word = from_english and len(denials) == plain + 1 and not english_stems(right) <= _stems_of(left)
    said, said_in_denials = _clause_stems(right, english_stems, _ENGLISH_PLAIN, _ENGLISH_LOOSE)
    has_way_around = _WAY_AROUND.search(en)
    for denial in denials:
        # A free rendering has no word for the thing that is denied; a wrong one has, in a clause that denies nothing.
        denied = _stems_after(denial)
        is_said = not denied.isdisjoint(said)
        # A translator into Chinese often denies the opposite of an English word: 不存在 for "gone".
        if has_spare_word and not is_said and not _FORBIDS.match(left, denial.start()):
            continue
        if _MILD.match(left, denial.start()):
            is_known = denial[0] != "未" or glosses(left[denial.end() : denial.end() + 2])
            is_wrong = unexplained and is_said and is_known and not has_way_around
        else:
            is_wrong = unexplained or (is_said and denied.isdisjoint(said_in_denials))
        if is_wrong:
            yield only_in("zh", f"the negation in {left[denial.start() : denial.end() + 2].strip()}")
            return


def _added(zh: str, en: str) -> Iterator[str]:
    left, right = _not_spoken_for(zh, en)
    denials = list(_ENGLISH_SURE.finditer(right))
    plain = len(_CHINESE_PLAIN.findall(left))
    if len(denials) <= plain:
        return
    unexplained = len(denials) > plain + len(_CHINESE_LOOSE.findall(left))
    said, said_in_denials = _clause_stems(left, _stems_of, _CHINESE_PLAIN, _CHINESE_LOOSE)
    for denial in denials:
        words = " ".join(right[denial.start() : denial.start() + 1000].split(maxsplit=4)[:4])
        denied = english_stems(_CLAUSE_END.split(words.partition(" ")[2])[0])
        if unexplained or (not denied.isdisjoint(said) and denied.isdisjoint(said_in_denials)):
            yield only_in("en", f"the negation in '{words}'")
            return


def _clause_stems(
    text: str, stems_of: Callable[[str], frozenset[str]], *denials: re.Pattern[str]
) -> tuple[set[str], set[str]]:
    """The stems of all clauses, and of those that deny something."""
    said, said_in_denials = set[str](), set[str]()
    for clause in _CLAUSE_END.split(text):
        said |= (stems := stems_of(clause))
        if any(denial.search(clause) for denial in denials):
            said_in_denials |= stems
    return said, said_in_denials


def _not_spoken_for(zh: str, en: str) -> tuple[str, str]:
    for chinese, english in _SPOKEN_FOR:
        if times := min(len(re.findall(chinese, zh)), len(re.findall(english, en))):
            zh, en = re.sub(chinese, " ", zh, count=times), re.sub(english, " ", en, count=times)
    return zh, en


def _stems_after(denial: re.Match[str]) -> frozenset[str]:
    following = _CLAUSE_END.split(denial.string[denial.end() : denial.end() + 8])[0]
    return _stems_of(following) | glosses(following[:2])


def _stems_of(chinese: str) -> frozenset[str]:
    return english_stems(chinese).union(*(word.stems for word in chinese_words(chinese)))
