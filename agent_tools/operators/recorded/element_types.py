"""The dtypes of an example's buffers, which often are plain bytes in its host code."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from agent_tools.cpp.dtypes import DTYPES, torch_name
from agent_tools.operators.recorded.shapes import script_arrays

# How the CPU model's compiler spells the types. PyTorch has few operations for unsigned ones.
_SPELLINGS = {
    "BF16": "bfloat16", "F16": "float16", "E4M3": "float8_e4m3fn", "E5M2": "float8_e5m2", "E8M0": "float8_e8m0fnu",
    "signed char": "int8", "char": "int8", "short": "int16", "int": "int32", "long": "int64", "long long": "int64",
    "unsigned char": "uint8", "unsigned short": "int16", "unsigned int": "int32", "unsigned long": "int64",
}  # fmt: skip


def dtype_of(key: str, folders: Sequence[Path]) -> str:
    """Bytes, unless all runs agree."""
    dtype, *others = {_in_one_run(key, folder) for folder in folders}
    is_whole = all((folder / key).stat().st_size % (DTYPES[dtype].bits // 8) == 0 for folder in folders)
    return dtype if is_whole and not others else "uint8"


def _in_one_run(key: str, folder: Path) -> str:
    named, held = _types(folder / f"{key}.type")
    is_unknown = not named and held in ("", "uint8")
    written = {one.dtype for one in script_arrays(folder, key) if "float" in one.dtype or is_unknown} & DTYPES.keys()
    if named == "packed":
        return "uint8"
    if "float" in held or len(written) == 1:
        return held if "float" in held else written.pop()
    # An example that also takes bfloat16 may count those bytes as half's. Its typed buffers then show that.
    if named == "float16" and any(_types(path) == ("float16", "bfloat16") for path in folder.glob("*.type")):
        return "bfloat16"
    return named or (held if held in DTYPES else "uint8")


def _types(path: Path) -> tuple[str, str]:
    """The type by which the example counts the bytes, and that of its buffer on the host. Empty if unknown."""
    found = re.search(r"Named = (.*), Held = (.*?), Sizes", path.read_text("utf-8", "replace"))
    return (_torch_name(found[1]), _torch_name(found[2])) if found else ("", "")


def _torch_name(spelling: str) -> str:
    if "Packed" in spelling:
        return "packed"
    small = re.search(r"SmallFloat<[\w:]*?(\w+),", spelling)
    return _SPELLINGS.get(small[1] if small else spelling) or torch_name(spelling) or ""
