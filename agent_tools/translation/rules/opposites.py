"""One language does not say the opposite of the other: must and may, more and less, true and false, check marks."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from agent_tools.translation.rules.texts import Texts, differing


class Sense(NamedTuple):
    """The ways to say one thing. The `also` words can say it too, but prove nothing when they stand alone."""

    zh: str
    en: str
    zh_also: str = "(?!)"
    en_also: str = "(?!)"


class Opposites:
    def __init__(self, *senses: Sense) -> None:
        self._senses = senses
        # One pass over a text finds all senses, so that 不大于 is never also read as 大于.
        self._zh = "|".join(f"({sense.zh})" for sense in senses)
        self._en = "|".join(f"({sense.en})" for sense in senses)

    def swapped(self, pieces: Iterable[tuple[str, str]]) -> Iterator[str]:
        """Where the English has lost one sense and gained another."""
        for zh, en in pieces:
            if left := list(re.finditer(self._zh, zh, re.ASCII)):
                right = list(re.finditer(self._en, en, re.ASCII))
                lost, gained = self._surplus(left, right, en, "en_also"), self._surplus(right, left, zh, "zh_also")
                if lost and gained:
                    yield differing(lost, f"'{gained}'")

    def _surplus(self, these: list[re.Match[str]], those: list[re.Match[str]], text: str, also: str) -> str:
        for number, sense in enumerate(self._senses, 1):
            said = [found[0] for found in these if found.lastindex == number]
            extra = len(said) - sum(found.lastindex == number for found in those)
            if extra > 0 and extra > len(re.findall(getattr(sense, also), text, re.ASCII)):
                return said[0].strip()
        return ""


def _words(choices: str) -> str:
    return rf"\b(?:{choices})\b"


_MORE = "(?:greater|more|larger|higher|bigger|longer) than"
_LESS = "(?:less|fewer|smaller|lower|shorter) than"
_NOT = r"(?:\bno|not|n't|never) (?:be )?"
_OBLIGATION = Opposites(
    Sense(
        "必须|务必|(?<![无不])须|(?<![无不按所])需要?(?!求)|应[当该]|不[得能可]|禁止|只能",
        _words("must|shall|ha(?:ve|s) to"),
        "[需要应须必得请]|保证|确保|限",
        _words(r"need\w*|requir\w+|should|necessary|mandatory|cannot|can only"),
    ),
    Sense(
        "(?<![不即许认])可(?:以|(?![能见读靠视]))|(?<!不)允许|建议|推荐",
        _words("may(?! not)|might|can(?! only|'t| not)|optionally|(?<!not )recommended"),
        "[可能许会]|支持|即|用于|便于|以便",
        _words(r"allow\w*|could|optional|recommend\w*|should|possible|\w+able"),
    ),
)
_REQUIRED = Opposites(
    Sense("(?<!非)必[选填]", _words("(?<!not )(?:required|mandatory)"), "[需须必]|要求"),
    Sense("可选|选填", _words("optional")),
)
_BOUNDS = Opposites(
    Sense(
        r"不[得能可应会要]?(?:小于|少于|低于)|大于或?等于|至少|最少|>=|≥",
        rf"{_NOT}{_LESS}|{_MORE} or equal|at least|>=|≥",
        "以上|最[小低]|起",
        r"minimum|or (?:more|later|higher|above|greater)",
    ),
    Sense(
        r"不[得能可应会要]?(?:大于|多于|高于|超[过出])|小于或?等于|至多|最多|<=|≤",
        rf"{_NOT}(?:{_MORE}|exceed\w*)|{_LESS} or equal|at most|(?<!rounded )(?<!round )(?<!aligned )up to|<=|≤",
        "以[下内]|最[大高]|上限|达|不.{1,6}超",
        r"maximum|within|or (?:less|fewer)|(?:no|not|without) .*exceed",
    ),
    Sense(
        r"大于|多于|高于|超[过出]|(?<![-=>])>(?![>=])",
        rf"{_MORE}|exceed\w*|(?<![-=>])>(?![>=])",
        "以上|[更较比越].*[大多高长]|[超多]",
        r"\b(?:over|above|beyond|out)",
    ),
    Sense(
        r"小于|少于|低于|(?<!<)<(?![<=-])",
        rf"{_LESS}|(?<!<)<(?![<=-])",
        "以[下内]|[更较比越].*[小少低短]|不[满到够足]",
        r"\b(?:below|under|insuffic)",
    ),
)
_AMOUNTS = (
    Opposites(
        Sense("最大", _words("maximum|largest"), "最[多高长]|上限|(?i:max)", "max|most|up to"),
        Sense("最小", _words("minimum|smallest"), "最[少低短]|下限|至少|(?i:min)", "min|least"),
    ),
    Opposites(
        Sense(
            "增[加大]|提[高升]", r"\b(?:increas|rais)\w+", "[增升加]", r"improv|\badd|enhanc|larger|higher|more|scal"
        ),
        Sense(
            "减[少小]|降低",
            r"\b(?:decreas|reduc)\w+",
            "[减降缩省缓避消]|(?i:reduce)|[归规]约",
            "lower|fewer|less|minimi",
        ),
    ),
    Opposites(
        Sense("[更较越][大多高长]", _words("larger|greater|higher|more|(?<!no )longer|bigger"), "[大多高长更]"),
        Sense("[更较越][小少低短]", _words("smaller|lower|less|fewer|shorter"), "[小少低短下]"),
    ),
)
_TRUTH = Opposites(
    Sense(_words("(?i:true)") + "|(?<!不)为真", _words("(?i:true)")),
    Sense(_words("(?i:false)") + "|为假|不为真", _words("(?i:false)")),
)
_ANSWERS = Opposites(Sense(r"^\s*是\s*$", r"^\s*yes\s*$"), Sense(r"^\s*否\s*$", r"^\s*no\s*$"))
_SWITCHES = Opposites(
    Sense("(?<![不未])(?:开启|启用|使能|打开)", r"\benabl\w+", "[启开]|支持|使|实现|(?i:enable)"),
    Sense(
        "关闭|禁用|[不未](?:开启|启用|使能)",
        r"\bdisabl\w+|not enabl\w+",
        "[不禁无关勿未]|(?i:disable)",
        r"\bno|without|off\b",
    ),
)
_TICK, _CROSS = "[√✓✔✅☑]", r"[✗✘❌✕✖]|^\s*[×xX]\s*$"
_MARKS = Opposites(Sense(_TICK, _TICK, en_also="(?i)yes"), Sense(_CROSS, _CROSS))


def must_and_may(texts: Texts) -> Iterator[str]:
    yield from _OBLIGATION.swapped(texts.sentences)
    yield from _REQUIRED.swapped(texts.sentences)


def more_and_less(texts: Texts) -> Iterator[str]:
    yield from _BOUNDS.swapped((zh, en.lower()) for zh, en in texts.cells)
    for opposites in _AMOUNTS:
        yield from opposites.swapped(texts.sentences)


def true_and_false(texts: Texts) -> Iterator[str]:
    yield from _TRUTH.swapped(texts.cells)
    yield from _ANSWERS.swapped(texts.sentences)
    yield from _SWITCHES.swapped(texts.sentences)


def check_marks(texts: Texts) -> Iterator[str]:
    return _MARKS.swapped(texts.cells)
