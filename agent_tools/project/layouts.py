"""Where the known kinds of checkout keep things. No other module spells these paths."""

from dataclasses import dataclass

from agent_tools.cpp.architectures import ARCHS, Arch


@dataclass(frozen=True)
class Layout:
    """Paths count from the library's root."""

    name: str  # as the settings and `status` call it
    header_folders: tuple[str, ...] = ()  # in `include/`; the first tells the library from others
    example_folders: tuple[str, ...] = (".",)  # the first one's CMake file builds them
    not_examples: tuple[str, ...] = ()
    include_dirs: tuple[str, ...] = ("include",)  # what a program that uses the library needs
    host_code: tuple[str, ...] = ()  # the examples' shared headers
    private: tuple[str, ...] = ()  # large folders with neither public symbols nor their users
    archs: tuple[Arch, ...] = ARCHS


HEADERS = "include"
EXAMPLES = "examples"
PROGRAMS = "output/bin"  # where the READMEs run a built example

CATLASS = Layout(
    "catlass",
    header_folders=("catlass", "tla"),
    example_folders=(EXAMPLES, "experimental"),
    not_examples=("examples/shared_lib", "examples/python_extension", "examples/advanced"),
    host_code=("examples/common",),
)
# Blaze is built on the Tensor API, which only Ascend 950 has.
BLAZE = Layout("ops-tensor", header_folders=("blaze",), archs=("3510",))
# Its headers are Ascend C itself. The CPU model chooses between them and its own, so they are on no include path.
ASC_DEVKIT = Layout("asc-devkit", ("basic_api",), example_folders=(EXAMPLES,), include_dirs=(), private=("impl",))
PLAIN = Layout("", host_code=CATLASS.host_code)
LAYOUTS = (CATLASS, BLAZE, ASC_DEVKIT)

# An operator project keeps its kernel here. It has no program: CANN's framework launches the kernel.
OPERATOR_KERNEL = "op_kernel"
# Folders that hold other people's code.
VENDOR_FOLDERS = (
    "3rdparty",
    "third_party",
    "thirdparty",
    "third-party",
    "external",
    "extern",
    "vendor",
    "deps",
    "_deps",
)


def arch_variables(arch: Arch) -> dict[str, str]:
    """The CMake variables by which projects choose an architecture."""
    return {
        "CATLASS_ARCH": arch,
        "CATLASS_BISHENG_ARCH": {"2201": "a2", "3510": "a5"}[arch],
        "CMAKE_ASC_ARCHITECTURES": f"dav-{arch}",
    }
