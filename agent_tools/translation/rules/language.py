"""The translation is written in its own language."""

from collections.abc import Iterator

from agent_tools.markdown.code import comments_and_strings, family_of
from agent_tools.markdown.parser import CHINESE
from agent_tools.translation.rules.texts import Texts
from agent_tools.translation.tokens import of_kind
from agent_tools.workspace.patterns import lazy_pattern

_CHINESE_RUN = lazy_pattern("[\u3400-\u9fff]+")
_PATH = lazy_pattern(r"(?<!\S)(?=\S{0,300}/)\S{1,500}\.(?:md|png|jpg|svg|pdf|html)\b")
_LANGUAGE_NAMES = frozenset(("中文", "简体中文", "简体", "繁體中文", "中文版", "中文文档"))


def chinese_left(texts: Texts) -> Iterator[str]:
    """Chinese in code or a path may be a real name or real data. A language switch names its language."""
    if texts.language == "en" or texts.translation.isascii():
        return
    prose = texts.en.prose
    if texts.kind == "line of code" and not texts.is_answer and (family := family_of(texts.info)) != "other":
        line = texts.translation
        prose = " ".join(
            line[start:end] for kind, start, end in comments_and_strings(line, family) if kind == "comment"
        )
    if left := [run for run in _CHINESE_RUN.findall(_PATH.sub("", prose)) if run not in _LANGUAGE_NAMES]:
        yield f"the English still holds Chinese: {left[0][:20]}"


def own_language(texts: Texts) -> Iterator[str]:
    if (
        texts.language == "en"
        and not CHINESE.search(texts.translation)
        and len(of_kind(texts.source, "en", "word")) > 2
    ):
        yield "it holds no Chinese"
