"""Turns an address in a built program into the source line that it came from."""

import posixpath
import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

# For each compiler run whose code issues instructions. A kernel is not inlined, so line tables are enough.
# The version comes first: after the other flag, it would turn on all debug information.
DEBUG_FLAGS = ("-gdwarf-4", "-gline-tables-only", "-fdebug-compilation-dir=.")
_OF_A_FUNCTION = {"DW_AT_low_pc", "DW_AT_high_pc", "DW_AT_name", "DW_AT_decl_line"}


class Line(NamedTuple):
    path: str
    line: int

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


class _Span(NamedTuple):
    start: int
    end: int
    line: Line


def calling_line(program: str, return_offset: int) -> Line | None:
    """The line of a call, from where it returns to. None if that code has no debug information."""
    spans, address = _spans(program), return_offset - 1
    at = bisect_right(spans, address, key=lambda span: span.start)
    return spans[at - 1].line if at and address < spans[at - 1].end else None


def calling_function(program: str, return_offset: int) -> str:
    """Its name, with no scope or template arguments. Empty unless the build has kept the names."""
    functions, address = _functions(program), return_offset - 1
    at = bisect_right(functions, address, key=lambda function: function[0])
    return functions[at - 1][2] if at and address < functions[at - 1][1] else ""


@lru_cache(maxsize=8)
def _functions(program: str) -> list[tuple[int, int, str]]:
    found = []
    with _debug_information(program) as (dwarf, base):
        units = (unit for unit in dwarf.iter_CUs() if unit["version"] <= 4) if dwarf else ()
        for entry in (entry.attributes for unit in units for entry in unit.iter_DIEs()):
            if entry.keys() >= _OF_A_FUNCTION and (start := entry["DW_AT_low_pc"].value):
                name = entry["DW_AT_name"].value.decode(errors="replace")
                found.append((start - base, start - base + entry["DW_AT_high_pc"].value, re.split(r"\b<", name)[0]))
    return sorted(found)


@lru_cache(maxsize=8)
def _spans(program: str) -> list[_Span]:
    spans: list[_Span] = []
    with _debug_information(program) as (dwarf, base):
        tables = filter(None, map(dwarf.line_program_for_CU, dwarf.iter_CUs())) if dwarf else ()
        spans += (span for table in tables for span in _table_spans(table, base))
    return sorted(spans)


@contextmanager
def _debug_information(program: str) -> Iterator[tuple[Any, int]]:
    """None if there is none, and the program's first address. A report without its calls is still a report."""
    from elftools.common.exceptions import DWARFError, ELFError
    from elftools.elf.elffile import ELFFile

    dwarf, base = None, 0
    with suppress(OSError, ELFError), open(program, "rb") as file:
        elf = ELFFile(file)
        if elf.get_section_by_name(".debug_line"):
            base = min(segment["p_vaddr"] for segment in elf.iter_segments("PT_LOAD"))
            dwarf = elf.get_dwarf_info(relocate_dwarf_sections=False, follow_links=False)
    with suppress(ELFError, DWARFError):
        yield dwarf, base


def _table_spans(table: Any, base: int) -> Iterator[_Span]:
    if table["version"] > 4:  # not ours: the compiler's own library
        return
    folders = [b".", *table["include_directory"]]
    names = [posixpath.join(folders[entry.dir_index], entry.name) for entry in table["file_entry"]]
    paths = ["", *(posixpath.normpath(name.decode(errors="replace")) for name in names)]
    states = [entry.state for entry in table.get_entries() if entry.state]
    start = 0
    for state, following in pairwise(states):
        start = start or state.address or -1
        # The linker moves the lines of a function that it drops to address 0.
        if state.end_sequence:
            start = 0
        elif start > 0 and state.line and following.address > state.address:
            yield _Span(state.address - base, following.address - base, Line(paths[state.file], state.line))
