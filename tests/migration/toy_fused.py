"""A small library with a real fused kernel: Cube multiplies a block, and the vector cores double it."""

from tests.migration import toy

EPILOGUE = "include/catlass/epilogue/block/block_epilogue.hpp"
KERNEL = "include/catlass/gemm/kernel/fused.hpp"
BLOCK = "include/catlass/gemm/block/block_mmad.hpp"
MAIN = "examples/00_doubled/main.cpp"

_BASICS = """\
#pragma once
#include <kernel_operator.h>
#include <type_traits>

#define CATLASS_DEVICE __aicore__ inline

namespace Catlass {
namespace Arch {
struct AtlasA2 {
    static constexpr uint32_t UB_SIZE = 192 * 1024;
};
struct Ascend950 {
    static constexpr uint32_t UB_SIZE = 248 * 1024;
};
} // namespace Arch
inline uint32_t Least(uint32_t a, uint32_t b) { return a < b ? a : b; }
struct MatrixCoord {
    uint32_t row, column;
    MatrixCoord operator*(MatrixCoord other) const { return {row * other.row, column * other.column}; }
    MatrixCoord operator+(MatrixCoord other) const { return {row + other.row, column + other.column}; }
};
struct GemmCoord {
    uint32_t sizes[3];
    uint32_t m() const { return sizes[0]; }
    uint32_t n() const { return sizes[1]; }
    uint32_t k() const { return sizes[2]; }
    MatrixCoord GetCoordMN() const { return {m(), n()}; }
};
namespace layout {
struct RowMajor {
    uint32_t rows, columns, pitch;
    RowMajor(uint32_t r, uint32_t c, uint32_t p = 0) : rows(r), columns(c), pitch(p ? p : c) {}
    uint32_t shape(int axis) const { return axis ? columns : rows; }
    uint32_t stride(int) const { return pitch; }
    uint32_t GetOffset(MatrixCoord at) const { return at.row * pitch + at.column; }
    RowMajor Tile(uint32_t r, uint32_t c) const { return {r, c, pitch}; }
};
struct InL0C {
    uint32_t rows;
    uint32_t stride(int axis) const { return axis ? (rows + 15) / 16 * 256 : 16; }
};
} // namespace layout
template <uint32_t M_, uint32_t N_, uint32_t K_>
struct GemmShape {
    static constexpr uint32_t M = M_, N = N_;
};
namespace Gemm {
template <class Element_, class Layout_>
struct GemmType {
    using Element = Element_;
    using Layout = Layout_;
};
} // namespace Gemm
} // namespace Catlass

template <AscendC::HardEvent EVENT>
void Order() {
    AscendC::SetFlag<EVENT>(0);
    AscendC::WaitFlag<EVENT>(0);
}
"""

_POLICIES = """\
#pragma once
#include "catlass/catlass.hpp"

namespace Catlass::Gemm {
template <class ArchTag_>
struct MmadSteps {
    using ArchTag = ArchTag_;
};
struct AtlasA2Doubling {
    using ArchTag = Arch::AtlasA2;
};
} // namespace Catlass::Gemm
"""

_TILES = f"""\
#pragma once
#include "catlass/catlass.hpp"

{toy.ON_950}
constexpr AscendC::FixpipeConfig ROWS_TO_UB = {{AscendC::CO2Layout::ROW_MAJOR, true}};
#endif

namespace Catlass::Gemm::Tile {{
template <class Element>
struct Store {{
    static constexpr auto quantPre = sizeof(Element) == 4 ? QuantMode_t::NoQuant : QuantMode_t::F322F16;
    static constexpr bool reluEn = false;
    void operator()(AscendC::GlobalTensor<Element> to, AscendC::LocalTensor<float> from, layout::RowMajor out,
                    layout::InL0C in) {{
        AscendC::FixpipeParamsV220 params(out.columns, out.rows, in.stride(3) / 16, out.pitch, false, quantPre);
        AscendC::Fixpipe<Element, float>(to, from, params);
    }}
}};

template <class ArchTag, class CType>
struct TileCopy {{
    using CopyL0CToGm = Store<typename CType::Element>;
}};
}} // namespace Catlass::Gemm::Tile
"""

# One fractal of K at a time, so that L0A looks the same on both chips. B is stored as N x K.
_BLOCK = """\
#pragma once
#include "catlass/gemm/dispatch_policy.hpp"
#include "catlass/gemm/tile/tile_copy.hpp"

namespace Catlass::Gemm::Block {
template <class Policy, class L1TileShape, class AType, class BType, class CType,
          class TileCopy = Gemm::Tile::TileCopy<typename Policy::ArchTag, CType>>
struct BlockMmad {
    using Shape = L1TileShape;
    using ElementC = typename CType::Element;
    using CopyL0CToGm = typename TileCopy::CopyL0CToGm;
    using Halves = AscendC::GlobalTensor<half>;
    CopyL0CToGm copyL0CToGm;

    void operator()(Halves gmA, Halves gmB, AscendC::GlobalTensor<ElementC> gmC, layout::RowMajor layoutC, uint32_t k) {
        using namespace AscendC;
        LocalTensor<half> a1(TPosition::A1, 0, 4096), b1(TPosition::B1, 8192, 4096);
        LocalTensor<half> a0(TPosition::A2, 0, 4096), b0(TPosition::B2, 0, 4096);
        LocalTensor<float> sums(TPosition::CO1, 0, Shape::M * Shape::N);
        uint16_t m = layoutC.rows, n = layoutC.columns, tall = m < 2 ? 2 : m;
        for (uint32_t done = 0; done < k; done += 16) {
            DataCopy(a1, gmA[done], Nd2NzParams(1, m, 16, 0, k, Shape::M, 1, 0));
            DataCopy(b1, gmB[done], Nd2NzParams(1, n, 16, 0, k, Shape::N, 1, 0));
            PipeBarrier<PIPE_ALL>();
            LoadData(a0, a1, LoadData2DParams(0, (m + 15) / 16, 1, 0, 0, false, 0));
            LoadData(b0, b1, LoadData2DParams(0, (n + 15) / 16, 1, 0, 0, false, 0));
            PipeBarrier<PIPE_ALL>();
            Mmad(sums, a0, b0, MmadParams(tall, n, 16, 0, false, done == 0));
            PipeBarrier<PIPE_ALL>();
        }
        copyL0CToGm(gmC, sums, layoutC, layout::InL0C{m});
        Order<HardEvent::FIX_M>();
    }
};
} // namespace Catlass::Gemm::Block
"""

_EPILOGUE = """\
#pragma once
#include "catlass/gemm/dispatch_policy.hpp"

namespace Catlass::Epilogue::Block {
template <class Policy, class... Others>
struct BlockEpilogue {};

template <class CType_, class Shape_>
struct BlockEpilogue<Gemm::AtlasA2Doubling, CType_, Shape_> {
    using ArchTag = typename Gemm::AtlasA2Doubling::ArchTag;
    using Element = typename CType_::Element;
    static constexpr uint32_t ROWS = 8, PITCH = Shape_::N + 16, BYTES = ROWS * PITCH * sizeof(Element);
    static_assert(2 * BYTES <= ArchTag::UB_SIZE, "The epilogue does not fit in UB");
    AscendC::GlobalTensor<Element> gmD;
    layout::RowMajor layoutD;

    void operator()(GemmCoord const& blockCoordMNK, GemmCoord const& actualShape,
                    AscendC::GlobalTensor<Element> const& gmBlockC, layout::RowMajor const& layoutBlockC) {
        MatrixCoord blockShape{Shape_::M, Shape_::N};
        MatrixCoord blockCoord = blockCoordMNK.GetCoordMN();
        MatrixCoord blockOffset = blockCoord * blockShape;
        AscendC::LocalTensor<Element> in(AscendC::TPosition::VECCALC, 0, ROWS * PITCH);
        AscendC::LocalTensor<Element> out(AscendC::TPosition::VECCALC, BYTES, ROWS * PITCH);
        uint32_t step = ROWS * AscendC::GetSubBlockNum();
        for (uint32_t row = ROWS * AscendC::GetSubBlockIdx(); row < actualShape.m(); row += step) {
            MatrixCoord start{row, 0};
            layout::RowMajor inUb(Least(ROWS, actualShape.m() - row), actualShape.n(), PITCH);
            auto gmTileC = gmBlockC[layoutBlockC.GetOffset(start)];
            Load(in, gmTileC, inUb, layoutBlockC.Tile(inUb.rows, inUb.columns));
            Order<AscendC::HardEvent::MTE2_V>();
            AscendC::Add(out, in, in, ROWS * PITCH);
            Order<AscendC::HardEvent::V_MTE3>();
            AscendC::DataCopyPad(gmD[layoutD.GetOffset(blockOffset + start)], out, Rows(inUb, layoutD, false));
            Order<AscendC::HardEvent::MTE3_V>();
            Order<AscendC::HardEvent::V_MTE2>();
        }
    }

    static AscendC::DataCopyExtParams Rows(layout::RowMajor ub, layout::RowMajor gm, bool loads) {
        uint32_t bytes = ub.columns * sizeof(Element), inGm = gm.pitch * sizeof(Element) - bytes;
        uint32_t inUb = (ub.pitch * sizeof(Element) - bytes) / 32;
        return AscendC::DataCopyExtParams(ub.rows, bytes, loads ? inGm : inUb, loads ? inUb : inGm, 0);
    }

    static void Load(AscendC::LocalTensor<Element> to, AscendC::GlobalTensor<Element> from, layout::RowMajor ub,
                     layout::RowMajor gm) {
        AscendC::DataCopyPad(to, from, Rows(ub, gm, true), AscendC::DataCopyPadExtParams<Element>(false, 0, 0, 0));
    }
};
} // namespace Catlass::Epilogue::Block
"""

_KERNEL = """\
#pragma once
#include "catlass/catlass.hpp"

namespace Catlass::Gemm::Kernel {
template <class BlockMmad_, class BlockEpilogue_>
struct Fused {
    using Shape = typename BlockMmad_::Shape;
    using Element = typename BlockMmad_::ElementC;

    void operator()(uint32_t m, uint32_t n, uint32_t k, GM_ADDR a, GM_ADDR b, GM_ADDR workspace, GM_ADDR d) {
        AscendC::GlobalTensor<half> gmA, gmB;
        AscendC::GlobalTensor<Element> gmC, gmD;
        gmA.SetGlobalBuffer((__gm__ half*)a);
        gmB.SetGlobalBuffer((__gm__ half*)b);
        gmC.SetGlobalBuffer((__gm__ Element*)workspace);
        gmD.SetGlobalBuffer((__gm__ Element*)d);
        layout::RowMajor whole(m, n);
        BlockMmad_ blockMmad;
        BlockEpilogue_ epilogue{gmD, whole};
        for (uint32_t i = 0; i < m; i += Shape::M) {
            for (uint32_t j = 0; j < n; j += Shape::N) {
                auto tile = whole.Tile(Least(Shape::M, m - i), Least(Shape::N, n - j));
                if ASCEND_IS_AIC {
                    blockMmad(gmA[i * k], gmB[j * k], gmC[i * n + j], tile, k);
                    AscendC::CrossCoreSetFlag<0x2, PIPE_FIX>(0);
                } else {
                    AscendC::CrossCoreWaitFlag(0);
                    epilogue({i / Shape::M, j / Shape::N, 0}, {tile.rows, tile.columns, k}, gmC[i * n + j], tile);
                }
            }
        }
    }
};
} // namespace Catlass::Gemm::Kernel
"""

_MAIN = """\
#include <acl/acl.h>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "catlass/epilogue/block/block_epilogue.hpp"
#include "catlass/gemm/block/block_mmad.hpp"
#include "catlass/gemm/kernel/fused.hpp"

using namespace Catlass;
using ElementC = float;

__global__ __aicore__ void Enter(uint32_t m, uint32_t n, uint32_t k, GM_ADDR a, GM_ADDR b, GM_ADDR c, GM_ADDR d) {
    using ArchTag = Arch::AtlasA2;
    using L1TileShape = GemmShape<64, 32, 16>;
    using AType = Gemm::GemmType<half, layout::RowMajor>;
    using CType = Gemm::GemmType<ElementC, layout::RowMajor>;
    using BlockMmad = Gemm::Block::BlockMmad<Gemm::MmadSteps<ArchTag>, L1TileShape, AType, AType, CType>;
    using BlockEpilogue = Epilogue::Block::BlockEpilogue<Gemm::AtlasA2Doubling, CType, L1TileShape>;
    Gemm::Kernel::Fused<BlockMmad, BlockEpilogue> kernel;
    kernel(m, n, k, a, b, c, d);
}

static GM_ADDR OnDevice(size_t bytes, const void* data = nullptr) {
    void* memory;
    aclrtMalloc(&memory, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
    if (data) aclrtMemcpy(memory, bytes, data, bytes, ACL_MEMCPY_HOST_TO_DEVICE);
    return (GM_ADDR)memory;
}

int main(int argc, const char** argv) {
    if (argc < 4) return puts("usage: doubled m n k");
    uint32_t m = atoi(argv[1]) % 192 + 1, n = atoi(argv[2]) % 90 + 1, k = atoi(argv[3]) % 3 * 16 + 16;
    std::vector<half> a(m * k), b(n * k);
    for (half& value : a) value = rand() % 4;
    for (half& value : b) value = rand() % 4;
    std::vector<ElementC> d(m * n);
    size_t bytes = m * n * sizeof(ElementC);
    GM_ADDR result = OnDevice(bytes);
    Enter<<<1, nullptr, nullptr>>>(m, n, k, OnDevice(m * k * 2, a.data()), OnDevice(n * k * 2, b.data()),
                                   OnDevice(bytes), result);
    aclrtSynchronizeStream(nullptr);
    aclrtMemcpy(d.data(), bytes, result, bytes, ACL_MEMCPY_DEVICE_TO_HOST);
    int errors = 0;
    for (uint32_t i = 0; i < m * n; ++i) {
        float sum = 0;
        for (uint32_t x = 0; x < k; ++x) sum += float(a[i / n * k + x]) * float(b[i % n * k + x]);
        errors += float(d[i]) != 2 * sum;
    }
    puts(errors ? "Compare failed." : "Compare success.");
}
"""


def tree(*changes):
    """Each change is a path, an old text and the new one."""
    usage = "```bash\nbash scripts/build.sh 00_doubled\ncd output/bin\n./00_doubled 127 63 2\n```\n"
    files = {
        ".clang-format": toy.CLANG_FORMAT,
        "include/catlass/catlass.hpp": _BASICS,
        toy.POLICIES: _POLICIES,
        toy.TILES: _TILES,
        BLOCK: _BLOCK,
        EPILOGUE: _EPILOGUE,
        KERNEL: _KERNEL,
        MAIN: _MAIN,
        "examples/00_doubled/CMakeLists.txt": "catlass_example_add_executable(00_doubled mix main.cpp)\n",
        "examples/00_doubled/README.md": f"# 翻倍\n\n{usage}",
        "examples/00_doubled/README_en.md": f"# Doubled\n\n{usage}",
        "examples/CMakeLists.txt": "set(EXAMPLE_ATLASA2\n    00_doubled\n)\n\nset(EXAMPLE_ASCEND950\n)\n",
    }
    for path, old, new in changes:
        assert old in files[path]
        files[path] = files[path].replace(old, new)
    return files
