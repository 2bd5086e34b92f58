"""Whatever the layout of a settings file, our entry goes in, the rest stays, and every byte comes back."""

import json
import re
import tempfile
import tomllib
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from tests.checkout import run_cli

pytestmark = pytest.mark.usefixtures("release")

GAPS = st.sampled_from(["", " ", "\n", "\n    ", "\r\n\t", "/*<, } 注>*/", ' //< "mcpServers": {>\n'])
VALUES = st.recursive(
    st.sampled_from([1.5, None, "a // b", '"}', "/* 中 */", "\\"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["k", "mcpServers"]), inner),
    max_leaves=4,
)
OBJECTS = st.dictionaries(st.sampled_from(["a", "服务", "b"]), VALUES, max_size=2)


@st.composite
def json_files(draw):
    def spell(value):
        if isinstance(value, dict):
            members = [f"{spell(key)}:{spell(item)}" for key, item in value.items()]
            text = "{" + ",".join(members) + "," * (bool(members) and draw(st.booleans())) + draw(GAPS) + "}"
        else:
            text = json.dumps(value, ensure_ascii=False)
        return draw(GAPS) + text + draw(GAPS)

    settings = draw(OBJECTS) | draw(st.fixed_dictionaries({}, optional={"mcpServers": OBJECTS, "z": VALUES}))
    return spell(settings), settings


def installed_and_restored(client, name, text):
    with tempfile.TemporaryDirectory() as root:
        path = Path(root, name)
        for folder in (path.parent, Path(root, ".git")):
            folder.mkdir(exist_ok=True)
        path.write_bytes(text.encode())
        assert run_cli("skills", "install", client, "--command", "first", cwd=root).status == 0
        assert run_cli("skills", "install", client, "--command", "second", cwd=root).status == 0
        installed = path.read_bytes().decode("utf-8-sig")
        assert run_cli("skills", "uninstall", client, cwd=root).status == 0
        assert path.read_bytes() == text.encode()
        return installed


@given(json_files())
@example(("", {}))
@example(("//< only a comment>", {}))
@example(('{"mcpServers": {}}', {"mcpServers": {}}))
def test_json_with_comments_keeps_its_settings_and_comes_back_exactly(file):
    text, settings = file
    installed = installed_and_restored("gemini", ".gemini/settings.json", text)
    comment = r"/\*<.*?>\*/|//<.*>"
    assert re.findall(comment, installed) == re.findall(comment, text)
    servers = settings.get("mcpServers", {}) | {"cann-skills": {"command": "second", "args": ["mcp"]}}
    strict = re.sub(r",(?=\s*})", "", re.sub(comment, "", installed))
    assert json.loads(strict) == settings | {"mcpServers": servers}


TOML_PIECES = [
    'model = "x" # 注释',
    "",
    'note = """\n[mcp_servers.cann-skills]\ncommand = "quoted"\n"""',
    "[mcp_servers.other]\nargs = [\n  [1],\n]",
    "[projects.'/a b']",
    "# last",
]


@given(st.sets(st.integers(0, len(TOML_PIECES) - 1)), st.sampled_from(["\n", "\r\n"]), st.integers(0, 2), st.booleans())
def test_toml_keeps_its_settings_and_comes_back_exactly(chosen, newline, final_newlines, bom):
    text = ("\n".join(TOML_PIECES[index] for index in sorted(chosen)) + "\n" * final_newlines).replace("\n", newline)
    installed = tomllib.loads(installed_and_restored("codex", ".codex/config.toml", "\ufeff" * bom + text))
    assert installed["mcp_servers"].pop("cann-skills")["command"] == "second"
    assert installed == {"mcp_servers": {}} | tomllib.loads(text)
