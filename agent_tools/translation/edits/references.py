"""Reference links, whose labels a translation may share with its source or choose for itself."""

import re
from collections.abc import Callable

from agent_tools.translation.tokens import CODE_SPAN

_REFERENCE = re.compile(
    rf"{CODE_SPAN}|(?<![\\\]])\[(?P<text>(?:[^\[\]\n]|\[[^\[\]\n]*\])+)\](?:\[(?P<label>[^\[\]\n]*)\]|(?!\(|:\s+\S*[/.#]))"
)


class References:
    def __init__(self, counterparts: dict[str, str]) -> None:
        """`counterparts` maps each label that the source defines to the one that serves in the translation."""
        self._to_target = {_folded(label): own for label, own in counterparts.items()}
        self._to_source = {_folded(own): label for label, own in counterparts.items()}
        self._to_source |= {_folded(label): label for label in counterparts}

    def as_in_source(self, text: str) -> str:
        """Writes each reference in full and with the source's label, so that two texts can be compared."""

        def in_full(found: re.Match[str], label: str) -> str:
            return f"[{found['text']}][{self._to_source[label]}]" if label in self._to_source else found[0]

        return self._replace(text, in_full)

    def localise(self, text: str) -> str:
        def with_own_label(found: re.Match[str], label: str) -> str:
            own = self._to_target.get(label, label)
            return found[0] if _folded(own) == label else f"[{found['text']}][{own}]"

        return self._replace(text, with_own_label)

    def _replace(self, text: str, respell: Callable[[re.Match[str], str], str]) -> str:
        if not self._to_source:
            return text
        return _REFERENCE.sub(
            lambda found: respell(found, _folded(found["label"] or found["text"])) if found["text"] else found[0], text
        )


def _folded(label: str) -> str:
    return " ".join(label.casefold().split())
