"""Reads the numbers in a text, whether they are written in digits, Chinese numerals or English words."""

import re
from decimal import Decimal
from typing import NamedTuple

from agent_tools.glossary.number_words import CHINESE_DIGITS, ORDINALS
from agent_tools.workspace.patterns import lazy_pattern

_DIGITS = lazy_pattern(
    r"(?<![0-9])(?P<digits>10\^\d\d?(?!\d)|0[xX][0-9a-fA-F]+|\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)*)"
    r"(?: ?(?P<scale>[百千]?[万亿]|千|thousand|million|billion))?",
    re.ASCII,
)
# The number of a step in the middle of a paragraph, a name with digits, or a row of digits such as 0123.
_NO_QUANTITY = lazy_pattern(r"(?<=[.;] )\d\.(?= )|\b(?:[A-Za-z_]+\d|\d+_[A-Za-z]|0\d{3})\w*", re.ASCII)
_SCALES = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8, "hundred": 100, "thousand": 1000}
_SCALES |= {"million": 10**6, "billion": 10**9, "百万": 10**6, "千万": 10**7, "百亿": 10**10, "千亿": 10**11}
_CHINESE_NUMERAL = lazy_pattern("[零一二三四五六七八九两十百千万亿]{1,24}")
_IDIOM = lazy_pattern("十分|[千万]万|万一|第?三方|三角|[二八十六]+进制|二分|零[散碎件]|百分|四舍五入|二次|两两|两者")
_CARDINALS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_MONTHS = "January February March April May June July August September October November December"
_COUNTS = {word: value for value, word in enumerate(_CARDINALS.split())} | ORDINALS
_COUNTS |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)} | {"twice": 2}
_ENGLISH_NUMERAL = lazy_pattern(
    rf"\b(?:({_TENS.replace(' ', '|')})[- ](?=(?:one|two|three|four|five|six|seven|eight|nine)\b))?"
    rf"({'|'.join(_COUNTS)}|hundred|thousand|million)\b(?: (hundred|thousand|million|billion))?"
)
_MONTH = lazy_pattern(rf"\b(?:{'|'.join(f'{month[:3]}(?:{month[3:]}|t)?' for month in _MONTHS.split())})\b")
# Words that can stand for a number, and need not.
_HINTS = {
    "0": r"\bno|zero|empty|零|无|空|清",
    "1": r"\ban?\b|once|\bone|single|each|every|\bper\b|next|last|previous|increment|decrement|\buni|odd|[单首每半]",
    "2": r"both|doubl|dual|half|halv|pair|binary|squar|even|\bbi|[双俩]|一半|[成配]对|后半|其次|平方",
    "3": r"\btri|thrice|cubic|立方",
    "4": r"\bqua[dr]",
    "8": r"\boct",
    "10": r"decimal",
    "16": r"hex",
}


class Number(NamedTuple):
    value: str
    written: str
    start: int
    end: int
    # False for the digits of a name, as in `Ascend950`, which the other language may write with a space.
    is_free: bool = True


def in_digits(text: str) -> list[Number]:
    in_names = {place for name in _NO_QUANTITY.finditer(text) for place in range(*name.span())}
    return [
        Number(_value(each), each[0], *each.span(), each.start() not in in_names) for each in _DIGITS.finditer(text)
    ]


def in_chinese(text: str) -> list[Number]:
    return [Number(str(_chinese_value(found[0])), found[0], *found.span()) for found in _CHINESE_NUMERAL.finditer(text)]


def in_english(text: str) -> list[Number]:
    numbers = []
    for found in _ENGLISH_NUMERAL.finditer(text.lower()):
        tens, word, scale = found.groups("")
        value = (_COUNTS.get(tens, 0) + _COUNTS.get(word, _SCALES.get(word, 0))) * _SCALES.get(scale, 1)
        numbers.append(Number(str(value), found[0], *found.span()))
    months = [month[:3] for month in _MONTHS.split()]
    return numbers + [Number(str(months.index(m[0][:3]) + 1), m[0], *m.span()) for m in _MONTH.finditer(text)]


def counts_among(numerals: list[Number], text: str) -> list[Number]:
    """The Chinese numerals that count something, which those in 一致 and 二进制 do not."""
    in_idioms = {place for idiom in _IDIOM.finditer(text) for place in range(*idiom.span())} if numerals else ()
    return [
        number
        for number in numerals
        if (text.endswith("第", 0, number.start) if number.value in ("0", "1") else number.start not in in_idioms)
    ]


def is_hinted(value: str, text: str) -> bool:
    return value in _HINTS and bool(re.search(_HINTS[value], text.lower()))


def _value(found: re.Match[str]) -> str:
    digits = found["digits"].replace(",", "").lower()
    if "^" in digits:
        return "1" + "0" * int(digits[3:])
    if digits.count(".") > 1 or digits.startswith("0x"):
        return digits
    if found["scale"]:
        return f"{(Decimal(digits) * _SCALES[found['scale']]).normalize():f}"
    return digits if "." in digits else digits.lstrip("0") or "0"


def _chinese_value(numeral: str) -> int:
    total = section = digit = 0
    for character in numeral:
        if character in CHINESE_DIGITS:
            digit = CHINESE_DIGITS[character]
        elif character in "万亿":
            total, section, digit = total + (section + digit or 1) * _SCALES[character], 0, 0
        else:
            section, digit = section + (digit or 1) * _SCALES[character], 0
    return total + section + digit
