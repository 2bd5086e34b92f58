"""The `index` commands."""

from typing import Annotated, Literal

from agent_tools.cpp.architectures import required_arch
from agent_tools.index import lookup
from agent_tools.index.library import open_index
from agent_tools.index.reports import Advice, Drafted, Hits, Shown, SymbolList
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.parameters import Marker
from agent_tools.workspace.repo import Repo
from agent_tools.workspace.reports import FindingsReport


def show(repo: Repo, name: str, *, arch: str | None = None, full: bool = False) -> Shown:
    """Describes a template, policy, alias, function or example: include, parameters, members, architectures, users.

    Args:
        name: Name, Namespace::Name, Name<words of its arguments>, Class::member, a header or an example
        arch: 2201 (a2) or 3510 (950)
        full: every member of every specialization

    Example:
        cann-skills index show 'BlockMmad<MmadAtlasA2Pingpong>'
    """
    return lookup.show(open_index(repo), name, required_arch(arch), full)


def list_symbols(
    repo: Repo,
    *,
    layer: str | None = None,
    arch: str | None = None,
    library: str | None = None,
    kind: Literal["type", "alias", "function", "variable"] | None = None,
) -> SymbolList:
    """Lists the symbols under include/ by layer.

    Constants are listed only with --kind variable.

    Args:
        layer: Device, Kernel, Block, Scheduler, Tile, Epilogue, Policy, Layout, Arch or Utility
        arch: 2201 (a2) or 3510 (950)
        library: CATLASS, TLA or Blaze

    Example:
        cann-skills index list --layer Scheduler --arch 950
    """
    return lookup.list_symbols(open_index(repo), layer, required_arch(arch), library, kind)


def search(repo: Repo, words: list[str], *, limit: int = 10, only: Literal["docs", "code"] | None = None) -> Hits:
    """Finds Chinese or English words in the docs and code of any CANN repository, best hit first.

    One word finds the files that hold it. Several are a question: files that hold more of it rank higher.

    Args:
        words: words, a name or a question
        limit: 0 for all

    Example:
        cann-skills index search 双缓冲
    """
    from agent_tools.index import search as full_text

    return full_text.search(repo, " ".join(words), limit, only)


def advise(
    repo: Repo,
    scenario: list[str] | None = None,
    *,
    dtype: str | None = None,
    arch: str | None = None,
    lang: Literal["zh", "en"] = "zh",
    # A shape makes this run the checkout's code, and over MCP it is marked as a tool that only reads.
    shape: Annotated[str | None, Marker.SHELL_ONLY] = None,
    chip: Annotated[str | None, Marker.SHELL_ONLY] = None,
) -> Advice:
    """Recommends kernel, block, scheduler and tiling for a scenario, with the example that proves the combination.

    Args:
        scenario: any of plain, quantized, mx, grouped, fused, large-k, batched, bias, padded, gemv, conv, attention
        dtype: fp16, bf16, fp32, int8, int4, fp8 or fp4
        arch: 2201 (a2) or 3510 (950)
        lang: of the pages to read
        shape: MxNxK; ranks the stacks by their estimated time, for which it builds and runs the checkout's examples
        chip: for that estimate: 910B1 to 910B4, or 950

    Example:
        cann-skills index advise grouped quantized --dtype int8 --arch 950
    """
    from agent_tools.index import advice

    asked = advice.read_scenario(" ".join(scenario or ()), dtype, required_arch(arch))
    if shape is not None:
        from agent_tools.index.speed import advise_for_shape

        return advise_for_shape(open_index(repo), asked, lang, shape, chip)
    if chip:
        raise UserError("--chip is for the estimate at a shape; give --shape MxNxK too")
    return advice.advise(open_index(repo), asked, lang)


def check(repo: Repo, files: list[str] | None = None) -> FindingsReport:
    """Reports prototypes, members, names, includes and module index rows in Markdown that the code does not have.

    Changelogs, release notes and hidden folders are checked only when named.

    Args:
        files: pages or folders; all by default

    Example:
        cann-skills index check docs/zh/3_API
    """
    from agent_tools.index.last_check import findings_on

    return FindingsReport(findings_on(open_index(repo), files or []))


def page(
    repo: Repo,
    name: str | None = None,
    *,
    lang: Literal["zh", "en"] = "zh",
    out: str | None = None,
    force: bool = False,
    dry_run: bool = False,
) -> Drafted:
    """Drafts the API page of a symbol from the code, or without a name the layered module index.

    The page goes where the repository keeps such pages. A TODO comment marks what the code cannot say.

    Args:
        name: as for index show
        out: the file to write
        force: replace a file that exists

    Example:
        cann-skills index page Gemm::Kernel::SplitkMatmul --lang en --dry-run
    """
    from agent_tools.index import pages

    return pages.draft(open_index(repo), name, lang, out, force, dry_run)
