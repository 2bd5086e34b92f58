"""Whether an operator that has an example's number and another name is that example's own, from before a rename."""

import re

from agent_tools.operators.attempts import spec_of
from agent_tools.operators.optest.chain import Chain
from agent_tools.operators.optest.files import FOLDER
from agent_tools.operators.targets import Target
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.repo import Repo
from agent_tools.workspace.tree import folder_of, joined

_COMPONENT = re.compile(r"\busing \w+\s*=\s*(?:typename )?(?:\w+::)*([A-Z]\w*)\s*<")


def refuse_a_taken_number(chain: Chain, target: Target, folder: str) -> None:
    """An operator keeps its number when its example moves or is deleted, and optest tells tests apart by number."""
    home = chain.home_of(folder)
    if home == target.example:
        return
    if home:
        why = f"belongs to {home}"
    elif commit := _deleted_before(chain.tree.repo, joined(folder_of(target.example), folder), target.example):
        why = f"belongs to an example that commit {commit[:8]} deleted"
    elif difference := _other_kernel(chain, target, folder):
        why = difference
    else:
        return
    raise UserError(
        f"{target.example} has the number of {FOLDER}/kernels/{folder}, which {why};"
        " give the example a number that optest does not use, or remove that operator"
    )


def _deleted_before(repo: Repo, old: str, new: str) -> str | None:
    """The commit that deleted the old example, unless the new one came with it."""
    if not repo.head or repo.git("ls-tree", "HEAD", "--", old).strip():
        return None
    commit = repo.git("log", "-1", "--format=%H", "--", old).strip()
    return commit if commit and not repo.git("ls-tree", commit, "--", new).strip() else None


def _other_kernel(chain: Chain, target: Target, folder: str) -> str | None:
    """A renamed example still builds its kernel from the templates that the operator uses."""
    wanted = set(_COMPONENT.findall(spec_of(chain.tree.repo, target).kernel.code))
    if not wanted:
        return "cannot be shown to run the same kernel"
    code = b" ".join(map(chain.tree.read, chain.tree.matching(rf"kernels/{re.escape(folder)}/.*")))
    missing = wanted.difference(re.findall(r"\w+", code.decode(errors="replace")))
    return f"runs another kernel (it has no {min(missing)})" if missing else None
