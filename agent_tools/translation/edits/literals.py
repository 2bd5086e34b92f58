"""Carries changed numbers, names, code and links into a translation whose words can stay."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Indel

from agent_tools.translation.edits.relink import Linker, Unsure
from agent_tools.translation.rules.numerals import in_chinese, in_english, is_hinted
from agent_tools.translation.tokens import Language, Token, of_kind, opened, other, tokenize, with_punctuation_of
from agent_tools.workspace.patterns import lazy_pattern

# How many tokens before and after a change are tried as its context, to find its one place in the translation.
_CONTEXTS = ((0, 0), (1, 0), (0, 1), (1, 1), (2, 0), (0, 2), (2, 2), (3, 3))
_NOT_NOUNS = frozenset("and as at by for from if in is on or to when with".split())  # noqa: SIM905
_DOUBLED_WORD = lazy_pattern(r"\b([a-z]+) \1\b", re.IGNORECASE)
# English has no one mark for these.
_CHINESE_MARKS = lazy_pattern("——|……|[《》「」【】！？]")
_Fragment = tuple[str, ...]


class NeedsWords(Exception):
    """The change has no one place in the translation, so a translator has to make it."""


class _Difference(NamedTuple):
    """Tokens i1:i2 of a stretch between two words became tokens j1:j2."""

    old: Sequence[Token]
    new: Sequence[Token]
    i1: int
    i2: int
    j1: int
    j2: int


def carry_literals(old: str, new: str, target: str, linker: Linker) -> str:
    """`old` and `new` are two versions of a source text that have the same words."""
    language = linker.pair.language
    differences = list(_differences(old, new, language))
    edits = [] if not differences else _Placer(old, new, target, linker, differences).edits()
    edits += _link_edits(old, new, target, linker, differences)
    doubled = len(_DOUBLED_WORD.findall(target))
    position, unclosed = len(target), _unclosed(target) + _unclosed(new) - _unclosed(old)
    for start, end, text in sorted(set(edits), reverse=True):
        if end > position:
            raise NeedsWords
        target, position = target[:start] + text + target[end:], start
    if _unclosed(target) != unclosed or len(_DOUBLED_WORD.findall(target)) > doubled:
        raise NeedsWords
    return target


def _unclosed(text: str) -> int:
    return sum(map(text.count, "(（[")) - sum(map(text.count, ")）]"))


def _compared(tokens: Sequence[Token]) -> _Fragment:
    return tuple("\0link" if token.kind == "link" else token.text for token in tokens)


def _stretches(text: str, language: Language) -> dict[int, list[Token]]:
    """The tokens between words, by how many characters of wording come before them."""
    stretches: defaultdict[int, list[Token]] = defaultdict(list)
    written = 0
    for token in tokenize(text, language):
        if token.kind == "word":
            written += len(token.text)
        else:
            stretches[written].append(token)
    # The stops and commas next to a word belong to the sentence, which each language punctuates in its own way.
    for tokens in stretches.values():
        for edge in (0, -1):
            while tokens and tokens[edge].text in ",.;:!?":
                tokens.pop(edge)
    return stretches


def _differences(old: str, new: str, language: Language) -> Iterator[_Difference]:
    before, after = _stretches(old, language), _stretches(new, language)
    for place in sorted(before.keys() | after.keys()):
        was, now = before[place], after[place]
        runs = Indel.opcodes(_compared(was), _compared(now))
        is_expression = any(token.text in "+*/=<>" for token in now if token.kind == "symbol") and any(
            token.kind == "name" for token in now
        )
        i = j = 0
        for i2, j2, size in runs.as_matching_blocks():
            if any(
                token.kind != "punctuation" or (is_expression and token.text in "()!")
                for token in (*was[i:i2], *now[j:j2])
            ):
                yield _Difference(was, now, i, i2, j, j2)
            i, j = i2 + size, j2 + size


def _link_edits(
    old: str, new: str, target: str, linker: Linker, differences: list[_Difference]
) -> list[tuple[int, int, str]]:
    """Edits for the links that stand where they stood and lead somewhere else."""
    was, now, own = (of_kind(text, linker.pair.language, "link") for text in (old, new, target))
    gone = {token for each in differences for token in each.old[each.i1 : each.i2]}
    come = {token for each in differences for token in each.new[each.j1 : each.j2]}
    staying = [i for i, link in enumerate(was) if link not in gone]
    edits, partners = [], None
    for i, link in zip(staying, (link for link in now if link not in come), strict=True):
        if was[i].text == link.text:
            continue
        partners = partners or linker.partners([each.text for each in was], [each.text for each in own])
        if i in partners:
            partner = own[partners[i]]
            edits.append((partner.start, partner.end, linker.follow(was[i].text, link.text, partner.text)))
        elif linker.localise(link.text) not in (each.text for each in own):
            raise Unsure(f"the source now links to {link.text}, and no link in the translation stands for the old one")
    return edits


class _Placer:
    def __init__(self, old: str, new: str, target: str, linker: Linker, differences: list[_Difference]) -> None:
        self.old, self.new, self.target, self.linker, self.differences = old, new, target, linker, differences
        self.language = linker.pair.language
        self.in_old, self.in_new = (_compared(tokenize(text, self.language)) for text in (old, new))
        self.tokens: list[Token] = []
        for token in tokenize(target, self.language):
            # Code or math with Chinese in it is compared piece by piece, so its translation has to be too.
            translated = (
                token.kind in ("code", "math") and token.text[0] in self.in_old and token.text not in self.in_old
            )
            self.tokens += opened(target, token, self.language) if translated else [token]
        self.in_target = _compared(self.tokens)

    def edits(self) -> list[tuple[int, int, str]]:
        return [edit for difference in self.differences for edit in self._place(difference)]

    def _place(self, difference: _Difference) -> list[tuple[int, int, str]]:
        old, new, i1, i2, j1, j2 = difference
        if any(token.kind == "number" and self._is_also_in_words(token.text) for token in old[i1:i2]):
            raise NeedsWords
        resized = i1 == i2 or j1 == j2
        # English puts "and" before a list's last item, so an item comes or goes only between two others.
        in_list = any(token.text in ",;" for token in (*old[i1:i2], *new[j1:j2]))
        satisfied = False
        for before, after in _CONTEXTS:
            if before > min(i1, j1) or after > min(len(old) - i2, len(new) - j2):
                continue
            context = [*old[i1 - before : i1], *old[i2 : i2 + after]]
            # What comes or goes has to hold on to a name or number, or stand between two tokens that stay.
            holds = context if before and after else context[-1:] if before else context[:1]
            if resized and all(token.kind == "punctuation" for token in holds):
                continue
            if in_list and not (before and after and _list_goes_on(difference)):
                continue
            was, now = _compared(old[i1 - before : i2 + after]), _compared(new[j1 - before : j2 + after])
            places, count = _find(self.in_target, was), len(_find(self.in_old, was))
            as_in_new = all(len(_find(self.in_target, each)) == len(_find(self.in_new, each)) for each in (was, now))
            if as_in_new and len(_find(self.in_new, now)) > len(_find(self.in_old, now)):
                return []
            satisfied |= as_in_new
            if len(places) == count and (count == 1 or (not context and count == self._repeats(difference))):
                return [self._edit(difference, place + before, before, after) for place in places]
        if satisfied or self._only_respaced(difference):
            return []
        raise NeedsWords

    def _is_also_in_words(self, number: str) -> bool:
        """If both texts also spell the number out, the digits of one may be the word of the other."""
        chinese, english = (self.old, self.target) if self.language == "zh" else (self.target, self.old)
        if not any(each.value == number for each in in_chinese(chinese)):
            return False
        return any(each.value == number for each in in_english(english)) or is_hinted(number, english)

    def _repeats(self, difference: _Difference) -> int:
        return [_sides(each) for each in self.differences].count(_sides(difference))

    def _only_respaced(self, difference: _Difference) -> bool:
        was, now = ("".join("".join(side).split()).lower() for side in _sides(difference))
        return was == now

    def _edit(self, difference: _Difference, first: int, before: int, after: int) -> tuple[int, int, str]:
        old, new, i1, i2, j1, j2 = difference
        last = first + i2 - i1
        if i1 < i2 and j1 < j2:
            start, end = self.tokens[first].start, self.tokens[last - 1].end
            text = self.new[new[j1].start : new[j2 - 1].end]
            self._refuse_changed_grammar(old[i1:i2], new[j1:j2], first, last)
        else:
            # The spacing comes along, from the neighbouring token on.
            start = self.tokens[first - 1].end if before else self.tokens[first].start
            end = self.tokens[last].start if after else self.tokens[last - 1].end
            text_start = new[j1 - 1].end if before else new[j1].start
            text = self.new[text_start : new[j2].start if after else new[j2 - 1].end]
        for link in reversed([token for token in new[j1:j2] if token.kind == "link"]):
            text = text.replace(self.new[link.start : link.end], self.linker.localise(link.text), 1)
        text = " " * (text.startswith("（") and before > 0) + with_punctuation_of(other(self.language), text)
        if self.language == "zh" and _CHINESE_MARKS.search(text):
            raise NeedsWords
        return start, end, self._spaced(text, start, end, difference)

    def _spaced(self, text: str, start: int, end: int, difference: _Difference) -> str:
        _, new, i1, i2, j1, j2 = difference
        if (i1 == i2 or j1 == j2) and self.target[end : end + 1].strip():
            text = _in_list_style(text, self.target[start - 1 : start], self.target[start : start + 1])
        # Chinese needs no space beside a name, and English does.
        if self.language == "zh" and text and i1 == i2:
            if j2 == len(new) and self.target[end : end + 1].isalnum():
                text += " "
            if j1 == 0 and self.target[start - 1 : start].isalnum():
                text = " " + text
        return text

    def _refuse_changed_grammar(self, old: Sequence[Token], new: Sequence[Token], first: int, last: int) -> None:
        """Keeps `1 core` from becoming `2 core`, `2nd` from becoming `3nd`, `an 8x` from becoming `an 4x`, and the
        article `A` from being taken for a matrix.
        """
        if self.language != "zh":
            return
        starts_sentence = first == 0 or self.in_target[first - 1] in ".:|>"
        if old[0].text == "a" or (old[0].text == "A" and starts_sentence):
            raise NeedsWords
        article = next((text.lower() for text in reversed(self.in_target[:first]) if text not in "*_["), "")
        if article in ("a", "an") and article not in self.in_old and _takes_an(old[0].text) != _takes_an(new[0].text):
            raise NeedsWords
        if old[-1].kind == "number" and last < len(self.tokens):
            noun = self.in_target[last]
            is_noun = noun.isalpha() and noun not in self.in_old and noun not in _NOT_NOUNS
            if (is_noun and "1" in (old[-1].text, new[-1].text)) or noun in ("st", "nd", "rd", "th"):
                raise NeedsWords


def _in_list_style(text: str, mark: str, gap: str) -> str:
    """Items that come or go after a comma get the translation's own comma, and its space or lack of one."""
    if mark in ("、", "，"):
        for comma in reversed([token for token in of_kind(text, "en", "punctuation") if token.text == ","]):
            text = text[: comma.start] + mark + text[comma.end :].lstrip(" ")
        return text.lstrip(" ")
    if mark == "," and gap == " ":
        return " " + text.lstrip(" ") + " " * text.endswith(",")
    return text


def _takes_an(text: str) -> bool:
    return bool(re.match(r"`*(?:[aeioAEIO]|8|1[18](?!\d)|[FHLMNRSX](?![a-z]))", text))


def _list_goes_on(difference: _Difference) -> bool:
    old, new, _i1, i2, j1, j2 = difference
    last = new[j2 - 1] if j2 > j1 else old[i2 - 1]
    return last.text in ",;" or old[i2].text in ",;)]}>"


def _sides(difference: _Difference) -> tuple[_Fragment, _Fragment]:
    old, new, i1, i2, j1, j2 = difference
    return _compared(old[i1:i2]), _compared(new[j1:j2])


def _find(tokens: _Fragment, fragment: _Fragment) -> list[int]:
    size = len(fragment)
    return [k for k, token in enumerate(tokens) if token == fragment[0] and tokens[k : k + size] == fragment]
