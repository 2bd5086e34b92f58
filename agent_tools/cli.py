"""The `cann-skills` command: picks the tool, prints its report, and turns errors into exit statuses."""

import gc
import io
import os
import sys

from agent_tools import __version__
from agent_tools.tools import OWN_COMMANDS, TOOLS
from agent_tools.workspace.errors import UserError, bug_report


def main(argv: list[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else argv
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Tools make a great many small objects and few cycles, which the collector would search again and again.
    gc.set_threshold(1_000_000, 20, 20)
    try:
        status = _dispatch(words)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has had enough; keep the flush at exit quiet too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (UserError, OSError) as error:
        _complain(str(error), words)
        return 2
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        import traceback

        traceback.print_exc()
        _complain(bug_report(error), words)
        return 3
    if argv is None:
        gc.freeze()  # The process ends now, and need not search its objects once more.
    return status


def _dispatch(words: list[str]) -> int:
    if words[:1] in (["--version"], ["-V"]):
        print(f"cann-skills {__version__}")
        return 0
    completing = "_ARGCOMPLETE" in os.environ
    topic = " ".join(word for word in words if word not in ("-h", "--help"))
    if not completing and (overview := _overview(topic)):
        print(overview)
        return 0

    from agent_tools import terminal

    if completing:
        terminal.complete()
    for tool in TOOLS:
        command = tool.command.split()
        if words[: len(command)] == command:
            return terminal.run_tool(tool, words[len(command) :])
    if words[0] in OWN_COMMANDS:
        return terminal.run_own_command(words[0], words[1:])
    raise UserError(f"'{' '.join(words[:2])}' is not a command; `cann-skills --help` lists them")


def _overview(group: str) -> str:
    """The list of commands in a group, made without importing any tool. Empty if there is no such group."""
    summaries = {tool.command: tool.summary for tool in TOOLS} | OWN_COMMANDS
    prefix = f"{group} " if group else ""
    names = [name for name in summaries if name.startswith(prefix)]
    if not names:
        return ""
    rows = "\n".join(f"  {name:18}{summaries[name]}" for name in names)
    return (
        f"usage: cann-skills COMMAND [--json] [--repo DIR] ...\n       cann-skills --version\n\n{rows}\n\n"
        "Exit status: 0 nothing to report, 1 findings or work left, 2 bad input, 3 a bug of ours.\n\n"
        f"example:\n  cann-skills {names[0]} --help"
    )


def _complain(message: str, words: list[str]) -> None:
    if "--json" in words:
        import json

        print(json.dumps({"error": message}, ensure_ascii=False))
    else:
        print(f"cann-skills: {message}", file=sys.stderr)
