"""The server, as the official client sees it over standard input and output."""

import json
import os
import sys

import anyio
from mcp import Client, StdioServerParameters

from agent_tools.tools import TOOLS
from tests.translation.flow import EN, ZH, page, pair


def talk(checkout, conversation):
    async def main():
        command = ["-m", "agent_tools", "mcp", "--repo", str(checkout.root)]
        server = StdioServerParameters(command=sys.executable, args=command, env=dict(os.environ))
        async with Client(server) as client:
            await conversation(client)

    anyio.run(main)


def test_a_client_runs_status_sync_and_apply(checkout):
    checkout.commit(pair(page("# 共 4 核", "先编译。"), page("# With 4 cores", "Build first.")))
    checkout.write({ZH: page("# 共 8 核", "先测试。")})

    async def conversation(client):
        steps = []

        async def on_progress(done, total, message):
            steps.append((done, total))

        status = await client.call_tool("docs_status", {}, progress_callback=on_progress)
        assert status.structured_content["pairs"][0]["state"] == "stale"
        (task,) = (await client.call_tool("docs_sync", {"paths": [ZH]})).structured_content["tasks"]
        applied = await client.call_tool("docs_apply", {"translations": [{"id": task["id"], "text": "Test first."}]})
        assert applied.structured_content["edited"] == [EN]
        assert (1, 1) in steps

    talk(checkout, conversation)
    assert checkout.read(EN) == page("# With 8 cores", "Test first.")


def test_tools_have_schemas_and_hints_long_lists_are_paged_and_errors_say_why(checkout):
    checkout.commit({f"{k:03}.md": page("甲") for k in range(70)})

    async def conversation(client):
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert list(tools) == [tool.mcp_name for tool in TOOLS if tool.over_mcp]
        assert all(tool.description and tool.output_schema for tool in tools.values())
        # About 4,000 tokens.
        assert len(json.dumps([(tool.name, tool.description, tool.input_schema) for tool in tools.values()])) < 15_000
        assert tools["docs_status"].annotations.read_only_hint and not tools["docs_sync"].annotations.read_only_hint
        assert "endpoint" not in tools["docs_sync"].input_schema["properties"]

        first = (await client.call_tool("docs_status", {})).structured_content
        rest = (await client.call_tool("docs_status", {"offset": first["next_offset"]})).structured_content
        assert (len(first["pairs"]), first["left"], len(rest["pairs"]), "left" in rest) == (
            50,
            {"pairs": 20},
            20,
            False,
        )

        failed = await client.call_tool("docs_status", {"base": "nowhere"})
        assert failed.is_error and "names no commit" in failed.content[0].text

    talk(checkout, conversation)
