"""The second witness: whether the words bear out a pairing that history and place suggest."""

from agent_tools.glossary.glosses import overlap
from agent_tools.markdown.blocks import IN_CODE, Block
from agent_tools.markdown.parser import CHINESE
from agent_tools.translation.provenance.alignment import FIRM, POOR, block_score, content_score
from agent_tools.translation.provenance.ledger import Entry, Ledger
from agent_tools.translation.rules import code, names, negation, numbers
from agent_tools.translation.rules.texts import Texts
from agent_tools.translation.tokens import Language

SPLIT = "it changed, and the two pages seem to divide this text into paragraphs differently"
MISPAIRED = "the source changed here, and the translation's words seem to belong to another block"
UNCONFIRMED = "its source seems to be deleted, but their words do not match; delete it if that is right"
SAYS_MORE = "its source was deleted, but it says more than the source did; delete what no longer holds"

# How many entries to each side may hold a block's real partner.
_REACH = 30
# Another pairing is believed if it scores this much more.
_BETTER = 0.25
# With this many words, a translation shares at least `_LEAST_SHARE` of them with its source, 998 times in 1,000.
_ENOUGH_WORDS, _LEAST_SHARE = 8, 0.25
_CONFIRMING_SHARE = 0.33
_MANY_OWN_WORDS = 5
_FACTS = (code.code_lines, code.inline_code, names.names, numbers.numbers, negation.negation)


class Agreement:
    """Each `against_…` takes the index of an entry with an origin and a target, and returns a doubt or nothing."""

    def __init__(self, ledger: Ledger, language: Language) -> None:
        self.ledger, self.language = ledger, language

    def against_editing(self, k: int) -> str:
        origin, target = self._sides(k)
        if origin.key == target.key or not origin.body:
            return ""
        rivals = self.ledger[max(0, k - _REACH) : k + _REACH]
        own = block_score(origin, target, self.language)
        if origin.kind == "code" and own < POOR and not CHINESE.search(origin.body + target.body):
            return MISPAIRED
        return MISPAIRED * any(self._gain(origin, target, rival) > own + _BETTER for rival in rivals)

    def is_ahead(self, k: int, source: Block) -> bool:
        """Whether the translation is plainly nearer to today's source than to the text that it is taken to render."""
        origin, target = self._sides(k)
        return block_score(source, target, self.language) >= max(FIRM, block_score(origin, target, self.language) + 1)

    def against_rewording(self, k: int) -> str:
        return SPLIT if self._is_split_differently(k) else self.against_editing(k)

    def against_moving(self, k: int) -> str:
        return self.against_editing(k) or MISPAIRED * self._is_contradicted(k)

    def against_deleting(self, k: int) -> str:
        if doubt := self.against_rewording(k):
            return doubt
        if not (self._is_confirmed(k) or self._is_hemmed_in(k)) or self._has_other_facts(k):
            return UNCONFIRMED
        return SAYS_MORE * self._says_more(k)

    def _sides(self, k: int) -> tuple[Block, Block]:
        origin, target = self.ledger[k][:2]
        assert origin and target
        return origin, target

    def _texts(self, k: int) -> tuple[str, str]:
        origin, target = self._sides(k)
        return (origin.body, target.body) if self.language == "zh" else (target.body, origin.body)

    def _gain(self, origin: Block, target: Block, rival: Entry) -> float:
        """What the pair's score would come to if it traded partners with `rival`."""
        theirs = block_score(rival.origin, target, self.language) if rival.origin else 0
        ours = block_score(origin, rival.target, self.language) if rival.target else 0
        if rival.origin and rival.target:
            held = block_score(rival.origin, rival.target, self.language)
            # Three blocks may have changed places, so one side of the trade may be poor.
            plainly = min(max(theirs, ours), max(theirs, ours) - held + block_score(origin, target, self.language))
            return max(theirs + ours - held, plainly - _BETTER)
        return max(theirs, ours) - _BETTER

    def _is_confirmed(self, k: int) -> bool:
        origin, target = self._sides(k)
        if origin.key == target.key or origin.kind in ("open", "close"):
            return True
        shared, score = overlap(*self._texts(k)), content_score(origin.body, target.body, self.language)
        if origin.kind == "code" or shared.chinese < 2:
            return score > 0 or (shared.share >= 0.5 and score > -1)
        return min(shared.share, shared.chinese_found / shared.chinese) >= _CONFIRMING_SHARE and score > -1.2

    def _has_other_facts(self, k: int) -> bool:
        """Two rows about two products may have the same words."""
        origin, target = self._sides(k)
        if origin.key == target.key or origin.kind in ("open", "close", "comment"):
            return False
        kind = {"code": "line of code", "row": "table row", "head": "table row"}.get(origin.kind, origin.kind)
        texts = Texts(origin.body, target.body, self.language, kind, origin.info)
        return any(any(rule(texts)) for rule in _FACTS)

    def _is_contradicted(self, k: int) -> bool:
        shared = overlap(*self._texts(k))
        is_long = shared.chinese * 2 >= _ENOUGH_WORDS and shared.words >= _ENOUGH_WORDS
        return is_long and shared.share < _LEAST_SHARE and not self._is_confirmed(k)

    def _is_hemmed_in(self, k: int) -> bool:
        """A block too short to speak for itself is known by its neighbours, if none of them could be it."""
        origin, target = self._sides(k)
        kind, score = target.kind, content_score(origin.body, target.body, self.language)
        if kind not in IN_CODE and (overlap(*self._texts(k)).words >= _ENOUGH_WORDS or score < -1.2):
            return False
        for near in (k - 1, k + 1):
            entry = self.ledger[near] if 0 <= near < len(self.ledger) else Entry(None, None)
            block = entry.target or entry.origin
            if block and block.kind == kind and not (entry.origin and entry.target and self._is_confirmed(near)):
                return False
        return True

    def _says_more(self, k: int) -> bool:
        """Whether the translators added a sentence of their own to it."""
        origin, target = self._sides(k)
        if self.language != "zh" or origin.kind in IN_CODE:
            return False
        shared = overlap(origin.body, target.body)
        own_words = shared.english - shared.english_found
        return own_words >= _MANY_OWN_WORDS and shared.english > 2 * shared.chinese + 1

    def _is_split_differently(self, k: int) -> bool:
        """Whether one side makes two paragraphs of what the other has as this one."""
        origin, target = self._sides(k)
        if origin.kind != "paragraph":
            return False
        alone = block_score(origin, target, self.language)
        for beside in self.ledger[max(k - 1, 0) : k + 2]:
            extra = beside.origin or beside.target
            if extra and extra.kind == "paragraph" and not (beside.origin and beside.target):
                sides = (_joined(origin, extra), target) if beside.origin else (origin, _joined(target, extra))
                if block_score(*sides, self.language) > alone + 0.1 or self._explains_more(k, *sides):
                    return True
        return False

    def _explains_more(self, k: int, origin: Block, target: Block) -> bool:
        """Whether, with its neighbour joined to one side, far more of the other side's words are found."""
        alone = overlap(*self._texts(k))
        joined = overlap(*((origin.body, target.body) if self.language == "zh" else (target.body, origin.body)))
        if joined.chinese == alone.chinese:
            return joined.chinese_found - alone.chinese_found > alone.chinese / 3
        return joined.english_found - alone.english_found > alone.english / 3

    def may_be_elsewhere(self, origin: Block) -> bool:
        """Whether a block that only the translation seems to have could render this one after all."""
        strays = (entry.target for entry in self.ledger if entry.target and not entry.origin)
        return origin.kind not in IN_CODE and any(block_score(origin, stray, self.language) > 0 for stray in strays)


def _joined(block: Block, other: Block) -> Block:
    return block._replace(body=f"{block.body} {other.body}", key=block.key + other.key)
