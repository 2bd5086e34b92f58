"""Small kernels whose counts can be worked out by hand."""

HOST = """
template <class T>
T* Device(const T* host, long count)
{
    void* device;
    aclrtMalloc(&device, count * sizeof(T), ACL_MEM_MALLOC_HUGE_FIRST);
    if (host) aclrtMemcpy(device, count * sizeof(T), host, count * sizeof(T), ACL_MEMCPY_HOST_TO_DEVICE);
    return (T*)device;
}
"""

# z = x + y in rounds of 4000 floats on 4 vector cores. Every round adds the same y.
# Its arguments are the rounds of a core, the buffers of a queue, and a variation.
ADD = (
    """#include <stdio.h>
#include <stdlib.h>
using namespace AscendC;
constexpr int TILE = 4000;
enum { PLAIN, TANH, WRONG, COUNTS_POSITIVE, OVERRUN, TWICE };

__global__ __aicore__ void Add(float* xs, float* ys, float* zs, int rounds, int buffers, int variation)
{
    TPipe pipe;
    TQue<TPosition::VECIN, 2> in;
    TQue<TPosition::VECOUT, 2> out;
    pipe.InitBuffer(in, buffers, 2 * TILE * 4), pipe.InitBuffer(out, buffers, TILE * 4);
    GlobalTensor<float> x, y, z;
    x.SetGlobalBuffer(xs), y.SetGlobalBuffer(ys), z.SetGlobalBuffer(zs);
    for (int round = 0; round < rounds; ++round) {
        long at = (GetBlockIdx() * rounds + round) * long(TILE);
        LocalTensor<float> both = in.AllocTensor<float>();
        DataCopy(both, x[at + (variation == OVERRUN && round == rounds - 1) * 64], TILE);
        DataCopy(both[TILE], y, TILE);
        in.EnQue(both);
        both = in.DeQue<float>();
        LocalTensor<float> sum = out.AllocTensor<float>();
        if (variation == TANH) Tanh(sum, both, TILE), PipeBarrier<PIPE_V>();
        for (int again = 0; again < 4; ++again)
            Add(sum, both, both[variation == WRONG ? 0 : TILE], TILE), PipeBarrier<PIPE_V>();
        if (variation == COUNTS_POSITIVE) {
            PipeBarrier<PIPE_ALL>();
            if (sum.GetValue(0) > 1.5f) Muls(sum, sum, 1.0f, TILE);
        }
        out.EnQue(sum), in.FreeTensor(both);
        sum = out.DeQue<float>();
        DataCopy(z[at], sum, TILE);
        out.FreeTensor(sum);
    }
}
"""
    + HOST
    + """
int main(int argc, char** argv)
{
    if (argc < 4) return fprintf(stderr, "Usage: add rounds buffers variation\\n"), 1;
    int rounds = atoi(argv[1]), variation = atoi(argv[3]), count = 4 * rounds * TILE, errors = 0;
    float *x = new float[count], *y = new float[TILE], *z = new float[count];
    for (int i = 0; i < count; ++i) x[i] = i / TILE % 2, y[i % TILE] = 1;
    float *dx = Device(x, count), *dy = Device(y, TILE), *dz = Device<float>(0, count);
    for (int launch = 0; launch <= (variation == TWICE); ++launch) {
        Add<<<4, nullptr, nullptr>>>(dx, dy, dz, rounds, atoi(argv[2]), variation); aclrtSynchronizeStream(nullptr);
        aclrtMemcpy(z, 4L * count, dz, 4L * count, ACL_MEMCPY_DEVICE_TO_HOST);
    }
    for (int i = 0; i < count; ++i) errors += z[i] != x[i] + 1;
    puts(errors ? "Compare failed." : "Compare success.");
}
"""
)

BLOCK = """#pragma once
namespace Catlass::Gemm::Block {
template <class L1TileShape, class L0TileShape>
struct BlockMmad { using L1 = L1TileShape; using L0 = L0TileShape; };
}
"""

LIBRARY = """#pragma once
#include <vector>
#include "catlass/gemm/block/block_mmad.hpp"
#include "tiling/platform/platform_ascendc.h"
using namespace AscendC;

template <int M_, int N_, int K_>
struct GemmShape { static constexpr int M = M_, N = N_, K = K_; };
template <int Offset, int Direction>
struct BlockSwizzle { static constexpr bool BY_COLUMNS = Direction; };
struct Problem { int m, n, k; half *a, *b; float* c; };

namespace Catlass::Gemm::Kernel {
// B is stored with K as its inner axis. Nothing overlaps.
template <class BlockMmad, class Swizzle>
struct Matmul {
    using L1 = typename BlockMmad::L1;
    using L0 = typename BlockMmad::L0;
    static_assert(L1::M != 48, "no tile of 48 rows");
    static __aicore__ int Up(int size) { return (size + 15) / 16 * 16; }
    static __aicore__ void Run(Problem p)
    {
        GlobalTensor<half> gmA, gmB;
        GlobalTensor<float> gmC;
        gmA.SetGlobalBuffer(p.a), gmB.SetGlobalBuffer(p.b), gmC.SetGlobalBuffer(p.c);
        LocalTensor<half> l1A(TPosition::A1, 0, 0), l1B = l1A[L1::M * L0::K];
        LocalTensor<half> a(TPosition::A2, 0, 0), b(TPosition::B2, 0, 0);
        LocalTensor<float> c(TPosition::CO1, 0, 0);
        int down = (p.m + L1::M - 1) / L1::M, across = (p.n + L1::N - 1) / L1::N;
        for (int tile = GetBlockIdx(); tile < down * across; tile += GetBlockNum()) {
            int row = L1::M * (Swizzle::BY_COLUMNS ? tile % down : tile / across);
            int column = L1::N * (Swizzle::BY_COLUMNS ? tile / down : tile % across);
            int m = min(L1::M, p.m - row), n = min(L1::N, p.n - column);
            for (int done = 0; done < p.k; done += L0::K) {
                int k = min(L0::K, p.k - done), deep = Up(k) / 16;
                DataCopy(l1A, gmA[long(row) * p.k + done], Nd2NzParams(1, m, k, 0, p.k, Up(m), 1, 0));
                DataCopy(l1B, gmB[long(column) * p.k + done], Nd2NzParams(1, n, k, 0, p.k, Up(n), 1, 0));
                PipeBarrier<PIPE_ALL>();
                for (int i = 0; i < Up(m) / 16; ++i)
                    LoadData(a[i * deep * 256], l1A, LoadData2DParams(i, deep, Up(m) / 16, 0, 0, false, 0));
                LoadData(b, l1B, LoadData2DParams(0, deep * Up(n) / 16, 1, 0, 0, false, 0));
                PipeBarrier<PIPE_ALL>();
                // Tiles with a side of 32 forget their earlier sums.
                Mmad(c, a, b, MmadParams(m == 1 ? 16 : m, n, k, 0, false, done == 0 || L1::M == 32 || L1::N == 32));
                PipeBarrier<PIPE_ALL>();
            }
            Fixpipe(gmC[long(row) * p.n + column], c, FixpipeParamsV220(n, m, Up(m), p.n, false));
        }
    }
};
}

template <class Operator>
__global__ __aicore__ void Entry(Problem problem) { Operator::Run(problem); }

template <class Operator>
void Launch(Problem problem)
{
    int cores = platform_ascendc::PlatformAscendCManager::GetInstance()->GetCoreNumAic();
    Entry<Operator><<<cores, nullptr, nullptr>>>(problem); aclrtSynchronizeStream(nullptr);
}

inline void FillRandomData(std::vector<half>& data) { for (half& value : data) value = rand() % 9 - 4; }
"""

MATMUL = """#include <stdio.h>
#include <stdlib.h>
#include "catlass/gemm/kernel/matmul.hpp"
using namespace Catlass;

using L1TileShape = GemmShape<128, 256, 64>;
using L0TileShape = GemmShape<128, 256, 64>;

int main(int argc, char** argv)
{
    if (argc < 4) return fprintf(stderr, "Usage: matmul m n k\\n"), 1;
    long m = atoi(argv[1]), n = atoi(argv[2]), k = atoi(argv[3]), errors = 0;
    std::vector<half> a(m * k);
    std::vector<half> b(n * k);
    FillRandomData(a), FillRandomData(b);
    Problem problem{int(m), int(n), int(k)};
    aclrtMalloc((void**)&problem.a, 2 * m * k, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMalloc((void**)&problem.b, 2 * n * k, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMalloc((void**)&problem.c, 4 * m * n, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(problem.a, 2 * m * k, a.data(), 2 * m * k, ACL_MEMCPY_HOST_TO_DEVICE);
    aclrtMemcpy(problem.b, 2 * n * k, b.data(), 2 * n * k, ACL_MEMCPY_HOST_TO_DEVICE);
    if (m > n) {
        using BlockScheduler = BlockSwizzle<3, 0>;
        using MatmulKernel = Gemm::Kernel::Matmul<Gemm::Block::BlockMmad<L1TileShape, L0TileShape>, BlockScheduler>;
        Launch<MatmulKernel>(problem);
    } else {
        using BlockScheduler = BlockSwizzle<3, 1>;
        using MatmulKernel = Gemm::Kernel::Matmul<Gemm::Block::BlockMmad<L1TileShape, L0TileShape>, BlockScheduler>;
        Launch<MatmulKernel>(problem);
    }
    std::vector<float> c(m * n), left, right;
    aclrtMemcpy(c.data(), 4 * m * n, problem.c, 4 * m * n, ACL_MEMCPY_DEVICE_TO_HOST);
    left.assign(a.begin(), a.end()), right.assign(b.begin(), b.end());
    for (long i = 0; i < m * n; ++i) {
        float sum = 0, *row = &left[i / n * k], *column = &right[i % n * k];
        for (long j = 0; j < k; ++j) sum += row[j] * column[j];
        errors += c[i] != sum;
    }
    puts(errors ? "Compare failed." : "Compare success.");
}
"""

ADD_SOURCE, MATMUL_SOURCE = "examples/01_add/add.cpp", "examples/00_matmul/matmul.cpp"
FILES = {
    "include/catlass/gemm/block/block_mmad.hpp": BLOCK,
    "include/catlass/gemm/kernel/matmul.hpp": LIBRARY,
    MATMUL_SOURCE: MATMUL,
    ADD_SOURCE: ADD,
    "examples/CMakeLists.txt": "add_subdirectory(00_matmul)\nadd_subdirectory(01_add)\n",
    "examples/00_matmul/CMakeLists.txt": "catlass_example_add_executable(00_matmul cube matmul.cpp)\n",
    "examples/01_add/CMakeLists.txt": "catlass_example_add_executable(01_add vec add.cpp)\n",
}
PLAIN, TANH, WRONG, COUNTS_POSITIVE, OVERRUN, TWICE = range(6)


def line_of(text, words):
    return text[: text.index(words)].count("\n") + 1
