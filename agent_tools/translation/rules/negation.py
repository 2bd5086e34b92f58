"""What one language denies, the other denies too."""

import re
from collections.abc import Iterator

from agent_tools.glossary.glosses import chinese_words, english_stems, glosses, stem
from agent_tools.translation.rules.texts import Texts, only_in

# Up to this length a Chinese sentence leaves no room for a free rendering of its negation.
_SHORT = 24
# Each language has words that surely deny, and many more that can render a denial.
_CHINESE_SURE = re.compile(
    r"(?<![是得能要会])不(?![同仅但只过论管断少如久一等再足够到变错然妨超大小低高多])|不再|禁止|严禁|切勿|请勿|无需|无须|无法|(?<!有)没有(?!问题)|尚未|并非"
)
_CHINESE_ANY = re.compile(
    r"[不无没未非勿否禁免缺仅只才防拒略空难止忌]|!=|≠|关闭|失败|除了|以外|之外|以内|至[多少]|最[多少]|省|避|[即均]可|任意|留"
)
_ENGLISH_SURE = re.compile(r"\b(?:(?<!or )not(?! only| limited)|cannot|never|no longer|unsupported)\b|n't\b")
_ENGLISH_ANY = re.compile(
    r"n't\b|n/a|!=|≠|\w(?:less|-free)\b|\b(?:no|not|cannot|never|none|nothing|neither|nor|without|except|instead|rather"
    r"|only|too|less|free|beyond|outside|optional|false|off|at most|at least|up to|within|out of|otherwise|yet|zero)\b"
    r"|\b(?:non|un(?!it|der|ion|if|iq)|dis(?!t|p|cu)|avoid|prevent|prohibit|forbid|eliminat|lack|miss|fail|exclu|ignor"
    r"|omit|skip|absen|deprecat|remov|mis[am]|differ|impossib|irre|illegal|imm[ua]|imbal|stop|remain|bypass|redundan|improp|in\w+ible|vary|vari[ae]"
    r"|in(?:valid|compat|suffic|consist|depend|correct|activ|access|applic|complet|effect|abil|adeq|equal|direct|sensit))"
)
# A word that renders one of these denies nothing else.
_SPOKEN_FOR = (
    ("不同", r"\bdiffer"),
    ("[仅只]", r"\bonly\b"),
    ("否则", r"\botherwise\b"),
    ("是否", r"\b(?:whether|if)\b"),
    ("避免|防止", r"\b(?:avoid|prevent)"),
    ("失败", r"\bfail"),
    ("忽略|跳过", r"\b(?:ignor|skip)"),
    ("可选", r"\boptional\b"),
    ("[删移消去]除", r"\b(?:remov|eliminat)"),
    ("剩[余下]|其余", r"\bremain"),
    ("变量", r"\bvaria"),
    ("范围内|[核块]内|内部", r"\bwithin\b"),
)
_DENIED_TOGETHER = re.compile(r"\bnot?\b[^.;]*\bor\b")
_FORBIDS = re.compile("不再?[支能可允要得应是]|.?[禁勿]")
_FILLERS = re.compile(r"(?:(?:be|been|yet|to|a|an|the|\w+ly) )*")


def negation(texts: Texts) -> Iterator[str]:
    for zh, en in texts.sentences:
        left, right = list(_CHINESE_SURE.finditer(zh)), list(_ENGLISH_SURE.finditer(en))
        if len(left) == len(right):
            continue
        chinese_room, english_room = _room(zh, en)
        if len(left) > english_room and (denied := [found for found in left if _english_affirms(found, en)]):
            yield only_in("zh", f"the negation in {zh[denied[-1].start() : denied[-1].end() + 2]}")
        if len(right) > chinese_room and (denied := [found for found in right if _chinese_affirms(found, zh)]):
            yield only_in("en", f"the negation in '{' '.join(en[denied[-1].start() :].split()[:3])}'")


def _room(zh: str, en: str) -> tuple[int, int]:
    """How many denials each text could be rendering."""
    for chinese, english in _SPOKEN_FOR:
        if times := min(len(re.findall(chinese, zh)), len(re.findall(english, en))):
            zh, en = re.sub(chinese, " ", zh, count=times), re.sub(english, " ", en, count=times)
    return len(_CHINESE_ANY.findall(zh)), len(_ENGLISH_ANY.findall(en)) + len(_DENIED_TOGETHER.findall(en))


def _english_affirms(denial: re.Match[str], en: str) -> bool:
    """Whether the English speaks of the thing that the Chinese denies, and so is no paraphrase."""
    zh = denial.string
    if len(zh) <= _SHORT and _FORBIDS.match(zh, denial.start()):
        return True
    following = re.split("[,;。()]", zh[denial.end() : denial.end() + 8])[0]
    wanted = glosses(following[:2]).union(*(word.stems for word in chinese_words(following)))
    return not wanted.isdisjoint(english_stems(en)) or not wanted


def _chinese_affirms(denial: re.Match[str], zh: str) -> bool:
    following = denial.string[denial.end() :].lstrip()
    fillers = _FILLERS.match(following)
    wanted = set(map(stem, re.findall(r"\w+", following[fillers.end() if fillers else 0 :])[:3])) - {""}
    offered = english_stems(zh).union(*(word.stems for word in chinese_words(zh)))
    return len(zh) <= _SHORT or not wanted or not wanted.isdisjoint(offered)
