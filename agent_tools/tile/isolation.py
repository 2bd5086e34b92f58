"""Builds many calls as one program, so that what does not compile costs only itself."""

import re
from collections.abc import Callable, Iterable
from typing import TypeVar

from agent_tools.cpu_model.diagnostics import BuildFailure

Item = TypeVar("Item")
# The file that the compiler believes the calls to be in, each on the line of its number.
_CALLS = "tile-calls"
_ERROR_START = re.compile(r"(?m)^(?=.*?:\d+:\d+: (?:fatal )?error: )")
_CALL_PLACE = re.compile(rf"(?m)^{_CALLS}:(\d+):\d+: ")


def numbered(functions: Iterable[str]) -> str:
    """Each function must be on one line."""
    return "".join([f'#line 1 "{_CALLS}"\n', *(f"{function}\n" for function in functions), '#line 1 "tile-main"\n'])


def build_what_can_be(
    items: list[Item], header_of: Callable[[Item], str], build: Callable[[list[Item]], None]
) -> dict[Item, str]:
    """Calls `build`, whose source has `numbered` functions, until it succeeds. Gives the errors of those left out."""
    if not items:
        return {}
    try:
        build(items)
    except BuildFailure as failure:
        log = failure.log
    else:
        return {}
    errors = [(_CALL_PLACE.search(error), error) for error in _ERROR_START.split(log)[1:]]
    blamed = {items[int(place[1]) - 1]: error for place, error in reversed(errors) if place}
    # An error in a header itself comes first. A later one without a place only follows from the one before it.
    if errors and errors[0][0]:
        return blamed | build_what_can_be([item for item in items if item not in blamed], header_of, build)
    headers = sorted(set(map(header_of, items)))
    if len(headers) == 1:
        return dict.fromkeys(items, next((error for place, error in errors if not place), log))
    # A header is broken in itself. It is likely to be one that the compiler named.
    suspects = [header for header in headers if any(header in error for place, error in errors if not place)]
    apart = suspects if 0 < len(suspects) < len(headers) else headers[: len(headers) // 2]
    halves = ([item for item in items if (header_of(item) in apart) == wanted] for wanted in (True, False))
    return {item: error for half in halves for item, error in build_what_can_be(half, header_of, build).items()}


def is_in_our_call(detail: str) -> bool:
    """Such an error means that we do not know how this version of the library is called."""
    return detail.startswith(f"{_CALLS}:")


def without_origin(detail: str) -> str:
    """The generated call is no place for a user to look."""
    return re.sub(rf" \(instantiated from {_CALLS}:\d+\)", "", re.sub(rf"^{_CALLS}:\d+:", "our call of it", detail))
