"""Runs one tool from a shell: options from its signature, a progress bar, and its report as text or JSON."""

import argparse
import json
import sys
import textwrap
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import Any, Literal, NoReturn, get_args, get_origin

from agent_tools.signature import Parameter, Signature, read_signature
from agent_tools.tools import OWN_COMMANDS, TOOLS, Tool
from agent_tools.workspace import cancellation, progress
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.parameters import FromFile, Marker, Short
from agent_tools.workspace.reports import as_json


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message}; see `{self.prog} --help`")


def run_tool(tool: Tool, words: list[str]) -> int:
    signature = read_signature(tool.load())
    parser = _parser(tool.command, signature.description, signature.example)
    _add_options(parser, signature)
    arguments: dict[str, Any] = {}
    for parameter in signature.parameters:
        if Marker.AFTER_DASHES in parameter.markers and "--" in words:
            dashes = words.index("--")
            words, arguments[parameter.name] = words[:dashes], words[dashes + 1 :]
    # Intermixed parsing forgets that words after `--` are not options.
    parse = parser.parse_args if "--" in words else parser.parse_intermixed_args
    arguments |= vars(parse(words))
    wants_json, folder = arguments.pop("json"), arguments.pop("repo", ".")
    for parameter in signature.parameters:
        if (source := _file_marker(parameter)) and arguments[parameter.name] is not None:
            name = arguments[parameter.name]
            data = sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes()
            arguments[parameter.name] = source.parse(data, "standard input" if name == "-" else name)
    with _stoppable(), _progress_bar():
        report = signature.call(folder, arguments)
    output = json.dumps(report, default=as_json, ensure_ascii=False) if wants_json else report.text()
    if output:
        print(output)
    return 0 if report.ok() else 1


def run_own_command(name: str, words: list[str]) -> int:
    example = "cann-skills mcp --repo catlass" if name == "mcp" else 'eval "$(cann-skills completion bash)"'
    parser = _parser(name, OWN_COMMANDS[name], example)
    _add_own_options(parser, name)
    options = parser.parse_args(words)
    if name == "mcp":
        from agent_tools.mcp_server import serve

        serve(options.repo)
    else:
        from argcomplete.shell_integration import shellcode

        print(shellcode(["cann-skills"], shell=options.shell))
    return 0


def _add_own_options(parser: argparse.ArgumentParser, name: str) -> None:
    if name == "mcp":
        parser.add_argument("--repo", default=".", metavar="DIR", help="the repository for calls that name none")
    else:
        parser.add_argument("shell", choices=["bash", "zsh", "fish"])


def complete() -> None:
    """Answers the shell's completion request and exits."""
    import os

    import argcomplete

    root = argparse.ArgumentParser(prog="cann-skills")
    root.add_argument("--version", action="store_true")
    groups = {"": root.add_subparsers()}
    for name, summary in OWN_COMMANDS.items():
        _add_own_options(groups[""].add_parser(name, help=summary), name)
    for tool in TOOLS:
        group, _, name = tool.command.rpartition(" ")
        if group not in groups:
            groups[group] = groups[""].add_parser(group).add_subparsers()
        parser = groups[group].add_parser(name, help=tool.summary)
        if tool.command in " ".join(os.environ.get("COMP_LINE", "").split()):
            _add_options(parser, read_signature(tool.load()))
    argcomplete.autocomplete(root)


def _parser(command: str, description: str, example: str) -> _Parser:
    return _Parser(
        prog=f"cann-skills {command}",
        description=description,
        epilog="example:\n" + textwrap.indent(example, "  "),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )


def _add_options(parser: argparse.ArgumentParser, signature: Signature) -> None:
    for parameter in signature.parameters:
        if Marker.AFTER_DASHES in parameter.markers:
            parser.add_argument_group(f"after --: {parameter.help}")
        else:
            flag = parameter.name if parameter.positional else "--" + parameter.name.replace("_", "-")
            flags = [flag, *(marker.flag for marker in parameter.markers if isinstance(marker, Short))]
            parser.add_argument(*flags, help=parameter.help.replace("%", "%%"), **_how_to_parse(parameter))
    if signature.takes_repo:
        parser.add_argument("--repo", default=".", metavar="DIR", help="work on the repository around this folder")
    parser.add_argument("--json", action="store_true", help="print the whole report as JSON")


def _how_to_parse(parameter: Parameter) -> dict[str, Any]:
    if _file_marker(parameter):
        return {"metavar": "FILE"}
    if parameter.kind is bool:
        return {"action": "store_true"}
    many = get_origin(parameter.kind) is list
    kind = get_args(parameter.kind)[0] if many else parameter.kind
    how: dict[str, Any] = {"choices": get_args(kind)} if get_origin(kind) is Literal else {"type": kind}
    if not parameter.required:
        how["default"] = parameter.default
    if not parameter.positional:
        how |= {"required": parameter.required, "action": "append" if many else "store"}
    elif many:
        how["nargs"] = "+" if parameter.required else "*"
    elif not parameter.required:
        how["nargs"] = "?"
    return how


def _file_marker(parameter: Parameter) -> FromFile | None:
    return next((marker for marker in parameter.markers if isinstance(marker, FromFile)), None)


@contextmanager
def _stoppable() -> Iterator[None]:
    def stop(signal_number: int) -> None:
        call.cancel()
        raise SystemExit(128 + signal_number)

    with cancellation.new_call() as call, cancellation.on_stop_signals(stop):
        yield


@contextmanager
def _progress_bar() -> Iterator[None]:
    with ExitStack() as stack:

        @cache
        def start() -> tuple[Any, Any]:
            from rich.console import Console
            from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

            columns = BarColumn(), MofNCompleteColumn(), TextColumn("{task.description}", markup=False)
            bar = stack.enter_context(Progress(*columns, console=Console(stderr=True), transient=True))
            return bar, bar.add_task("")

        def show(done: int, total: int, message: str) -> None:
            bar, task = start()
            bar.update(task, completed=done, total=total, description=message)

        if sys.stderr.isatty():
            stack.enter_context(progress.sent_to(show))
        yield
