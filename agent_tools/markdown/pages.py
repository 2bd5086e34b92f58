"""Which files are a repository's docs."""

import re
from collections.abc import Collection, Iterable

SUFFIXES = (".md", ".mdx")
# The same, as git's patterns.
PAGES = tuple(f"*{suffix}" for suffix in SUFFIXES)

_AGENTS_FOLDER = re.compile(
    r"""(?<![^/])\.(?:agents?|amazonq|augment|claude|cline|clinerules|codebuddy|codex|continue|cursor|gemini|junie
    |kilocode|kiro|lingma|opencode|qoder|qwen|roo|trae|windsurf|github/(?:agents|chatmodes|instructions|prompts|skills))
    (?![^/])""",
    re.VERBOSE,
)


def is_for_agents(path: str) -> bool:
    """Whether this is a folder of a coding agent, such as `.claude`, or lies in one."""
    return (path.startswith(".") or "/." in path) and bool(_AGENTS_FOLDER.search(path))


def docs_among(pages: Iterable[str], named: Collection[str] = ()) -> list[str]:
    """Leaves out agents' folders, but for the `named` paths in them. To name a folder above one is not enough."""
    wanted = tuple(f"{path}/" for path in named if is_for_agents(path))
    return [page for page in pages if not is_for_agents(page) or f"{page}/".startswith(wanted)]
