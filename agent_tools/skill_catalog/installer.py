"""Decides what each client needs: which skills under which names, the server's entry, and the table in AGENTS.md."""

import os
import posixpath
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from agent_tools.skill_catalog.clients import CLIENTS, COMMAND, OTHER_SKILL_FOLDERS, Client
from agent_tools.skill_catalog.destination import Destination, Entry, Files, digest_of_files, read_files
from agent_tools.skill_catalog.json_entry import JsonEntry
from agent_tools.skill_catalog.skill import MANIFEST, field_of, find_skills, first_sentence
from agent_tools.skill_catalog.text_entries import MarkedEntry, TomlEntry
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.shipped import shipped

PREFIX = "cann-skills-"
GUIDE = "AGENTS.md"
_SERVER = "MCP server"
_TABLE = "table of skills"


def install(destination: Destination, clients: list[str], launch: list[str], nearby: Path | None) -> None:
    """`nearby` is a project whose skills' names are avoided, even when installing for the user."""
    receipt = destination.receipt
    receipt.clients = sorted({*receipt.clients, *clients})
    ours = {skill.name: skill for skill in find_skills(shipped("skills"))}
    names = _choose_names(destination, ours, nearby)
    renamed = {name: given for name, given in names.items() if given != name}
    # Clients installed earlier are brought along, so that a skill has one name and one text everywhere.
    folders = _skill_folders(destination, receipt.clients)
    wanted = {f"{folder}/{given}": name for folder in folders for name, given in names.items()}
    for path in [path for path in receipt.skills if posixpath.dirname(path) in folders and path not in wanted]:
        destination.drop_skill(path)
    for path, name in wanted.items():
        files = _renamed(_needed(ours[name]), renamed)
        if path in receipt.skills or not os.path.lexists(destination.root / path):
            detail = f"prefixed, because another skill is called {name}" if name in renamed else ""
            destination.put_skill(path, files, detail)
        else:
            destination.leave(path, same=_needed(destination.root / path) == files)
    for path, client in _settings_to_write(destination, clients).items():
        readers = [CLIENTS[name] for name in receipt.clients if path in _settings(destination, [name])]
        server = _server_for(readers, launch, destination.shown(path), in_project=bool(destination.project))
        destination.put_entry(path, _server_entry(destination, path, client), server, _SERVER, client.new_settings)
    _write_table(destination, {given: ours[name] for name, given in names.items()}, folders)


def uninstall(destination: Destination, clients: list[str]) -> None:
    receipt = destination.receipt
    leaving = [name for name in receipt.clients if name in clients]
    receipt.clients = [name for name in receipt.clients if name not in clients]
    folders = _skill_folders(destination, receipt.clients)
    unused = set(_skill_folders(destination, leaving)) - set(folders)
    for path in [path for path in receipt.skills if posixpath.dirname(path) in unused]:
        destination.drop_skill(path)
    staying = _settings(destination, receipt.clients)
    for path, client in _settings(destination, leaving).items():
        if path not in staying:
            destination.drop_entry(path, _server_entry(destination, path, client), _SERVER)
    if leaving:
        ours = {skill.name: skill for skill in find_skills(shipped("skills"))}
        installed = {posixpath.basename(path) for path in receipt.skills}
        _write_table(destination, {PREFIX * (PREFIX + n in installed) + n: s for n, s in ours.items()}, folders)
    if not receipt.clients and (lost := [*receipt.skills, *receipt.entries]):
        raise UserError(
            f"{destination.shown(lost[0])} was installed, but no client looks there now; "
            "restore the links and variables (such as CODEX_HOME) that were set then"
        )


def _choose_names(destination: Destination, ours: dict[str, Path], nearby: Path | None) -> dict[str, str]:
    """A name is avoided if any client's folder has it: some clients read each other's, and all read AGENTS.md."""
    bases = {destination.project or Path.home(), *([nearby] if nearby else [])}
    usual = {*OTHER_SKILL_FOLDERS, *(client.project_skills for client in CLIENTS.values())}
    folders = {base / folder for base in bases for folder in usual}
    folders |= {client.places(destination.project).skills for client in CLIENTS.values()}
    written = {destination.root / path for path in destination.receipt.skills}
    taken = {path.name.removeprefix(PREFIX) for path in written if path.name.startswith(PREFIX)}
    if nearby:
        written |= {nearby / path for path in Destination(nearby).receipt.skills}
    for folder in filter(Path.is_dir, folders):
        for other in {*find_skills(folder), *(folder / name for name in ours if os.path.lexists(folder / name))}:
            if Path(os.path.realpath(other)) not in written:
                called = {other.name, field_of(other, "name") if (other / MANIFEST).is_file() else ""}
                taken |= {name for name in called & set(ours) if not _is_copy(other, ours[name])}
    return {name: PREFIX + name if name in taken else name for name in ours}


def _is_copy(other: Path, skill: Path) -> bool:
    return digest_of_files(_needed(other)) == digest_of_files(_needed(skill))


def _needed(skill: Path) -> Files:
    """Evals are for those who develop a skill, and would give the answers away to the agent."""
    return {name: data for name, data in read_files(skill).items() if not name.startswith("evals/")}


def _renamed(files: Files, names: dict[str, str]) -> Files:
    """Changes the manifest's name, and each mention of a renamed skill but those inside a path."""
    if not names:
        return files
    mention = re.compile(rf"(?<![\w/-])(?=(?:{'|'.join(map(re.escape, names))})(?![\w/-]))".encode())
    return {name: mention.sub(PREFIX.encode(), data) if name.endswith(".md") else data for name, data in files.items()}


def _skill_folders(destination: Destination, clients: Iterable[str]) -> list[str]:
    return sorted({destination.path_of(CLIENTS[name].places(destination.project).skills) for name in clients})


def _settings(destination: Destination, clients: Iterable[str]) -> dict[str, Client]:
    """Every file in which the clients may have an entry."""
    return {
        destination.path_of(location): CLIENTS[name]
        for name in clients
        for location in CLIENTS[name].places(destination.project).settings
    }


def _settings_to_write(destination: Destination, clients: Iterable[str]) -> dict[str, Client]:
    chosen = {}
    for name in clients:
        paths = list(_settings(destination, [name]))
        known = [path for path in paths if path in destination.receipt.entries]
        chosen[next((path for path in known + paths if (destination.root / path).exists()), paths[-1])] = CLIENTS[name]
    return chosen


def _server_for(readers: list[Client], launch: list[str], path: str, *, in_project: bool) -> dict[str, Any]:
    """Through a link, several clients may read one file. The entry then holds only what all of them understand."""
    if len({client.servers_key for client in readers}) > 1:
        names = " and ".join(client.title for client in readers)
        raise UserError(f"{names} share {path} through a link, but their formats differ; give each its own file")
    expand_variables = in_project and all(client.is_editor for client in readers)
    words = [*launch, "mcp", *(["--repo", "${workspaceFolder}"] if expand_variables else [])]
    # Trae comes last, and its way to start a command with spaces in it works for all.
    return {key: value for client in readers for key, value in client.server(words).items()}


def _server_entry(destination: Destination, path: str, client: Client) -> Entry:
    kind = TomlEntry if client.project_settings[0].endswith(".toml") else JsonEntry
    return kind(destination.shown(path), client.servers_key, COMMAND)


def _write_table(destination: Destination, skills: dict[str, Path], folders: list[str]) -> None:
    if not destination.project:
        return
    path = destination.path_of(destination.project / GUIDE)
    if not folders:
        destination.drop_entry(path, MarkedEntry(path), _TABLE)
        return
    lines = ["## Skills from cann-skills", "", "| Skill | What it does | Location |", "| --- | --- | --- |"]
    for name, skill in skills.items():
        summary = first_sentence(field_of(skill, "description")).replace("|", "\\|")
        lines.append(f"| `{name}` | {summary} | `{folders[0]}/{name}/` |")
    destination.put_entry(path, MarkedEntry(path), "\n".join(lines), _TABLE)
