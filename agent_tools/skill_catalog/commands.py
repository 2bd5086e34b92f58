"""The `skills` commands."""

import os
import textwrap
from dataclasses import dataclass
from pathlib import Path

from agent_tools.skill_catalog.clients import CLIENTS, COMMAND, ClientName, launch_words
from agent_tools.skill_catalog.destination import Destination, Step
from agent_tools.skill_catalog.skill import MANIFEST, field_of, find_skills, first_sentence
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.repo import Repo
from agent_tools.workspace.reports import FindingsReport, Report
from agent_tools.workspace.shipped import shipped
from agent_tools.workspace.text import counted


@dataclass
class Skill:
    name: str
    path: str
    description: str


@dataclass
class Skills(Report):
    skills: list[Skill]

    def text(self) -> str:
        def summary(skill: Skill) -> str:
            sentence = first_sentence(skill.description) or "(no description; `skills check` says why)"
            return textwrap.fill(sentence, 100, initial_indent="    ", subsequent_indent="    ")

        return "\n".join(f"{skill.name}  ({skill.path})\n{summary(skill)}" for skill in self.skills)


@dataclass
class SkillFindings(FindingsReport):
    checked: int

    def text(self) -> str:
        return f"{super().text()} in {counted(self.checked, 'skill')}"


@dataclass
class Installation(Report):
    steps: list[Step]
    notes: list[str]
    # Only in a dry run.
    diff: str

    def text(self) -> str:
        rows = [f"{step.action:10}{step.path}" + (f"  ({step.detail})" if step.detail else "") for step in self.steps]
        return self.diff + "\n".join([*rows, *self.notes])

    def ok(self) -> bool:
        return all(step.action != "kept" for step in self.steps)


def list_skills(repo: Repo | None, folder: str | None = None) -> Skills:
    """List the skills in a folder.

    Args:
        folder: default: those of cann-skills

    Example:
        cann-skills skills list .agents/skills
    """
    return Skills(
        [
            Skill(field_of(skill, "name") or skill.name, shown, field_of(skill, "description"))
            for shown, skill in _skills_in(repo, folder).items()
        ]
    )


def check(repo: Repo | None, folder: str | None = None) -> SkillFindings:
    """Check skills' manifests, references and cann-skills commands.

    Args:
        folder: default: those of cann-skills

    Example:
        cann-skills skills check .agents/skills
    """
    from agent_tools.skill_catalog.checking import SkillCheck

    skills = _skills_in(repo, folder)
    project = repo.root if repo else None
    findings = [finding for shown, skill in skills.items() for finding in SkillCheck(skill, shown, project).run()]
    return SkillFindings(findings, len(skills))


def install(
    repo: Repo | None,
    clients: list[ClientName],
    *,
    user: bool = False,
    command: str | None = None,
    dry_run: bool = False,
) -> Installation:
    """Put the skills and the MCP server into agents. Run it again to upgrade.

    Other settings and comments stay. A skill whose name is taken gets the prefix
    cann-skills-, and whatever you have edited is kept.

    Args:
        clients: the agents to install into; trae-cn is Trae's Chinese edition, which all leaves out
        user: install for all your projects, not into this one
        command: the program that agents start as the server, if not this one
        dry_run: show the diff and write nothing

    Example:
        cann-skills skills install claude codex
    """
    from agent_tools.skill_catalog import installer

    destination = _destination(repo, user)
    names = [name for name in CLIENTS if name in clients or ("all" in clients and name != "trae-cn")]
    launch = [command] if command else launch_words(shared=not user)
    installer.install(destination, names, launch, repo.root if repo else None)
    diff = destination.finish(dry_run=dry_run)
    notes = []
    if not user and not command and launch != [COMMAND]:
        notes.append(
            f"The settings start {launch[0]}, which only this machine has. "
            f"To commit them, install again with --command {COMMAND}."
        )
    if any(step.action == "added" for step in destination.steps) and not dry_run:
        for client in (CLIENTS[name] for name in names):
            notes.append(
                f"Restart {client.title}" + (f", and {client.approval}." if client.approval and not user else ".")
            )
    return Installation(destination.steps, notes + ["Dry run: nothing was written."] * dry_run, diff)


def uninstall(
    repo: Repo | None, clients: list[ClientName], *, user: bool = False, dry_run: bool = False
) -> Installation:
    """Take out what `skills install` put in, but for what you have edited since.

    Args:
        clients: the agents to remove it from
        user: undo an install that had --user
        dry_run: show the diff and write nothing

    Example:
        cann-skills skills uninstall all
    """
    from agent_tools.skill_catalog import installer

    destination = _destination(repo, user)
    names = [name for name in CLIENTS if name in clients or "all" in clients]
    if set(names).isdisjoint(destination.receipt.clients):
        where = "for the user" if user else "in this project; an install with --user is undone with --user"
        return Installation([], [f"Nothing is installed for {', '.join(clients)} {where}."], "")
    installer.uninstall(destination, names)
    diff = destination.finish(dry_run=dry_run)
    notes = [f"Still installed for {', '.join(destination.receipt.clients)}."] if destination.receipt.clients else []
    return Installation(destination.steps, notes + ["Dry run: nothing was written."] * dry_run, diff)


def _destination(repo: Repo | None, user: bool) -> Destination:
    if user:
        return Destination(None)
    if repo is None:
        raise UserError("not in a git repository; change to a checkout, pass --repo DIR, or pass --user")
    return Destination(repo.root)


def _skills_in(repo: Repo | None, folder: str | None) -> dict[str, Path]:
    """By the path to show. A relative folder starts where other commands' paths do."""
    location = shipped("skills") if folder is None else Path(folder)
    if repo and not (Path.cwd().resolve().is_relative_to(repo.root) and location.exists()):
        location = repo.root / location
    if location.name == MANIFEST and location.is_file():
        location = location.parent
    if not location.is_dir():
        raise UserError(f"{folder} is not a folder; give a skill's folder, or one that holds skills")
    base = repo.root if repo else Path.cwd()
    skills = {
        (skill.relative_to(base) if skill.is_relative_to(base) else skill).as_posix(): skill
        for skill in find_skills(Path(os.path.abspath(location)))
    }
    if not skills:
        raise UserError(f"there is no {MANIFEST} in or below {location}")
    return skills
