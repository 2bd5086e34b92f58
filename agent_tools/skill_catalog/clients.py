"""Where each agent looks for skills and MCP servers, and how it spells a server."""

import os
import shutil
import sys
import sysconfig
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, NamedTuple

import platformdirs

ClientName = Literal["claude", "codex", "opencode", "cursor", "gemini", "trae", "trae-cn", "all"]
COMMAND = "cann-skills"
# Building and running a kernel takes longer than the minute that several clients allow a call.
CALL_SECONDS = 600
START_SECONDS = 60


class Places(NamedTuple):
    skills: Path
    # The first of these that exists is edited; failing that, the last is made.
    settings: tuple[Path, ...]


class Client(NamedTuple):
    title: str
    project_skills: str
    project_settings: tuple[str, ...]
    for_user: Callable[[], Places]
    servers_key: str
    server: Callable[[list[str]], dict[str, Any]]
    # What a person must do before the client starts a project's server.
    approval: str = ""
    # Editors do not promise to start a server in the project's folder, so it is passed as an argument.
    is_editor: bool = False
    new_settings: bytes = b""

    def places(self, project: Path | None) -> Places:
        if project is None:
            return self.for_user()
        return Places(project / self.project_skills, tuple(project / name for name in self.project_settings))


def _moved(variable: str, usual: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / usual).expanduser()


def _shared(*settings: Path) -> Places:
    return Places(Path.home() / ".agents/skills", settings)


def _trae_user(folder: str, application: str) -> Places:
    settings = platformdirs.user_config_path(application, appauthor=False, roaming=True) / "User/mcp.json"
    return Places(Path.home() / folder / "skills", (settings,))


def _plain(words: list[str]) -> dict[str, Any]:
    return {"command": words[0], "args": words[1:]}


def _trae_server(words: list[str]) -> dict[str, Any]:
    # Trae splits `command` at spaces.
    launcher = ["cmd", "/c"] if os.name == "nt" else ["env"]
    limits = {"START_MCP_TIMEOUT_MS": f"{START_SECONDS}000", "RUN_MCP_TIMEOUT_MS": f"{CALL_SECONDS}000"}
    return _plain([*launcher, *words] if " " in words[0] else words) | {"env": limits}


_OPENCODE_FILES = ("opencode.jsonc", "opencode.json")
_TRAE = Client(
    "Trae",
    ".trae/skills",
    (".trae/mcp.json",),
    lambda: _trae_user(".trae", "Trae"),
    "mcpServers",
    _trae_server,
    approval="turn on project MCP in Settings > MCP",
    is_editor=True,
)
CLIENTS = {
    "claude": Client(
        "Claude Code",
        ".claude/skills",
        (".mcp.json",),
        lambda: Places(
            _moved("CLAUDE_CONFIG_DIR", ".claude") / "skills", (_moved("CLAUDE_CONFIG_DIR", "") / ".claude.json",)
        ),
        "mcpServers",
        lambda words: {"type": "stdio"} | _plain(words),
        approval="approve the server when it asks",
    ),
    "codex": Client(
        "Codex",
        ".agents/skills",
        (".codex/config.toml",),
        lambda: _shared(_moved("CODEX_HOME", ".codex") / "config.toml"),
        "mcp_servers",
        lambda words: _plain(words) | {"startup_timeout_sec": START_SECONDS, "tool_timeout_sec": CALL_SECONDS},
        approval="trust the project when it asks",
    ),
    "opencode": Client(
        "OpenCode",
        ".agents/skills",
        _OPENCODE_FILES,
        lambda: _shared(*(_moved("XDG_CONFIG_HOME", ".config") / "opencode" / name for name in _OPENCODE_FILES)),
        "mcp",
        lambda words: {"type": "local", "command": words, "timeout": CALL_SECONDS * 1000},
        # OpenCode would add this line itself, and the file would then no longer be ours to delete.
        new_settings=b'{\n  "$schema": "https://opencode.ai/config.json"\n}\n',
    ),
    "cursor": Client(
        "Cursor",
        ".agents/skills",
        (".cursor/mcp.json",),
        lambda: _shared(Path.home() / ".cursor/mcp.json"),
        "mcpServers",
        lambda words: {"type": "stdio"} | _plain(words),
        approval="enable the server in its MCP settings",
        is_editor=True,
    ),
    "gemini": Client(
        "Gemini CLI",
        ".agents/skills",
        (".gemini/settings.json",),
        lambda: Places(
            _moved("GEMINI_CLI_HOME", "") / ".agents/skills", (_moved("GEMINI_CLI_HOME", "") / ".gemini/settings.json",)
        ),
        "mcpServers",
        _plain,
        approval="trust the folder when it asks",
    ),
    "trae": _TRAE,
    "trae-cn": _TRAE._replace(title="Trae CN", for_user=lambda: _trae_user(".trae-cn", "Trae CN")),
}
# Folders that the clients read besides those that we write to.
OTHER_SKILL_FOLDERS = (".codex/skills", ".cursor/skills", ".gemini/skills", ".opencode/skills")


def launch_words(*, shared: bool) -> list[str]:
    """How a client starts this program. A `shared` file gets the bare name, unless that needs an active environment."""
    scripts = sysconfig.get_path("scripts")
    found = shutil.which(COMMAND)
    in_environment = sys.prefix != sys.base_prefix or Path(sys.prefix, "conda-meta").is_dir()
    if shared and found and not (in_environment and Path(found).parent == Path(scripts)):
        return [COMMAND]
    own = shutil.which(COMMAND, path=scripts)
    # -P keeps a project's own `agent_tools` folder from standing in for ours.
    return [own] if own else [sys.executable, "-P", "-m", "agent_tools"]
