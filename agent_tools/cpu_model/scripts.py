"""Runs an example's Python scripts. Importing torch takes longer than most of them, so it is done once for all runs."""

import json
import os
import select
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from agent_tools.cpu_model.process import Limits, Outcome, Start, observe
from agent_tools.workspace import cancellation
from agent_tools.workspace.errors import UserError

# Seeds the generators that a data script uses, so that a run repeats.
SEEDED = """
import importlib.util, os, random, re, runpy, sys, types
del sys.argv[0]
sys.path[0] = os.path.dirname(sys.argv[0])
source = open(sys.argv[0], "rb").read()
for module, alias in re.findall(rb"(?m)^import (\\w+)(?: as (\\w+))?\\s*$", source):  # unused, it need not be there
    if len(re.findall(rb"\\b%s\\b" % (alias or module), source)) == 1 and not importlib.util.find_spec(module.decode()):
        sys.modules[module.decode()] = types.ModuleType(module.decode())
if b"tensorflow" in source and not importlib.util.find_spec("tensorflow") and importlib.util.find_spec("ml_dtypes"):
    if set(re.findall(rb"\\b(?:tf|tensorflow)\\.([\\w.]+)", source)) == {b"bfloat16.as_numpy_dtype"}:  # the same type
        bfloat16 = types.SimpleNamespace(as_numpy_dtype=__import__("ml_dtypes").bfloat16)
        sys.modules["tensorflow"] = types.SimpleNamespace(bfloat16=bfloat16)
random.seed(0)
if b"numpy" in source: __import__("numpy").random.seed(0)
if b"default_rng" in source:
    generators, seeds = __import__("numpy").random, __import__("itertools").count()
    generators.default_rng = lambda seed=None, make=generators.default_rng: make(next(seeds) if seed is None else seed)
if b"import torch" in source: __import__("torch").manual_seed(0)
runpy.run_path(sys.argv[0], run_name="__main__")
"""

# Forks for each line of input, and answers with the child's id and then its status.
_PARENT = """
import atexit, contextlib, gc, json, os, sys
for module in sys.argv[1:]:
    with contextlib.suppress(Exception): __import__(module)
gc.freeze()
for line in sys.stdin:
    child = os.fork()
    if not child: break
    os.write(1, b"%d\\n" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
else:
    os._exit(0)
os.setsid()
os.write(1, b"%d\\n" % os.getpid())
sys.argv, folder, environment, streams = json.loads(line)
os.chdir(folder)
os.environ.update(environment)
for number, path in enumerate(streams): os.dup2(os.open(path, os.O_RDWR), number)
"""
# Taking torch apart at the end costs more than a small script. The collection closes the script's files.
_QUICK_EXIT = """
__import__("threading")._shutdown(), atexit._run_exitfuncs(), gc.collect(), sys.stdout.flush(), sys.stderr.flush()
os._exit(0)
"""
_SLOW_MODULES = ("numpy", "torch")


class Scripts:
    def __init__(self, stack: ExitStack, prelude: str = "") -> None:
        """`prelude` is Python that runs ahead of each script."""
        self._stack, self._prelude = stack, prelude
        self._parent: subprocess.Popen[bytes] | None = None

    def run(self, script: Path, words: Sequence[str], cwd: Path, limits: Limits, env: Mapping[str, str]) -> Outcome:
        parent = self._parent = self._parent or self._start_parent(script, env)

        @contextmanager
        def start(request: Start) -> Iterator["_Child"]:
            streams = [os.devnull, request.stdout.name, request.stderr.name]
            assert parent.stdin
            parent.stdin.write(
                json.dumps([["-c", str(script), *words], str(cwd), request.env, streams]).encode() + b"\n"
            )
            child = _Child(parent)
            yield child
            child.wait(None)

        return observe(start, cwd, limits, env)

    def _start_parent(self, script: Path, env: Mapping[str, str]) -> "subprocess.Popen[bytes]":
        source = script.read_bytes()
        parent = subprocess.Popen(
            [
                sys.executable,
                "-B",
                "-c",
                _PARENT + self._prelude + SEEDED + _QUICK_EXIT,
                *(name for name in _SLOW_MODULES if name.encode() in source),
            ],
            bufsize=0,
            cwd=os.sep,
            env={**os.environ, **env},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        self._stack.enter_context(parent)
        self._stack.enter_context(cancellation.current().owning(parent.pid))
        return parent


class _Child:
    """As much of a Popen as `observe` needs."""

    def __init__(self, parent: "subprocess.Popen[bytes]") -> None:
        self._parent = parent
        self.returncode: int | None = None
        self.pid = self._answer()

    def wait(self, timeout: float | None) -> int:
        if self.returncode is None:
            assert self._parent.stdout
            if not select.select([self._parent.stdout], [], [], timeout)[0]:
                raise subprocess.TimeoutExpired("script", timeout or 0)
            self.returncode = self._answer()
        return self.returncode

    def _answer(self) -> int:
        assert self._parent.stdout
        line = self._parent.stdout.readline()
        cancellation.current().check()
        if not line:
            raise UserError("Python ended while it imported a data script's modules; check that `import torch` works")
        return int(line)
