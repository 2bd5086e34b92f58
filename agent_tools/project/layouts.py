"""Where the known kinds of checkout keep things. No other module spells these paths."""

from typing import NamedTuple

from agent_tools.cpp.architectures import ARCHS, Arch

HEADERS = "include"
EXAMPLES = "examples"
DOCS = "docs"


class Layout(NamedTuple):
    """Paths count from the library's root."""

    name: str  # as the settings and `status` call it
    header_folders: tuple[str, ...] = ()  # in `include/`; the first tells the library from others
    example_folders: tuple[str, ...] = (EXAMPLES,)  # the first one's CMake file builds them all
    not_examples: tuple[str, ...] = ()
    include_dirs: tuple[str, ...] = (HEADERS,)  # what a program that uses the library needs
    host_code: tuple[str, ...] = ()  # the examples' shared headers
    private: tuple[str, ...] = ()  # large folders with neither public symbols nor their users
    api_pages: str = "docs/{language}/api"
    archs: tuple[Arch, ...] = ARCHS  # of its header folders


CATLASS = Layout(
    "catlass",
    header_folders=("catlass", "tla"),
    example_folders=(EXAMPLES, "experimental"),
    not_examples=("examples/shared_lib", "examples/python_extension", "examples/advanced"),
    host_code=("examples/common",),
    api_pages="docs/{language}/3_API",
)
# Blaze is built on the Tensor API, which only Ascend 950 has.
BLAZE = Layout("ops-tensor", header_folders=("blaze",), api_pages="docs/API", archs=("3510",))
# Its headers are Ascend C itself. The CPU model chooses between them and its own, so they are on no include path.
ASC_DEVKIT = Layout("asc-devkit", header_folders=("basic_api",), include_dirs=(), private=("impl",))
PLAIN = Layout("other", example_folders=(".",), host_code=CATLASS.host_code)
LAYOUTS = (CATLASS, BLAZE, ASC_DEVKIT)
TITLES = {"catlass": "CATLASS", "tla": "TLA", "blaze": "Blaze"}  # of header folders
BLAZE_HEADERS = "include/blaze"

# More of CATLASS.
BUILD_SCRIPT = "scripts/build.sh"
PROGRAMS = "output/bin"  # where that script puts a built example
DEVICE_TESTS = "tests/test_example.py"
OPTEST = "tests/optest"
UNIT_TESTS = "tests/unittest"
GOOGLETEST = "3rdparty/googletest/googletest"
TILE_FOLDER = "catlass/gemm/tile"
# What a call of a tile copy needs besides the copy's own header, where the checkout has them.
TILE_FOUNDATIONS = (
    "catlass/catlass.hpp",
    "catlass/numeric_size.hpp",
    "catlass/arch/arch.hpp",
    "catlass/layout/layout.hpp",
    "catlass/gemm/gemm_type.hpp",
    "tla/layout.hpp",
    "tla/tensor.hpp",
)
# The same for a type that only some tiles name. The unit tests' stubs cannot compile them all.
TILE_CALL_TYPES = {
    "MatrixCoord": "catlass/matrix_coord.hpp",
    "Shape": "catlass/matrix_coord.hpp",
    "Conv2d": "catlass/conv_coord.hpp",
    "Resource": "catlass/arch/resource.hpp",
}

# An operator project keeps its kernel here. It has no program: CANN's framework launches the kernel.
OPERATOR_KERNEL = "op_kernel"
# Folders that hold other people's code.
VENDOR_FOLDERS = ("3rdparty", "third_party", "thirdparty", "third-party", "external", "extern", "vendor", "_deps")

HEADER_SUFFIXES = (".h", ".hpp", ".hh", ".cuh", ".inc")
SOURCE_SUFFIXES = (".cpp", ".cc", ".cxx", ".c", ".asc", ".cce")
CPP_SUFFIXES = (*HEADER_SUFFIXES, *SOURCE_SUFFIXES)


def arch_variables(arch: Arch) -> dict[str, str]:
    """The CMake variables by which projects choose an architecture."""
    return {
        "CATLASS_ARCH": arch,
        "CATLASS_BISHENG_ARCH": {"2201": "a2", "3510": "a5"}[arch],
        "CMAKE_ASC_ARCHITECTURES": f"dav-{arch}",
    }
