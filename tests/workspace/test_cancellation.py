"""Whatever ends a call, the example that it started ends too."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.kernels.toy import FILES, small_example

ENDLESS = """FILE* note = fopen(getenv("PID_FILE"), "w");
fprintf(note, "%d\\n", getpid());
fclose(note);
while (true) sleep(1);"""
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "tests", "version": "1"}}


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def send(server, method, params, **more):
    server.stdin.write(json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}) + "\n")
    server.stdin.flush()


@contextmanager
def running_example(checkout, pid_file, over_mcp):
    """The command's process, once the example runs. The example must have ended by the end of the block."""
    files = small_example("", "0", "cube", before=ENDLESS)
    checkout.commit(FILES | {path: text.replace("using", "#include <unistd.h>\nusing") for path, text in files.items()})
    # Whoever runs the tests may ignore signals, and children inherit that.
    start = "import signal as s; [s.signal(n, s.SIG_DFL) for n in (1, 2)]; import agent_tools.cli as c; exit(c.main())"
    command = [sys.executable, "-c", start, *(["mcp"] if over_mcp else ["run", "01"])]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=checkout.root, env=os.environ | {"PID_FILE": str(pid_file)}, **pipes) as caller:
        try:
            if over_mcp:
                send(caller, "initialize", HELLO, id=1)
                caller.stdout.readline()
                send(caller, "notifications/initialized", {})
                send(caller, "tools/call", {"name": "run", "arguments": {"example": "01"}}, id=2)
            wait_until(lambda: caller.poll() is not None or (pid_file.exists() and pid_file.read_text()))
            example = Path("/proc", pid_file.read_text().strip())
            yield caller, example
            assert not example.exists()
        finally:
            caller.kill()


@pytest.mark.parametrize("over_mcp", [False, True])
@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGHUP, signal.SIGINT])
def test_a_signal_ends_the_command_and_the_example(checkout, tmp_path, stop, over_mcp):
    with running_example(checkout, tmp_path / "pid", over_mcp) as (caller, _):
        caller.send_signal(stop)
        assert caller.wait(15) == 128 + stop


def test_the_end_of_input_ends_the_server_and_the_example(checkout, tmp_path):
    with running_example(checkout, tmp_path / "pid", over_mcp=True) as (server, _):
        server.stdin.close()
        assert server.wait(15) == 0


def test_a_cancelled_call_ends_its_example_and_the_server_goes_on(checkout, tmp_path):
    with running_example(checkout, tmp_path / "pid", over_mcp=True) as (server, example):
        send(server, "notifications/cancelled", {"requestId": 2})
        wait_until(lambda: not example.exists())
        send(server, "tools/call", {"name": "run", "arguments": {"example": "00"}}, id=3)
        reply = json.loads(server.stdout.readline())
        assert (reply["id"], reply["result"]["structuredContent"]["results"][0]["verdict"]) == (3, "pass")
