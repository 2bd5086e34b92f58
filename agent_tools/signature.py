"""Reads a tool's signature and docstring into the parameters that both front ends offer."""

import inspect
import os
import re
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin, get_type_hints

from agent_tools.workspace.cache import within_limit
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.repo import Repo
from agent_tools.workspace.reports import Report


@dataclass(frozen=True)
class Parameter:
    name: str
    # Without `| None` and without markers.
    kind: Any
    markers: tuple[object, ...]
    default: Any
    positional: bool
    help: str

    @property
    def required(self) -> bool:
        return self.default is inspect.Parameter.empty


@dataclass(frozen=True)
class Signature:
    function: Callable[..., Report]
    description: str
    example: str
    parameters: list[Parameter]
    takes_repo: bool
    returns: type[Report]
    # False for `repo: Repo | None`, which gets None outside a repository.
    needs_repo: bool

    @within_limit()
    def call(self, folder: str, arguments: dict[str, Any]) -> Report:
        if not self.takes_repo:
            return self.function(**arguments)
        try:
            repo = Repo.around(folder)
        except UserError:
            if self.needs_repo or not os.path.isdir(folder):
                raise
            return self.function(None, **arguments)
        with repo:
            return self.function(repo, **arguments)


def read_signature(function: Callable[..., Report]) -> Signature:
    description, *rest = re.split(r"^(Args|Example):\n", inspect.getdoc(function) or "", flags=re.M)
    sections = {title: textwrap.dedent(body).strip() for title, body in zip(rest[::2], rest[1::2], strict=True)}
    helps = dict(re.findall(r"^(\w+): (.*(?:\n +.*)*)", sections.get("Args", ""), flags=re.M))
    hints = get_type_hints(function, include_extras=True)
    parameters = [
        Parameter(
            name,
            *_unwrap(hints[name]),
            default=declared.default,
            positional=declared.kind is not declared.KEYWORD_ONLY,
            help=" ".join(helps.get(name, "").split()),
        )
        for name, declared in inspect.signature(function).parameters.items()
        if name != "repo"
    ]
    example = sections.get("Example", "")
    return Signature(
        function, description.strip(), example, parameters, "repo" in hints, hints["return"], hints.get("repo") is Repo
    )


def _unwrap(hint: Any) -> tuple[Any, tuple[object, ...]]:
    markers: list[object] = []
    if get_origin(hint) is Annotated:
        hint, *markers = get_args(hint)
    if get_origin(hint) in (Union, UnionType):
        (hint,) = (member for member in get_args(hint) if member is not NoneType)
    return hint, tuple(markers)
