"""Tells where a wrong form may be a literal: a value that a user types, a tag, or the name of a link's target.

Such a form is reported and never fixed, since `L2Cache` as an option's value must stay as it is.
"""

import re
from functools import cached_property
from urllib.parse import unquote

from agent_tools.markdown.parser import some_events
from agent_tools.workspace.patterns import lazy_pattern

# Two words in one, as in `PipeUtilization`, `Ascend910B` and `aic_metrics`.
_IDENTIFIER = r"[A-Za-z][A-Za-z0-9]*(?:[a-z][A-Z0-9]|\\?_[A-Za-z0-9])[A-Za-z0-9_\\]*"
_KINDS = r"取值|枚举|选项|参数|标签|字段|宏|变量|关键字|类型名|类名|目录|文件夹|字符串"
_ENGLISH_KINDS = r"(?<![a-z])(?:values?|enums?|options?|param(?:eter)?s?|arguments?|tags?|fields?|macros?|keywords?|"
_ENGLISH_KINDS += r"variables?|folders?|director(?:y|ies)|strings?)(?![a-z])|Tag\b"
_NAMES_VALUES = lazy_pattern(rf"{_KINDS}|可选值|默认值|配置项|采集项|{_ENGLISH_KINDS}", re.IGNORECASE)
_GIVES_VALUE = lazy_pattern(
    rf"""(?:(?:[设配]置|设定?|指定|默认|缺省|值|命名|改|填)[为成是]|填[写入]|传入|输入|键入|可选值?|默认值?|{_KINDS}
        |(?<![a-z])(?:set(?:\ \S+){{0,4}}\ to|defaults?\ (?:to|is)|named|called|pass|specify|enter|one\ of)
        |(?:{_ENGLISH_KINDS})(?:\ (?:is|are|can\ be|to))?|[→⇒=]|=>)
        (?:为|是|如下|包括|有|支持)?[\s:：(（*]*(?:[\w-]+\s*(?:[、,/]|或者?|和|\ or\ |\ and\ )\s*)*+\Z""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)
# An option before it, or the start of what a program printed.
_QUOTES_PROGRAM = lazy_pattern(
    r"(?<![A-Za-z0-9-])--?[a-z][\w-]* \Z|\[(?:error|warn\w*|info)\]"
    r"|(?:报错|错误信息|回显|日志|打印|提示信息|\b(?:errors?|messages?|prints?|logs?|output))[^。.:：]{0,10}[:：][^。]*\Z",
    re.IGNORECASE,
)
_IS_VALUE = lazy_pattern(
    rf"\**\s*(?:[→⇒=]|[(（](?:%|[mun]?s)[)）]|列(?!表)|columns?\b|(?:这个|等)?(?:{_KINDS}|类(?!型|似|别)|{_ENGLISH_KINDS}))",
    re.IGNORECASE,
)
_JOINER = r"\s*(?:[、,，/]|或者?| or )\s*"
_NEIGHBOUR_BEFORE = lazy_pattern(rf"(`[^`]+`|{_IDENTIFIER}){_JOINER}(?:[A-Za-z]+{_JOINER})*\Z")
_NEIGHBOUR_AFTER = lazy_pattern(rf"(?:{_JOINER}[A-Za-z]+(?![A-Za-z0-9_]))*?{_JOINER}(`[^`]+`|{_IDENTIFIER})")
# What opens and what ends a label: a heading, a table cell, or the head of a list item.
_OPENS_LABEL = r"(?:^[ \t>]*(?:[-+*] |\d+[.)] |#+ )?|\||<(?:td|th|li|p)\b[^<>]*>)[ \t*`]*"
_ENDS_LABEL = r"[ \t*`]*(?:[:：|(（]|[-–—] |</|\r?$)"
_LABEL = lazy_pattern(rf"{_OPENS_LABEL}({_IDENTIFIER}|[A-Za-z0-9_]+)(?={_ENDS_LABEL})", re.MULTILINE)
# A cell that holds only a few names, such as `AtlasA2 + Ascend950`.
_NAME_LIST = r"(?:[A-Z0-9`]\w*+`?|[ ,/+、，()（）*])*+"
_CELL_BEFORE, _CELL_AFTER = lazy_pattern(rf"\|{_NAME_LIST}\Z", re.ASCII), lazy_pattern(rf"{_NAME_LIST}\|", re.ASCII)
_LINK_AFTER = lazy_pattern(r"\]\(<?([^()<>#]*)")
_NEARBY = 1500


class Literals:
    def __init__(self, data: bytes, name: str, wrong_forms: set[str]) -> None:
        self.data, self.name, self.wrong_forms = data, name, wrong_forms

    def may_hold(self, start: int, end: int, *, is_misspelt_code: bool) -> bool:
        form = self.data[start:end].decode()
        above = self.data[max(0, start - _NEARBY) : start].decode(errors="ignore")
        below = self.data[end : end + _NEARBY].decode(errors="ignore")
        before, after = above.rpartition("\n")[2][-200:], below.partition("\n")[0][:200]
        if _names_its_target(before, form, after):
            return True
        if not form.isascii() or form.islower() or is_misspelt_code:
            return False
        if _GIVES_VALUE.search(before) or _QUOTES_PROGRAM.search(before) or _IS_VALUE.match(after):
            return True
        neighbours = (_NEIGHBOUR_BEFORE.search(before), _NEIGHBOUR_AFTER.match(after))
        if any(found and self._is_code(found[1]) for found in neighbours):
            return True
        return self._is_label_of_value(above, form, below)

    def _is_label_of_value(self, above: str, form: str, below: str) -> bool:
        """Alone in a cell or at the head of an item, among identifiers or under a line that announces values."""
        text = above + form + below
        if not (_CELL_BEFORE.search(above[-60:]) and _CELL_AFTER.match(below)):
            opened = above.rfind("<") if above.rstrip(" \t*`").endswith(">") else len(above)
            from_its_line = _LABEL.finditer(text, above.rfind("\n", 0, max(opened, 0)) + 1)
            label = next((found for found in from_its_line if found.start(1) >= len(above)), None)
            if not label or label.span(1) != (len(above), len(above) + len(form)):
                return False
        if any(self._is_code(found[1]) for found in _LABEL.finditer(text)):
            return True
        return bool(_NAMES_VALUES.search(re.split(r"\n#+ ", above)[-1])) or form in self._in_code

    def _is_code(self, word: str) -> bool:
        return word.startswith("`") or (word not in self.wrong_forms and bool(re.fullmatch(_IDENTIFIER, word)))

    @cached_property
    def _in_code(self) -> set[str]:
        """A namespace before `::` does not count."""
        found = some_events(self.data, self.name, ("Code", "CodeBlock"), text_in=())
        code = b"\n".join(self.data[start:end] for _, _, start, end in found)
        return set(re.findall(r"\b\w++(?!::)", code.decode(), re.ASCII))


def _names_its_target(before: str, form: str, after: str) -> bool:
    link = _LINK_AFTER.match(after) if before.endswith("[") else None
    return bool(link and form in re.split("[/.]", unquote(link[1])))
