"""Both languages give the same numbers, with the same units, signs and intervals."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from agent_tools.translation.rules.numerals import Number, counts_among, in_chinese, in_digits, in_english, is_hinted
from agent_tools.translation.rules.texts import Texts, differing, only_in
from agent_tools.workspace.patterns import lazy_pattern

_DIGIT = lazy_pattern("[0-9]")
_NUMERAL = lazy_pattern("[0-9二三四五六七八九两十百千万第]")
_NUMBERING = lazy_pattern(r"\A\s*\(?([0-9]{1,2}(?:\.[0-9]{1,2})*)(?:[.、)](?!\d)|(?<=\.\d) (?!to\b))")
_RANGE = lazy_pattern(r"\b(\d\d?)\s*(?:[-~到至]|to|through)\s*(\d\d?)\b", re.ASCII)
_UNITS = {
    "bits": "(?i:bits?)|比特|位(?!于|置)",
    "bytes": "(?<!L[01])B|(?i:bytes?)|字节",
    **{
        f"{prefix}B": f"(?i:{prefix}i?B|{prefix}Bytes?|{word}bytes?)"
        for prefix, word in zip("KMGT", ("kilo", "mega", "giga", "tera"), strict=True)
    },
    **{f"{prefix}Hz": f"(?i:{prefix}Hz)" for prefix in ("", "k", "M", "G")},
    "ns": "ns|nanoseconds?|纳秒",
    "μs": "[uμ]s|microseconds?|微秒",
    "ms": "ms|milliseconds?|毫秒",
    "seconds": "s|secs?|seconds?|秒",
    "minutes": "mins?|minutes?|分钟",
    "hours": "h|hours?|小时",
    "days": "days?|天",
    "weeks": "weeks?|周(?!期)|星期",
    "cycles": "(?i:cycles?)|(?:时钟)?周期|拍",
    "%": "%|percent",
    "times": "times|倍",
}
_UNIT = lazy_pattern(
    rf"(?<![\w.])(\d+(?:[.,]\d+)*)[ -]?个?(?:{'|'.join(f'({unit})' for unit in _UNITS.values())})(?!\w)", re.ASCII
)
_NEGATIVE = lazy_pattern(r"(?:(?<![\w)\]%.-])-|负|negative |minus )(\d+(?:\.\d+)?)", re.ASCII)
# A minus between two words, as in `n - 1`, is spaced in many ways.
_MAYBE_NEGATIVE = lazy_pattern(r"(-\s*|负|减去?|negative |minus )?(?<![\d.])(\d+(?:\.\d+)?)(?!\.?\d)")
_INTERVAL = lazy_pattern(r"([\[(])\s*([-+\w.^*/∞π ]+,[-+\w.^*/∞π ]+?)\s*([\])])", re.ASCII)


def numbers(texts: Texts) -> Iterator[str]:
    for zh, en in texts.cells:
        if _NUMERAL.search(zh) or _DIGIT.search(en):
            yield from _numbers(zh, en)


def _digits_of_both(zh: str, en: str) -> tuple[list[Number], list[Number]]:
    left, right = in_digits(zh), in_digits(en)
    left, right = _read_alike(left, right), _read_alike(right, left)
    # One page may number its steps or sections in a scheme of its own.
    depths = [found[1].count(".") if (found := _NUMBERING.match(text)) else None for text in (zh, en)]
    for side, depth in zip((left, right), depths, strict=True):
        if depth is not None and depths[0] != depths[1]:
            side[0] = side[0]._replace(is_free=False)
    return left, right


def _numbers(zh: str, en: str) -> Iterator[str]:
    left, right = _digits_of_both(zh, en)
    numerals = in_chinese(zh)
    counts = counts_among(numerals, zh)
    if not counts and [number.value for number in left] == [number.value for number in right]:
        return
    words = in_english(en)
    # A repeated number may be said once, and a number in words is often none at all. A swap is sure.
    lost = _surplus(left + counts, right + words)
    figurative = {said for said in {number[:2] for number in words} if _is_figurative(*said, zh)}
    gained = _surplus(right + [number for number in words if number[:2] not in figurative], left + numerals)
    if lost and gained:
        yield differing(lost[0].written, gained[0].written)
        return
    for number in _absent(filter(set(left).__contains__, lost), right + words, en):
        yield only_in("zh", f"the number {number.written}")
    for number in _absent(filter(set(right).__contains__, gained), left + numerals, zh):
        yield only_in("en", f"the number {number.written}")


def _read_alike(these: list[Number], those: list[Number]) -> list[Number]:
    """In `[1,128]` the comma sets off no thousands, which shows where the other text has `[1, 128]`."""
    known = {number.value for number in those}
    read = []
    for number in these:
        parts = number.written.split(",")
        is_list = len(parts) > 1 and number.value not in known and not known.isdisjoint(parts)
        read += [number._replace(value=part, written=part) for part in parts] if is_list else [number]
    return read


def _is_figurative(value: str, written: str, zh: str) -> bool:
    if value in ("0", "1"):
        return "第" not in zh if written == "first" else not re.search(r"第|\d个|[二两三四五六七八九十]", zh)
    return is_hinted(value, zh)


def _surplus(these: list[Number], those: list[Number]) -> list[Number]:
    extra = Counter(number.value for number in these) - Counter(number.value for number in those)
    return [number for number in these if number.value in extra and number.is_free]


def _absent(these: Iterable[Number], those: list[Number], text: str) -> list[Number]:
    known = {number.value for number in those}
    known.update(digit for number in those if re.fullmatch(r"0\d{3,}", number.written) for digit in number.written)
    # "1 to 4" stands for 1, 2, 3 and 4.
    known.update(str(k) for low, high in _RANGE.findall(text) for k in range(int(low), int(high)))
    unknown = [number for number in these if number.value not in known]
    hinted = {value for value in {number.value for number in unknown} if is_hinted(value, text)}
    return [number for number in unknown if number.value not in hinted]


def units(texts: Texts) -> Iterator[str]:
    for zh, en in texts.cells:
        if left := _units_by_number(zh):
            right = _units_by_number(en)
            for number in sorted(left.keys() & right.keys()):
                if (lost := left[number] - right[number]) and (gained := right[number] - left[number]):
                    yield differing(f"{number} {min(lost)}", f"{number} {min(gained)}")


def _units_by_number(text: str) -> dict[str, Counter[str]]:
    found: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for each in _UNIT.finditer(text):
        found[each[1].replace(",", "")][list(_UNITS)[(each.lastindex or 2) - 2]] += 1
    return found


def signs(texts: Texts) -> Iterator[str]:
    for zh, en in texts.cells:
        if "-" in zh or "-" in en:
            for number in _lost_signs(zh, en):
                yield differing(f"-{number}", number)
            for number in _lost_signs(en, zh):
                yield differing(number, f"-{number}")


def _lost_signs(text: str, other: str) -> Iterator[str]:
    negative, marks = Counter(_NEGATIVE.findall(text)), defaultdict(list)
    for mark, number in _MAYBE_NEGATIVE.findall(other) if negative else ():
        marks[number].append(mark)
    for number, times in negative.items():
        if sum(map(bool, marks[number])) < times and "" in marks[number]:
            yield number


def intervals(texts: Texts) -> Iterator[str]:
    if "," in texts.zh.plain and (left := _intervals(texts.zh.plain)):
        right = _intervals(texts.en.plain)
        gained = defaultdict(list)
        for interval in right - left:
            gained[interval[1:-1]].append(interval)
        yield from (differing(lost, other) for lost in left - right for other in gained[lost[1:-1]])


def _intervals(text: str) -> Counter[str]:
    return Counter("".join(found[0].split()).replace("π", "pi") for found in _INTERVAL.finditer(text))
