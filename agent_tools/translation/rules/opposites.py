"""One language does not say the opposite of the other: must and may, more and less, true and false, check marks."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from agent_tools.translation.rules.texts import Texts, differing, only_in
from agent_tools.workspace.patterns import lazy_pattern

_SHORT = 40


class Sense(NamedTuple):
    """The ways to say one thing. The `also` words can say it too, but prove nothing when they stand alone."""

    zh: str
    en: str
    zh_also: str = "(?!)"
    en_also: str = "(?!)"


class Opposites:
    def __init__(self, *senses: Sense, blunt: str = "(?!)") -> None:
        """`blunt` matches the English words that a translator would hardly add as a figure of speech."""
        self._senses, self._blunt = senses, blunt
        # One pass over a text finds all senses, so that 不大于 is never also read as 大于.
        self._zh = lazy_pattern(_quick("|".join(f"(?:{sense.zh})()" for sense in senses)), re.ASCII)
        self._en = lazy_pattern("|".join(f"(?:{sense.en})()" for sense in senses), re.ASCII)

    def swapped(self, pieces: Iterable[tuple[str, str]]) -> Iterator[str]:
        """Where the English has lost one sense and gained another, and no other words explain that."""
        for zh, en in pieces:
            if left := list(self._zh.finditer(zh)):
                right = list(self._en.finditer(en))
                lost = _surplus(left, right, [sense.en_also for sense in self._senses], self._en.sub(" ", en))
                gained = _surplus(right, left, [sense.zh_also for sense in self._senses], self._zh.sub(" ", zh))
                if lost and gained:
                    (surely_lost, chinese), (surely_gained, english) = max(lost), max(gained)
                    is_blunt = bool(re.match(self._blunt, english))
                    # In a short text whose words pair off one to one, nothing else can be meant.
                    pair_off = is_blunt and len(left) == len(right) and len(zh) <= _SHORT
                    if surely_lost + surely_gained + is_blunt + pair_off > 1:
                        yield differing(chinese, f"'{english}'")


def _quick(pattern: str) -> str:
    """A pattern that names all its characters can match only at one of them, which spares trying each choice."""
    has_classes = re.search(r"[.\\a-zA-Z]|\[\^|\w-\w", pattern)
    return pattern if has_classes else f"(?=[{re.escape(''.join(sorted(set(pattern))))}])(?:{pattern})"


def _surplus(
    these: list[re.Match[str]], those: list[re.Match[str]], also: list[str], rest: str
) -> list[tuple[bool, str]]:
    """A word of each sense that one text has more often, and whether the `rest` of the other leaves it unexplained."""
    surplus = []
    for number, weak in enumerate(also, 1):
        said = [found[0].strip() for found in these if found.lastindex == number]
        if (extra := len(said) - sum(found.lastindex == number for found in those)) > 0:
            surplus.append((extra > len(re.findall(weak, rest, re.ASCII)), said[0]))
    return surplus


def _words(choices: str) -> str:
    return rf"\b(?:{choices})\b"


_MUST = Sense(
    zh="必须|务必|一律|(?<![主重需只摘概必简不想将])要(?![求点素么])|(?<![无不])须|(?<![无不按所必只])需(?!求|注意|要注意|要说明)|应[当该]?(?![用的])(?<![对相响适效]应)|(?<![的齐件])要求|不[得能可应]|禁止",
    en=_words(r"must|shall"),
    zh_also="[需要应须必得请]|保证|确保|限|只",
    en_also=_words(r"need\w*|requir\w+|should|necessary|mandatory|ensure|sure|ha(?:ve|s) to|cannot|never|only|no|not"),
)
_PERHAPS = r"could|possibl\w+|potential\w*|likely|probabl\w+"
_OBLIGATIONS = (
    Opposites(
        _MUST,
        Sense(
            "(?<![尽不])可能|[也或]许",
            _words("may(?! not)|might"),
            "可|允许|[能会]|有时|如需|若",
            _words(f"can|may|{_PERHAPS}"),
        ),
        blunt="may|might|must",
    ),
    Opposites(
        _MUST,
        Sense(
            zh="(?<![不即许认仅尽])可(?![见读靠视能获])|(?<!不)允许|(?<![不认择])(?:建议|推荐)(?!$)",
            en=_words("may(?! not)|can(?!'t| not| never| only)|optionally|(?<!not )recommended"),
            zh_also="[可能许会]|支持|即|[用便]于|以便",
            en_also=_words(rf"allow\w*|might|optional|recommend\w*|should|\w+ab(?:le|ility)|advis\w+|{_PERHAPS}"),
        ),
    ),
)
_REQUIRED = Opposites(
    Sense("(?<!非)必[选填须需]", _words("(?<!not )(?:required|mandatory)"), "[需须必]|要求", "must"),
    Sense("可选|选填|非必[选填须需]", _words("optional"), "可", r"\bcan\b"),
)
_MORE = "(?:greater|more|larger|higher|bigger|longer) than"
_LESS = "(?:less|fewer|smaller|lower|shorter) than"
_NOT = r"(?:\bno|not|n't|never) (?:be )?"
_BOUNDS = Opposites(
    Sense(
        zh="不(?:允许|可以|[得能可应会要])?(?:小于|少于|低于)|大于或?等于|至少|最少|>=|≥|[及或]以上",
        en=rf"{_NOT}{_LESS}|{_MORE} or equal|at least|>=|≥|(?:or|and) (?:more(?! than)|later|higher|above|greater)",
        zh_also="以上|最[小低]|起|之后",
        en_also="minimum",
    ),
    Sense(
        zh="不(?:允许|可以|[得能可应会要])?(?:大于|多于|高于|超[过出])|小于或?等于|至多|最多|<=|≤|[及或]以下",
        en=rf"{_NOT}(?:{_MORE}|exceed\w*)|{_LESS} or equal|at most|(?<!ed )(?<!round )up to|<=|≤"
        "|(?:or|and) (?:less|fewer|earlier|lower|below)",
        zh_also="以[下内]|最[大高]|上限|达|不.{1,6}超",
        en_also="maximum|within|limit|(?:no|not|without) ",
    ),
    Sense(
        zh="大于|多于|高于|超[过出]|(?<![-=>])>(?![>=])",
        en=rf"{_MORE}|exceed\w*|(?<![-=>])>(?![>=])",
        zh_also="以上|[更较比越].*[大多高长]|[超多]",
        en_also=r"\b(?:over|above|beyond|out)",
    ),
    Sense(
        zh="小于|少于|低于|(?<!<)<(?![<=-])",
        en=rf"{_LESS}|(?<!<)<(?![<=-])",
        zh_also="以[下内]|[更较比越].*[小少低短]|不[满到够足]",
        en_also=r"\b(?:below|under|insuffic)",
    ),
    blunt=".",
)
_AMOUNTS = Opposites(
    Sense(
        zh="[最更较越变偏稍][大多高长]|[大多高]于|增[加大多长]|提高|[扩加放]大|上[限升]|升高",
        en=_words(r"maxim\w+|(?:larg|great|high|bigg)e(?:r|st)|(?<!no )longer|more|increas\w+|rais\w+|at most|upper"),
        zh_also="[大多高长更增升加]",
        en_also=r"improv|\badd|enhanc|most|up\b|max|larg|high|scal|exceed|grow|boost|expand|amplif|better|long|many",
    ),
    Sense(
        zh="[最更较越变偏稍][小少低短]|[小少低]于|减[少小]|降[低至到]|缩[小短减]|下[限降]|至少",
        en=_words(r"minim\w+|(?:small|low|short|few)e(?:r|st)|less|decreas\w+|reduc(?:es|ed|ing)|at least"),
        zh_also="[小少低短减降缩省缓避消]|不[足大多高]|[归规]约",
        en_also="reduc|min|least|small|low|drop|short|few|sav|down|degrad",
    ),
    blunt="maximum|minimum|(?:larg|small|high|low)e|at |..creas",
)
_TRUTH = Opposites(
    Sense(_words("(?i:true)") + "|(?<!不)为真", _words("true")),
    Sense(_words("(?i:false)") + "|为假|不为真", _words("false")),
)
_ANSWERS = Opposites(Sense(r"^\s*是\s*$", r"^\s*yes\s*$"), Sense(r"^\s*否\s*$", r"^\s*no\s*$"))
_SWITCHES = Opposites(
    Sense(
        "(?<![不未勿])(?:开启|启用|使能|打开)", r"(?<!not )\benabl\w+", "[启开]|支持|使|实现|(?i:enable)", "on|open|us"
    ),
    Sense(
        "(?<!或)(?:关闭|禁用)|[不未勿](?:开启|启用|使能)",
        r"\bdisabl\w+|not enabl\w+",
        "[不禁无关勿未]|(?i:disable)",
        r"\bno|without|neither|off\b",
    ),
)
_LIMITS = [
    lazy_pattern(rf"(?:{words})[^\d,;.。]{{0,30}}?(?<![A-Za-z_])(-?\d+(?:\.\d+)?)", re.IGNORECASE)
    for words in (
        "最[小少低短]|下限|minimum|at least|lower (?:limit|bound)",
        "最[大多高长]|上限|maximum|at most|upper (?:limit|bound)",
    )
]
_TICK, _CROSS = "[√✓✔✅☑]", r"[✗✘❌✕✖]|^\s*[×xX](?!\S)"
_MARKS = Opposites(Sense(_TICK, _TICK), Sense(_CROSS, _CROSS))


def must_and_may(texts: Texts) -> Iterator[str]:
    for zh, en in texts.sentences:
        if re.search(r"\bmay\b(?! not)", en) and not re.search("[可能许会若如时或易]|情况|允|建议|支持", zh):
            yield only_in("en", "'may'")
    for opposites in _OBLIGATIONS:
        yield from opposites.swapped(texts.sentences)
    yield from _REQUIRED.swapped(texts.sentences)


def more_and_less(texts: Texts) -> Iterator[str]:
    bounds = list(_BOUNDS.swapped((zh, en.lower()) for zh, en in texts.cells))
    yield from bounds or _AMOUNTS.swapped(texts.sentences)


def limits(texts: Texts) -> Iterator[str]:
    """Both texts may name a minimum and a maximum, and give each the other's number."""
    for zh, en in texts.cells:
        if "最" in zh or "限" in zh:
            chinese, english = (
                [found[1] if (found := pattern.search(text)) else "" for pattern in _LIMITS] for text in (zh, en)
            )
            if all(chinese) and chinese != english == chinese[::-1]:
                yield differing(*(f"from {least} to {most}" for least, most in (chinese, english)))


def true_and_false(texts: Texts) -> Iterator[str]:
    yield from _TRUTH.swapped((zh, en.lower()) for zh, en in texts.cells)
    yield from _ANSWERS.swapped(texts.sentences)
    yield from _SWITCHES.swapped(texts.sentences)


def check_marks(texts: Texts) -> Iterator[str]:
    return _MARKS.swapped(texts.cells)
