"""Regular expressions that are compiled when they are first used.

The rules for pages have hundreds. Compiling them all would be a third of a command that looks at one page.
"""

import re
from typing import Any, AnyStr, cast


def lazy_pattern(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """Call its methods: the functions of `re` do not take it."""
    return cast(re.Pattern[AnyStr], _Lazy(pattern, flags))


class _Lazy:
    def __init__(self, pattern: str | bytes, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        # From now on Python finds the method without coming here.
        found = vars(self)[name] = getattr(re.compile(self.pattern, self._flags), name)
        return found
