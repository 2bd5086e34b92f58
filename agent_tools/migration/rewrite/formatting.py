"""Formats the lines that a migration changed, in the checkout's own style."""

from __future__ import annotations

import difflib
import subprocess
from importlib import resources
from pathlib import Path

from agent_tools.workspace.errors import UserError


def format_changes(root: Path, path: str, old: bytes, new: bytes) -> bytes:
    matcher = difflib.SequenceMatcher(None, old.splitlines(), new.splitlines(), autojunk=False)
    ranges = [f"--lines={start + 1}:{end}" for kind, _, _, start, end in matcher.get_opcodes() if kind[0] in "ri"]
    if not ranges:
        return new
    # The wheel's own binary: its launcher would start another Python for each file.
    program = str(resources.files("clang_format") / "data/bin/clang-format")
    command = [program, "--style=file", "--fallback-style=none", f"--assume-filename={root / path}", *ranges]
    done = subprocess.run(command, input=new, capture_output=True)
    if done.returncode:
        cause = " ".join(done.stderr.decode(errors="replace").split())[:300]
        raise UserError(f"clang-format failed on {path}: {cause}; fix .clang-format")
    return done.stdout
