import pytest

from agent_tools.skill_catalog import installer
from tests.skill_catalog.samples import skill


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test may reach the developer's own agents."""
    folder = tmp_path / "家 home"
    folder.mkdir()
    monkeypatch.setenv("HOME", str(folder))
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"):
        monkeypatch.delenv(name, raising=False)
    return folder


@pytest.fixture
def release(tmp_path, monkeypatch):
    """Stands in for the skills that ship, so that a test can bring out a new release."""
    folder = tmp_path / "release"
    for name, text in {
        "alpha/SKILL.md": skill("alpha", "See `beta`, and references/alpha/more.md."),
        "alpha/references/alpha/more.md": "More.\n",
        "alpha/evals/evals.json": "{}",
        "beta/SKILL.md": skill("beta", "Follows `alpha`."),
    }.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    monkeypatch.setattr(installer, "shipped", lambda _: folder)
    return folder
