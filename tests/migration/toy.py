"""A small library laid out like CATLASS, whose kernels multiply one element at a time."""

from tests.migration.toy_examples import GOLDEN_CODE, example

ON_A2 = "#if (defined(CATLASS_ARCH) && CATLASS_ARCH == 2201)"
ON_950 = "#if (defined(CATLASS_ARCH) && CATLASS_ARCH == 3510)"

POLICIES = "include/catlass/gemm/dispatch_policy.hpp"
BLOCKS = "include/catlass/gemm/block/block_mmad.hpp"
TILES = "include/catlass/gemm/tile/tile_copy.hpp"
LOADS_950 = "include/catlass/gemm/tile/ascend950/load.hpp"
GOLDEN = "examples/common/golden.hpp"

CLANG_FORMAT = """\
BasedOnStyle: Google
ColumnLimit: 120
IndentWidth: 4
AccessModifierOffset: -4
SortIncludes: false
AlignAfterOpenBracket: AlwaysBreak
SpacesBeforeTrailingComments: 1
"""

BASICS = """\
#pragma once
#include <kernel_operator.h>
#include <type_traits>

#define CATLASS_DEVICE __aicore__ inline
template <class>
constexpr bool DEPENDENT_FALSE = false;

namespace Catlass {
namespace Arch {
struct AtlasA2 {};
struct Ascend950 {};
} // namespace Arch
namespace layout {
struct RowMajor {
    static uint32_t At(uint32_t i, uint32_t j, uint32_t, uint32_t columns) { return i * columns + j; }
};
struct ColumnMajor {
    static uint32_t At(uint32_t i, uint32_t j, uint32_t rows, uint32_t) { return j * rows + i; }
};
} // namespace layout
template <uint32_t M_, uint32_t N_, uint32_t K_>
struct GemmShape {
    static constexpr uint32_t M = M_;
};
struct Problem {
    uint32_t m, n, k;
    GM_ADDR a;
    GM_ADDR b;
    GM_ADDR c;
};
namespace Gemm {
template <class Element_, class Layout_>
struct GemmType {
    using Element = Element_;
    using Layout = Layout_;
};
} // namespace Gemm
} // namespace Catlass
"""

DISPATCH_POLICY = """\
#pragma once
#include "catlass/catlass.hpp"

namespace Catlass::Gemm {

template <class ArchTag_, bool ASYNC_ = false>
struct MmadBase {
    using ArchTag = ArchTag_;
};

using MmadAtlasA2 = MmadBase<Arch::AtlasA2, false>;

template <bool FLAG_ = false>
struct MmadAtlasA2Plain : public MmadAtlasA2 {};

template <class ArchTag_, bool FLAG_ = false, uint32_t STAGES_ = 2>
struct MmadPlain : public MmadBase<ArchTag_, false> {};

// For AtlasA2, row by row
template <uint32_t STAGES_>
struct MmadAtlasA2Rows : public MmadAtlasA2 {
    static constexpr uint32_t STAGES = STAGES_;
};

template <uint32_t STAGES_>
struct MmadAtlasA2Strips : public MmadAtlasA2Rows<STAGES_> {};

struct MmadAtlasA2Cube : public MmadAtlasA2 {};

struct MmadAtlasA2Skipping : public MmadAtlasA2 {};

} // namespace Catlass::Gemm
"""


# Ascend 950 has no such path, so a load with this in it cannot be derived.
GM_TO_L0 = """\
    template <class T>
    void Straight(T l0Tile, T gmTile) { AscendC::LoadData(l0Tile, gmTile, {}); }
"""


def load(tag, layout):
    return f"""
template <class Element>
struct Load<Arch::{tag}, GemmType<Element, layout::{layout}>> {{
    float operator()(GM_ADDR address, uint32_t i, uint32_t j, uint32_t rows, uint32_t columns) {{
        AscendC::GlobalTensor<Element> tensor;
        tensor.SetGlobalBuffer((__gm__ Element*)address);
        return tensor.GetValue(layout::{layout}::At(i, j, rows, columns));
    }}
{GM_TO_L0 * ((tag, layout) == ("AtlasA2", "ColumnMajor"))}}};
"""


def loads(tag, *layouts):
    return f"""\
#pragma once
#include "catlass/catlass.hpp"

namespace Catlass::Gemm::Tile {{

template <class ArchTag, class Type>
struct Load {{
    static_assert(DEPENDENT_FALSE<ArchTag>, "Unsupported load");
}};
{"".join(load(tag, layout) for layout in layouts)}
}} // namespace Catlass::Gemm::Tile
"""


TILE_COPY = f"""\
#pragma once
{ON_A2}
#include "catlass/gemm/tile/atlasa2/load.hpp"
#endif
{ON_950}
#include "catlass/gemm/tile/ascend950/load.hpp"
#endif

namespace Catlass::Gemm::Tile {{

template <class ArchTag, class AType, class BType>
struct TileCopy {{
    using LoadA = Tile::Load<ArchTag, AType>;
    using LoadB = Tile::Load<ArchTag, BType>;
}};

{ON_A2}
template <class ArchTag>
struct FirstOnA2 {{}};

// Loads early
template <class ArchTag, class AType, class BType>
struct EagerTileCopy : public TileCopy<ArchTag, AType, BType> {{}};

template <class ArchTag>
struct LastOnA2 {{}};
#endif

}} // namespace Catlass::Gemm::Tile
"""

BLOCK_MMAD = f"""\
#pragma once
#include "catlass/gemm/dispatch_policy.hpp"
#include "catlass/gemm/tile/tile_copy.hpp"

namespace Catlass::Gemm::Block {{

template <
    class DispatchPolicy, class L1TileShape, class AType, class BType, class CType,
    class TileCopy = Tile::TileCopy<typename DispatchPolicy::ArchTag, AType, BType>, class Enable = void>
struct BlockMmad {{
    static_assert(DEPENDENT_FALSE<DispatchPolicy>, "BlockMmad is not implemented for this DispatchPolicy");
}};

}} // namespace Catlass::Gemm::Block

{ON_A2}
#include "catlass/gemm/block/block_mmad_cube.hpp"
#include "catlass/gemm/block/block_mmad_rows.hpp"
#include "catlass/gemm/block/block_mmad_strips.hpp"
#include "catlass/gemm/block/block_mmad_skipping.hpp"
#endif

#include "catlass/gemm/block/block_mmad_plain.hpp"
"""

MULTIPLY = """\
    void operator()(const Problem& p) {
        AscendC::GlobalTensor<ElementC> c;
        if ASCEND_IS_AIV return;
        c.SetGlobalBuffer((__gm__ ElementC*)p.c);
        for (uint32_t i = 0; i < p.m * p.n; ++i) {
            float sum = 0;
            for (uint32_t x = 0; x < p.k; ++x) {
                sum += loadA(p.a, i / p.n, x, p.m, p.k) * loadB(p.b, x, i % p.n, p.k, p.n);
            }
            c.SetValue(i, sum);
        }
    }
"""

CHECKER = """
template <class DispatchPolicy>
struct PlainChecker {
    static constexpr bool value = false;
};

template <bool FLAG>
struct PlainChecker<MmadAtlasA2Plain<FLAG>> {
    static constexpr bool value = true;
};

template <class ArchTag, bool FLAG, uint32_t STAGES>
struct PlainChecker<MmadPlain<ArchTag, FLAG, STAGES>> {
    static constexpr bool value = true;
};
"""


def block(parameter, policy, body=MULTIPLY, condition="", before=""):
    arguments = f"{policy}, L1TileShape_, AType_, BType_, CType_, TileCopy_{condition}"
    return f"""\
#pragma once

namespace Catlass::Gemm::Block {{
{before}
template <{parameter}class L1TileShape_, class AType_, class BType_, class CType_, class TileCopy_>
struct BlockMmad<{arguments}> {{
    using DispatchPolicy = {policy};
    using ElementA = typename AType_::Element;
    using ElementC = typename CType_::Element;
    typename TileCopy_::LoadA loadA;
    typename TileCopy_::LoadB loadB;

{body}}};

}} // namespace Catlass::Gemm::Block
"""


def cube_call(name):
    return f"""\
    void operator()(AscendC::LocalTensor<ElementC> c, AscendC::LocalTensor<ElementA> a) {{
        AscendC::{name}(c, a, a, {{}});
    }}
"""


KERNEL = """\
#pragma once
#include "catlass/catlass.hpp"

namespace Catlass::Gemm::Kernel {

template <class BlockMmad_>
struct BasicMatmul {
    void operator()(const Problem& problem) {
        BlockMmad_ blockMmad;
        blockMmad(problem);
    }
};

} // namespace Catlass::Gemm::Kernel
"""

DEVICE = """\
#pragma once
#include "catlass/catlass.hpp"

namespace Catlass::Gemm::Device {

template <class Kernel>
__global__ __aicore__ void Enter(Problem problem) {
    Kernel kernel;
    kernel(problem);
}

template <class Kernel>
struct DeviceGemm {
    Kernel kernel;
    void operator()(Problem problem, aclrtStream stream, uint64_t hardwareSyncAddr = 0) {
        Enter<Kernel><<<1, nullptr, stream>>>(problem);
    }
};

} // namespace Catlass::Gemm::Device
"""


def library():
    plain = ", std::enable_if_t<PlainChecker<Policy_>::value>"
    return {
        ".clang-format": CLANG_FORMAT,
        "include/catlass/catlass.hpp": BASICS,
        POLICIES: DISPATCH_POLICY,
        TILES: TILE_COPY,
        "include/catlass/gemm/tile/atlasa2/load.hpp": loads("AtlasA2", "RowMajor", "ColumnMajor"),
        LOADS_950: loads("Ascend950", "RowMajor"),
        BLOCKS: BLOCK_MMAD,
        "include/catlass/gemm/block/block_mmad_plain.hpp": block(
            "class Policy_, ", "Policy_", MULTIPLY, plain, CHECKER
        ),
        "include/catlass/gemm/block/block_mmad_rows.hpp": block("uint32_t STAGES_, ", "MmadAtlasA2Rows<STAGES_>"),
        "include/catlass/gemm/block/block_mmad_strips.hpp": block("uint32_t STAGES_, ", "MmadAtlasA2Strips<STAGES_>"),
        "include/catlass/gemm/block/block_mmad_cube.hpp": block("", "MmadAtlasA2Cube", cube_call("Mmad")),
        "include/catlass/gemm/block/block_mmad_skipping.hpp": block(
            "", "MmadAtlasA2Skipping", cube_call("MmadWithSparse")
        ),
        "include/catlass/gemm/kernel/basic_matmul.hpp": KERNEL,
        "include/catlass/gemm/device/device_gemm.hpp": DEVICE,
        GOLDEN: GOLDEN_CODE,
    }


def tree(*examples):
    """The library with some examples, all listed for Atlas A2."""
    files = library()
    names = [next(iter(files_of_one)).split("/")[1] for files_of_one in examples]
    for files_of_one in examples:
        files |= files_of_one
    listed = "".join(f"    {name}\n" for name in names)
    files["examples/CMakeLists.txt"] = f"set(EXAMPLE_ATLASA2\n{listed})\n\nset(EXAMPLE_ASCEND950\n)\n"
    return files


PLAIN = example("00_plain", "MmadAtlasA2Plain<true>")
ROWS = example("01_rows", "MmadAtlasA2Rows<2>")
STRIPS = example("02_strips", "MmadAtlasA2Strips<2>", tile_copy="EagerTileCopy")
COLUMNS = example("03_columns", "MmadAtlasA2Plain<>", layout="ColumnMajor")
