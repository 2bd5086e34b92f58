"""The MCP server: the table of tools on standard input and output, with long lists paged."""

import dataclasses
import inspect
import json
import os
import threading
import time
import traceback
from collections.abc import Awaitable, Callable
from typing import Annotated, Any

from anyio import from_thread, to_thread
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent, ToolAnnotations
from pydantic import Field

from agent_tools import __version__
from agent_tools.signature import Signature, read_signature
from agent_tools.tools import TOOLS, Tool
from agent_tools.workspace import cancellation, progress
from agent_tools.workspace.errors import UserError, bug_report
from agent_tools.workspace.parameters import Marker
from agent_tools.workspace.reports import Report, as_json

PAGE_ITEMS = 50
PAGE_CHARACTERS = 24_000
INSTRUCTIONS = (
    "Tools for CANN operator repositories. Call `status` first. `repo` is a folder in the checkout to work on; paths "
    "are relative to its root. Long lists are paged: `left` counts what remains, and `next_offset` is the `offset` "
    "that continues them. `dry_run` shows a diff and writes nothing."
)
_CLEAN_UP_SECONDS = 5
_calls: set[cancellation.Call] = set()


def serve(folder: str) -> None:
    server = MCPServer("cann-skills", instructions=INSTRUCTIONS, version=__version__, log_level="WARNING")
    for tool in TOOLS:
        if tool.over_mcp:
            signature = read_signature(tool.load())
            description = " ".join(signature.description.split("\n\n")[0].split())
            if tool.effect == "runs":
                description += " Runs the checkout's code."
            server.add_tool(_handler(signature, folder), tool.mcp_name, None, description, _hints(tool))
    with cancellation.on_stop_signals(lambda number: threading.Thread(target=_stop, args=[number]).start()):
        server.run("stdio")
        _end_calls()


def _stop(signal_number: int) -> None:
    """The thread that reads standard input cannot be woken, so the process ends without it."""
    _end_calls()
    os._exit(128 + signal_number)


def _end_calls() -> None:
    """Waits for their threads, which may be half way through writing files."""
    deadline = time.monotonic() + _CLEAN_UP_SECONDS
    while _calls and time.monotonic() < deadline:
        for call in list(_calls):
            call.cancel()
        time.sleep(0.02)


async def _in_thread(work: Callable[[], Report]) -> Report:
    """The SDK cancels this task at the client's request and at the end of input; the work is then cancelled too."""

    def run() -> Report:
        _calls.add(call)
        try:
            return work()
        except cancellation.Cancelled:
            raise ToolError("cancelled") from None
        finally:
            _calls.discard(call)

    with cancellation.new_call() as call:
        try:
            return await to_thread.run_sync(run, abandon_on_cancel=True)
        finally:
            call.cancel()


def _hints(tool: Tool) -> ToolAnnotations:
    return ToolAnnotations(read_only_hint=tool.effect == "reads", open_world_hint=tool.effect == "runs")


def _handler(signature: Signature, folder: str) -> Callable[..., Awaitable[CallToolResult]]:
    async def handle(context: Context[Any, Any], repo: str = "", offset: int = 0, **arguments: Any) -> CallToolResult:
        def notify(done: int, total: int, message: str) -> None:
            from_thread.run(context.report_progress, done, total, message)

        try:
            with progress.sent_to(notify):
                report = await _in_thread(lambda: signature.call(repo or folder, arguments))
        except (UserError, OSError, ToolError) as error:
            raise ToolError(str(error)) from error
        except Exception as error:
            traceback.print_exc()
            raise ToolError(bug_report(error)) from error
        page = _page(json.loads(json.dumps(report, default=as_json)), max(offset, 0))
        text = json.dumps(page, ensure_ascii=False, separators=(",", ":"))
        return CallToolResult(content=[TextContent(type="text", text=text)], structured_content=page)

    def keyword(name: str, annotation: Any, default: Any = inspect.Parameter.empty) -> inspect.Parameter:
        return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, annotation=annotation, default=default)

    parameters = [keyword("context", Context)]
    for offered in signature.parameters:
        if Marker.SHELL_ONLY not in offered.markers:
            # The server's instructions explain `dry_run` once for all tools.
            meaning = None if offered.name == "dry_run" else offered.help
            described = Annotated[offered.kind, Field(description=meaning, json_schema_extra=_drop_empty_default)]  # type: ignore[name-defined]
            parameters.append(keyword(offered.name, described, offered.default))
    brief = Field(json_schema_extra=_drop_empty_default)
    if signature.takes_repo:
        parameters.append(keyword("repo", Annotated[str, brief], ""))
    parameters.append(keyword("offset", Annotated[int, brief], 0))
    returns = Annotated[CallToolResult, _paged_type(signature)]
    handle.__signature__ = inspect.Signature(parameters, return_annotation=returns)  # type: ignore[attr-defined]
    handle.__annotations__ = {p.name: p.annotation for p in parameters} | {"return": returns}
    return handle


def _drop_empty_default(schema: dict[str, Any]) -> None:
    """Every agent pays for the tool list in tokens, and an empty default tells it nothing."""
    if not schema.get("default"):
        schema.pop("default", None)


def _paged_type(signature: Signature) -> type:
    return dataclasses.make_dataclass(
        signature.returns.__name__,
        [
            ("left", dict[str, int] | None, dataclasses.field(default=None)),
            ("next_offset", int, dataclasses.field(default=0)),
        ],
        bases=(signature.returns,),
        kw_only=True,
        frozen=signature.returns.__dataclass_params__.frozen,  # type: ignore[attr-defined]
    )


def _page(report: dict[str, Any], offset: int) -> dict[str, Any]:
    lists = {name: value for name, value in report.items() if isinstance(value, list)}
    end, size = offset, 0
    while end < offset + PAGE_ITEMS and size < PAGE_CHARACTERS:
        size += sum(len(str(items[end])) for items in lists.values() if end < len(items))
        end += 1
    page = report | {name: items[offset:end] for name, items in lists.items()}
    if left := {name: len(items) - end for name, items in lists.items() if len(items) > end}:
        page |= {"left": left, "next_offset": end}
    if len(diff := page.get("diff", "")) > PAGE_CHARACTERS:
        rest = len(diff) - PAGE_CHARACTERS
        page["diff"] = f"{diff[:PAGE_CHARACTERS]}\n[{rest} more characters; the shell command prints them all]"
    return page
