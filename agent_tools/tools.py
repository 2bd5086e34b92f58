"""The one table of tools. The command line and the MCP server are both made from it."""

from collections.abc import Callable
from importlib import import_module
from typing import Any, Literal, NamedTuple


class Tool(NamedTuple):
    command: str
    # `package:function`, from the package's `commands` module, which is imported only when the tool is used.
    target: str
    summary: str
    effect: Literal["reads", "writes", "runs"]
    over_mcp: bool = True

    @property
    def mcp_name(self) -> str:
        return self.command.replace(" ", "_").replace("-", "_")

    def load(self) -> Callable[..., Any]:
        package, name = self.target.split(":")
        function: Callable[..., Any] = getattr(import_module(f"agent_tools.{package}.commands"), name)
        return function


OWN_COMMANDS = {
    "mcp": "Serve these tools over MCP on standard input and output",
    "completion": "Print the script that completes this command in bash, zsh or fish",
}
TOOLS = (
    Tool("status", "overview:status", "Describe this checkout and what to run next", "reads"),
    Tool("docs status", "translation:status", "List the translations that are stale", "reads"),
    Tool("docs sync", "translation:sync", "Carry source edits into translations; list what needs words", "writes"),
    Tool("docs apply", "translation:apply", "Check and write the answers to translation tasks", "writes"),
    Tool("docs check", "checks:check", "Check terms, links, code blocks and structure in Markdown", "writes"),
    Tool("index show", "index:show", "Describe a template, policy, alias or example", "reads"),
    Tool("index list", "index:list_symbols", "List symbols by layer and architecture", "reads"),
    Tool("index search", "index:search", "Find Chinese or English words in docs and code", "reads"),
    Tool("index advise", "index:advise", "Recommend a kernel stack for a scenario", "reads"),
    Tool("index page", "index:page", "Draft an API page or a module index from the code", "writes"),
    Tool("index check", "index:check", "Report where docs disagree with code", "reads"),
    Tool("run", "kernels:run", "Build an example and run it on the CPU model", "runs"),
    Tool("profile", "kernels:profile", "Count what a kernel moves, and estimate its time", "runs"),
    Tool("tune", "kernels:tune", "Rank a matmul example's tiles and swizzles for a shape", "runs"),
    Tool("tile list", "tile:list_components", "List copy specializations and whether tests reach them", "reads"),
    Tool("tile check", "tile:check", "Check tile copies and compute tiles on the CPU model", "runs"),
    Tool("tile write", "tile:write", "Write gtest cases for a tile", "runs"),
    Tool("optest add", "operators:optest_add", "Add an example to tests/optest and verify it", "runs"),
    Tool("optest check", "operators:optest_check", "Report breaks in the optest chain", "reads"),
    Tool("torch-op new", "operators:torch_op_new", "Turn an example into a PyTorch extension", "runs"),
    Tool("migrate survey", "migration:survey", "Give each Atlas A2 example's route to Ascend 950", "reads"),
    Tool("migrate plan", "migration:plan", "Migrate examples in a scratch copy and run them", "runs"),
    Tool("migrate apply", "migration:apply", "Write a migration plan that a person approved", "writes"),
    Tool("skills list", "skill_catalog:list_skills", "List the skills in a folder", "reads"),
    Tool("skills check", "skill_catalog:check", "Check skills' manifests, references and commands", "reads"),
    Tool(
        "skills install",
        "skill_catalog:install",
        "Give an agent the skills and server",
        "writes",
        over_mcp=False,
    ),
    Tool("skills uninstall", "skill_catalog:uninstall", "Take them out again", "writes", over_mcp=False),
    Tool("demo", "demo:demo", "Sync a small sample repository", "writes", over_mcp=False),
)
