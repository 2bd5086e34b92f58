import json
import os
import shutil
import sys
import tomllib

import anyio
import platformdirs
import pytest
from mcp import Client, StdioServerParameters

from tests.checkout import Checkout, run_cli
from tests.skill_catalog.samples import skill, snapshot

pytestmark = pytest.mark.usefixtures("release")

# The skills' folder, the project's settings, the user's settings, and the table of servers.
CLIENTS = {
    "claude": (".claude/skills", ".mcp.json", ".claude.json", "mcpServers"),
    "codex": (".agents/skills", ".codex/config.toml", ".codex/config.toml", "mcp_servers"),
    "opencode": (".agents/skills", "opencode.json", ".config/opencode/opencode.json", "mcp"),
    "cursor": (".agents/skills", ".cursor/mcp.json", ".cursor/mcp.json", "mcpServers"),
    "gemini": (".agents/skills", ".gemini/settings.json", ".gemini/settings.json", "mcpServers"),
    "trae": (".trae/skills", ".trae/mcp.json", None, "mcpServers"),
}


def existing_settings(client):
    if client == "codex":
        return '# 模型\r\nmodel = "x"\r\n\r\n[mcp_servers.other] # mine\r\ncommand = "other"'
    table = CLIENTS[client][3]
    return f'\ufeff{{\r\n\t// 注释\r\n\t"{table}": {{\r\n\t\t"other": {{"url": "http://x"}} // mine\r\n\t}}\r\n}}'


def servers_in(path, client):
    parse = tomllib.loads if client == "codex" else json.loads
    return parse(path.read_text())[CLIENTS[client][3]]


def actions(report):
    return {step["path"]: step["action"] for step in report["steps"]}


@pytest.mark.parametrize("client", CLIENTS)
@pytest.mark.parametrize("has_settings", [True, False])
def test_install_twice_and_uninstall_leave_a_project_as_it_was(checkout, client, has_settings):
    folder, settings, _, _ = CLIENTS[client]
    if has_settings:
        checkout.write({settings: existing_settings(client), "AGENTS.md": "# 指南\r\n\r\nNo final line end"})
        (checkout.root / settings).chmod(0o600)
        (checkout.root / folder).mkdir(parents=True)
    before = snapshot(checkout.root)

    assert set(actions(checkout.json("skills", "install", client)).values()) == {"added"}
    installed = snapshot(checkout.root)
    assert "cann-skills" in checkout.read(settings)
    assert f"| `alpha` | Does one thing. | `{folder}/alpha/` |" in checkout.read("AGENTS.md")
    assert f"{folder}/alpha/references/alpha/more.md" in installed
    assert f"{folder}/alpha/evals" not in installed

    assert set(actions(checkout.json("skills", "install", client)).values()) == {"unchanged"}
    assert snapshot(checkout.root) == installed
    assert checkout.run("skills", "uninstall", client).status == 0
    assert snapshot(checkout.root) == before


@pytest.mark.parametrize("client", CLIENTS)
def test_a_user_install_needs_no_repository_and_is_undone_exactly(home, tmp_path, client):
    folder, _, settings, _ = CLIENTS[client]
    settings = settings or platformdirs.user_config_path("Trae") / "User/mcp.json"
    before = snapshot(home)
    assert run_cli("skills", "install", client, "--user", cwd=tmp_path).status == 0
    assert (home / folder / "beta/SKILL.md").is_file()
    command = servers_in(home / settings, client)["cann-skills"]["command"]
    assert os.path.isabs(command[0] if client == "opencode" else command)
    assert (home / settings).stat().st_mode & 0o077 == 0
    assert not (home / "AGENTS.md").exists()
    assert run_cli("skills", "uninstall", client, "--user", cwd=tmp_path).status == 0
    assert snapshot(home) == before


def test_a_user_install_follows_the_variables_that_move_a_clients_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "codex"))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude"))
    run_cli("skills", "install", "codex", "claude", "--user", cwd=tmp_path)
    for made in ("codex/config.toml", "claude/.claude.json", "claude/skills/alpha/SKILL.md"):
        assert (tmp_path / made).is_file()
    monkeypatch.delenv("CODEX_HOME")
    refused = run_cli("skills", "uninstall", "all", "--user", cwd=tmp_path)
    assert refused.status == 2 and "CODEX_HOME" in refused.err


def test_the_server_command_in_the_settings_starts(checkout):
    checkout.run("skills", "install", "claude")
    server = servers_in(checkout.root / ".mcp.json", "claude")["cann-skills"]
    start = StdioServerParameters(command=server["command"], args=server["args"], env=dict(os.environ))

    async def tool_names():
        async with Client(start) as client:
            return [tool.name for tool in (await client.list_tools()).tools]

    assert "skills_check" in anyio.run(tool_names)


def test_each_client_gets_the_entry_that_it_documents(checkout):
    checkout.run("skills", "install", "all", "--command", "/my tools/cs")
    entries = {name: servers_in(checkout.root / CLIENTS[name][1], name)["cann-skills"] for name in CLIENTS}
    plain = {"command": "/my tools/cs", "args": ["mcp"]}
    in_editor = ["mcp", "--repo", "${workspaceFolder}"]
    assert entries["claude"] == plain | {"type": "stdio"}
    assert entries["gemini"] == plain
    assert entries["codex"] == plain | {"startup_timeout_sec": 60, "tool_timeout_sec": 600}
    assert entries["opencode"] == {"type": "local", "command": ["/my tools/cs", "mcp"], "timeout": 600_000}
    assert entries["cursor"] == {"type": "stdio", "command": "/my tools/cs", "args": in_editor}
    assert (entries["trae"]["command"], entries["trae"]["args"]) == ("env", ["/my tools/cs", *in_editor])


def test_a_command_on_the_path_is_written_bare_so_that_the_file_can_be_shared(checkout, tmp_path, monkeypatch):
    (tmp_path / "cann-skills").symlink_to(sys.executable)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    checkout.run("skills", "install", "claude")
    assert servers_in(checkout.root / ".mcp.json", "claude")["cann-skills"]["command"] == "cann-skills"


def test_clients_share_skills_until_the_last_one_goes(checkout):
    before = snapshot(checkout.root)
    for client in CLIENTS:
        checkout.run("skills", "install", client)
    for client in ("codex", "claude", "opencode", "cursor"):
        checkout.run("skills", "uninstall", client)
        assert (checkout.root / ".agents/skills/alpha").is_dir()
    checkout.run("skills", "uninstall", "gemini")
    assert not (checkout.root / ".agents").exists()
    assert ".trae/skills/alpha/" in checkout.read("AGENTS.md")
    checkout.run("skills", "uninstall", "trae")
    assert snapshot(checkout.root) == before


@pytest.mark.parametrize("theirs", [".agents/skills/alpha", ".cursor/skills/group/called-otherwise"])
def test_a_taken_name_gets_a_prefix_for_every_client_and_the_user_is_told(checkout, theirs):
    checkout.write({f"{theirs}/SKILL.md": skill("alpha", "Theirs.")})
    before = snapshot(checkout.root)
    run = checkout.run("skills", "install", "codex", "claude")
    assert run.status == 0 and "prefixed, because another skill is called alpha" in run.out
    for folder in (".agents/skills", ".claude/skills"):
        ours = checkout.read(f"{folder}/cann-skills-alpha/SKILL.md")
        assert ours == skill("cann-skills-alpha", "See `beta`, and references/alpha/more.md.")
        assert "Follows `cann-skills-alpha`." in checkout.read(f"{folder}/beta/SKILL.md")
    assert checkout.json("skills", "check", ".claude/skills")["findings"] == []
    checkout.run("skills", "uninstall", "all")
    assert snapshot(checkout.root) == before


def test_a_user_install_avoids_the_names_in_the_current_project_and_keeps_to_that(checkout, home):
    checkout.write({".agents/skills/alpha/SKILL.md": skill("alpha", "Theirs.")})
    checkout.run("skills", "install", "gemini", "--user")
    run_cli("skills", "install", "gemini", "--user", cwd=home)
    assert sorted(os.listdir(home / ".agents/skills")) == ["beta", "cann-skills-alpha"]


def test_our_own_older_install_in_the_project_is_no_clash(checkout, home, release):
    checkout.run("skills", "install", "gemini")
    (release / "alpha/SKILL.md").write_text(skill("alpha", "Newer."))
    checkout.run("skills", "install", "gemini", "--user")
    assert sorted(os.listdir(home / ".agents/skills")) == ["alpha", "beta"]


def test_a_link_that_loops_is_bad_input(checkout):
    (checkout.root / ".mcp.json").symlink_to(".mcp.json")
    assert checkout.run("skills", "install", "claude").status == 2


def test_a_skill_that_holds_the_prefixed_name_too_is_left_alone(checkout):
    checkout.write({f".agents/skills/{name}/SKILL.md": skill(name) for name in ("alpha", "cann-skills-alpha")})
    assert checkout.run("skills", "install", "codex").status == 1
    checkout.run("skills", "uninstall", "codex")
    assert checkout.read(".agents/skills/cann-skills-alpha/SKILL.md") == skill("cann-skills-alpha")


def test_a_copy_that_another_installer_made_is_neither_doubled_nor_removed(checkout, release):
    shutil.copytree(release / "alpha", checkout.root / ".agents/skills/alpha")
    before = snapshot(checkout.root)
    assert actions(checkout.json("skills", "install", "codex"))[".agents/skills/alpha"] == "unchanged"
    assert sorted(os.listdir(checkout.root / ".agents/skills")) == ["alpha", "beta"]
    checkout.run("skills", "uninstall", "codex")
    assert snapshot(checkout.root) == before


def test_a_new_release_replaces_adds_and_drops_skills(checkout, release):
    checkout.run("skills", "install", "codex")
    shutil.rmtree(release / "alpha/references")
    (release / "beta").rename(release / "gamma")
    done = actions(checkout.json("skills", "install", "codex", "--command", "new"))
    assert [done[f".agents/skills/{name}"] for name in ("alpha", "beta", "gamma")] == ["updated", "removed", "added"]
    assert (done[".codex/config.toml"], done["AGENTS.md"]) == ("updated", "updated")
    assert sorted(snapshot(checkout.root / ".agents/skills")) == ["alpha", "alpha/SKILL.md", "gamma", "gamma/SKILL.md"]
    checkout.run("skills", "uninstall", "codex")
    assert snapshot(checkout.root) == {}


@pytest.mark.parametrize(
    ("path", "old", "new", "reported"),
    [
        (".claude/skills/alpha/SKILL.md", "See", "Read", ".claude/skills/alpha"),
        (".mcp.json", '"mcp"', '"mcp", "--repo", "sub"', ".mcp.json"),
        ("AGENTS.md", "Does one thing.", "My words.", "AGENTS.md"),
    ],
)
def test_what_the_user_edited_is_never_replaced_or_removed(checkout, path, old, new, reported):
    checkout.run("skills", "install", "claude")
    edited = checkout.read(path).replace(old, new)
    checkout.write({path: edited})
    for command in ("install", "uninstall"):
        run = checkout.run("skills", command, "claude", "--json")
        assert (run.status, actions(run.json)[reported], checkout.read(path)) == (1, "kept", edited)


def test_settings_added_after_installing_survive_uninstalling(checkout):
    checkout.run("skills", "install", "claude", "codex")
    settings = json.loads(checkout.read(".mcp.json"))
    settings["mcpServers"]["later"] = {}
    later = "\n# About it\n[mcp_servers.later]\ncommand = 'x'\n"
    checkout.write(
        {
            ".mcp.json": json.dumps(settings),
            ".codex/config.toml": checkout.read(".codex/config.toml") + later,
            "AGENTS.md": "Above\n\n" + checkout.read("AGENTS.md") + "\nBelow\n",
        }
    )
    checkout.run("skills", "uninstall", "all")
    assert json.loads(checkout.read(".mcp.json")) == {"mcpServers": {"later": {}}}
    assert checkout.read(".codex/config.toml") == later
    assert checkout.read("AGENTS.md") == "Above\n\nBelow\n"


def test_a_clone_with_crlf_and_a_padded_table_can_uninstall(checkout, tmp_path):
    checkout.run("skills", "install", "all")
    checkout.commit({"AGENTS.md": checkout.read("AGENTS.md").replace(" |", "   |").replace(" --- ", " ------ ")})
    checkout.git("clone", "-q", "-c", "core.autocrlf=true", ".", tmp_path / "clone")
    clone = Checkout(tmp_path / "clone")
    assert clone.run("skills", "uninstall", "all").status == 0
    assert snapshot(clone.root) == {}


def test_links_inside_the_project_stay_links(checkout):
    checkout.write({"CLAUDE.md": "# Guide\n", ".agents/skills/other/SKILL.md": skill("other"), ".claude/x": ""})
    (checkout.root / "AGENTS.md").symlink_to("CLAUDE.md")
    (checkout.root / ".claude/skills").symlink_to("../.agents/skills")
    before = snapshot(checkout.root)
    assert checkout.run("skills", "install", "claude", "codex").status == 0
    assert "`alpha`" in checkout.read("CLAUDE.md")
    checkout.run("skills", "uninstall", "codex")
    assert (checkout.root / ".claude/skills/alpha").is_dir()
    checkout.run("skills", "uninstall", "claude")
    assert snapshot(checkout.root) == before


@pytest.mark.parametrize("rounds", [["claude cursor"], ["cursor", "claude"], ["claude", "cursor"]])
def test_clients_that_share_a_settings_file_get_an_entry_that_both_understand(checkout, rounds):
    checkout.write({".mcp.json": '{"mcpServers": {}}\n', ".cursor/x": ""})
    (checkout.root / ".cursor/mcp.json").symlink_to("../.mcp.json")
    before = snapshot(checkout.root)
    for clients in rounds:
        assert checkout.run("skills", "install", *clients.split(), "--command", "ours").status == 0
    shared = {"cann-skills": {"type": "stdio", "command": "ours", "args": ["mcp"]}}
    assert json.loads(checkout.read(".mcp.json"))["mcpServers"] == shared
    checkout.run("skills", "uninstall", "cursor")
    assert json.loads(checkout.read(".mcp.json"))["mcpServers"] == shared
    checkout.run("skills", "uninstall", "claude")
    assert snapshot(checkout.root) == before


def test_clients_with_different_formats_cannot_share_a_settings_file(checkout):
    checkout.write({".mcp.json": "{}\n"})
    (checkout.root / "opencode.json").symlink_to(".mcp.json")
    checkout.run("skills", "install", "claude")
    before = snapshot(checkout.root)
    refused = checkout.run("skills", "install", "opencode")
    assert (refused.status, "share .mcp.json through a link" in refused.err) == (2, True)
    assert snapshot(checkout.root) == before


def test_opencode_settings_with_comments_are_edited_where_they_are(checkout):
    checkout.write({"opencode.jsonc": "{\n  // mine\n}\n"})
    checkout.run("skills", "install", "opencode")
    assert "cann-skills" in checkout.read("opencode.jsonc")
    assert not (checkout.root / "opencode.json").exists()


def test_markers_quoted_in_a_code_block_are_not_ours(checkout):
    quoted = "```\n<!-- cann-skills:begin -->\nx\n<!-- cann-skills:end -->\n```\n"
    checkout.write({"AGENTS.md": quoted})
    assert checkout.run("skills", "install", "claude").status == 0
    assert checkout.read("AGENTS.md").startswith(quoted + "\n<!-- cann-skills:begin -->")


def test_a_dry_run_shows_the_diff_and_a_real_run_shows_no_settings(checkout):
    checkout.write({".mcp.json": '{"mcpServers": {"other": {"env": {"KEY": "secret"}}}}'})
    before = snapshot(checkout.root)
    preview = checkout.run("skills", "install", "claude", "--dry-run").out
    assert "+++ b/.mcp.json" in preview and "+++ b/.claude/skills/beta/SKILL.md" in preview
    assert snapshot(checkout.root) == before
    assert "secret" not in checkout.run("skills", "install", "claude", "--json").out


@pytest.mark.parametrize(
    ("path", "content", "cause"),
    [
        (".mcp.json", '{\n"a": 1\n"b": 2}', ".mcp.json:3: not valid JSON"),
        (".mcp.json", "[]", "not a JSON object"),
        (".mcp.json", "{,}", "not valid JSON"),
        (".mcp.json", "{} /* never closed", "not valid JSON"),
        (".mcp.json", '{"mcpServers": []}', "'mcpServers' is not a JSON object"),
        (".mcp.json", "[" * 100_000, "nested too deeply"),
        (".mcp.json", "{}".encode("utf-16"), "not UTF-8"),
        (".codex/config.toml", "model = ", "not valid TOML"),
        (".codex/config.toml", "mcp_servers = {}", "inline table"),
        ("AGENTS.md", "<!-- cann-skills:begin -->\n", "needs one"),
        ("AGENTS.md", "```\nopen", "ends inside a code block"),
        (".claude", "a file", "Not a directory"),
        (".cann-skills-installed.json", '{"skills": {"../x": ""}}', "installed.schema.json"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_file_that_cannot_be_edited_gets_one_line_and_nothing_is_written(checkout, path, content, cause):
    checkout.write({path: content})
    before = snapshot(checkout.root)
    run = checkout.run("skills", "install", "all")
    assert run.status == 2 and cause in run.err and run.err.count("\n") == 1
    assert snapshot(checkout.root) == before


def test_a_link_that_leaves_the_project_is_refused(checkout, home):
    (checkout.root / ".cursor").symlink_to(home)
    run = checkout.run("skills", "install", "cursor")
    assert run.status == 2 and "leaves" in run.err
    assert snapshot(home) == {}


def test_outside_a_repository_the_remedy_is_named(tmp_path):
    run = run_cli("skills", "install", "claude", cwd=tmp_path)
    assert run.status == 2 and "--user" in run.err


def test_uninstalling_what_is_not_installed_says_so(checkout):
    run = checkout.run("skills", "uninstall", "claude")
    assert run.status == 0 and "Nothing is installed" in run.out
