"""Whether this machine has a compiler, CANN and an NPU. Nothing is run to find out."""

import os
from pathlib import Path

from agent_tools.cpu_model.compiler import find_compiler
from agent_tools.overview.reports import Machine
from agent_tools.workspace.errors import UserError


def look_at_machine() -> Machine:
    try:
        compiler = " ".join(find_compiler().command)
    except UserError:
        compiler = None
    return Machine(compiler, _cann(), len(list(Path("/dev").glob("davinci[0-9]*"))))


def _cann() -> str | None:
    for variable in ("ASCEND_HOME_PATH", "ASCEND_TOOLKIT_HOME"):
        if os.path.isdir(folder := os.environ.get(variable, "")):
            return folder
    for prefix in ("/usr/local/Ascend", os.path.expanduser("~/Ascend")):
        for toolkit in ("cann", "ascend-toolkit"):
            if os.path.isfile(script := f"{prefix}/{toolkit}/set_env.sh"):
                return f"installed but not set up; source {script}"
    return None
