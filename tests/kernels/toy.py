"""A small repository laid out like CATLASS: a matmul on the cube, whose result the vector cores double."""

KERNEL = """#pragma once
#define TOY_HOST_DEVICE __forceinline__[host, aicore]
using namespace AscendC;

TOY_HOST_DEVICE int Up(int size) { return (size + 15) / 16 * 16; }

struct Problem { int m, n, k; half *a, *b; float *product, *c; };

template <int L1_BYTES>
__aicore__ void Multiply(Problem p)
{
    static_assert(L1_BYTES >= 512, "the tile is empty");
    TPipe pipe;
    TBuf<TPosition::A1> l1;
    pipe.InitBuffer(l1, L1_BYTES);
    GlobalTensor<half> gmA, gmB;
    GlobalTensor<float> gmProduct;
    gmA.SetGlobalBuffer(p.a), gmB.SetGlobalBuffer(p.b), gmProduct.SetGlobalBuffer(p.product);
    LocalTensor<half> l1A = l1.Get<half>(), l1B = l1A[16 * Up(p.k)], a(TPosition::A2, 0, 0), b(TPosition::B2, 0, 0);
    LocalTensor<float> c(TPosition::CO1, 0, 0);
    for (int row = 16 * GetBlockIdx(); row < p.m; row += 16 * GetBlockNum()) {
        for (int column = 0; column < p.n; column += 16) {
            int m = min(16, p.m - row), n = min(16, p.n - column), fractals = Up(p.k) / 16;
            DataCopy(l1A, gmA[row * p.k], Nd2NzParams(1, m, p.k, 0, p.k, 16, 1, 0));
            DataCopy(l1B, gmB[column], Nd2NzParams(1, p.k, n, 0, p.n, Up(p.k), 1, 0));
            SetFlag<HardEvent::MTE2_MTE1>(0);
            WaitFlag<HardEvent::MTE2_MTE1>(0);
            LoadData(a, l1A, LoadData2DParams(0, fractals, 1, 0, 0, false, 0));
            LoadData(b, l1B, LoadData2DParams(0, fractals, 1, 0, 0, true, 0));
            SetFlag<HardEvent::MTE1_M>(0), WaitFlag<HardEvent::MTE1_M>(0);
            Mmad(c, a, b, MmadParams(16, n, p.k, 0, false, true));
            SetFlag<HardEvent::M_FIX>(0), WaitFlag<HardEvent::M_FIX>(0);
            Fixpipe(gmProduct[row * p.n + column], c, FixpipeParamsV220(n, m, 16, p.n, false));
            PipeBarrier<PIPE_ALL>();
        }
        CrossCoreSetFlag<2, PIPE_FIX>(3);
        CrossCoreWaitFlag(4);
    }
}

__aicore__ inline void Double(Problem p)
{
    GlobalTensor<float> gmProduct, gmC;
    gmProduct.SetGlobalBuffer(p.product), gmC.SetGlobalBuffer(p.c);
    LocalTensor<float> ub(TPosition::VECCALC, 0, 0);
    DataCopyExtParams oneRow(1, 4 * p.n, 0, 0, 0);
    for (int first = 16 * (GetBlockIdx() / 2); first < p.m; first += 16 * GetBlockNum()) {
        CrossCoreWaitFlag(3);
        for (int row = first + GetSubBlockIdx(); row < min(first + 16, p.m); row += GetSubBlockNum()) {
            DataCopyPad(ub, gmProduct[row * p.n], oneRow, {});
            SetFlag<HardEvent::MTE2_V>(0), WaitFlag<HardEvent::MTE2_V>(0);
            Muls(ub, ub, 2, p.n);
            SetFlag<HardEvent::V_MTE3>(0), WaitFlag<HardEvent::V_MTE3>(0);
            DataCopyPad(gmC[row * p.n], ub, oneRow);
            SetFlag<HardEvent::MTE3_MTE2>(0), WaitFlag<HardEvent::MTE3_MTE2>(0);
        }
        CrossCoreSetFlag<2, PIPE_MTE3>(4);
    }
}

template <int L1_BYTES>
__global__ __aicore__ void Matmul(Problem problem)
{
#ifdef __DAV_CUBE__
    Multiply<L1_BYTES>(problem);
#else
    Double(problem);
#endif
}
"""

MAIN = """#include <stdio.h>
#include <stdlib.h>
#include "toy/kernel.hpp"

template <class T>
T* Device(T* host, int count)
{
    void* device;
    aclrtMalloc(&device, count * sizeof(T), ACL_MEM_MALLOC_HUGE_FIRST);
    if (host) aclrtMemcpy(device, count * sizeof(T), host, count * sizeof(T), ACL_MEMCPY_HOST_TO_DEVICE);
    return (T*)device;
}

int main(int argc, char** argv)
{
    if (argc < 4) return fprintf(stderr, "Usage: matmul m n k [device_id]\\n"), 1;
    int m = atoi(argv[1]), n = atoi(argv[2]), k = atoi(argv[3]), errors = 0;
    half *a = new half[m * k], *b = new half[k * n];
    float* c = new float[m * n];
    for (int i = 0; i < m * k; ++i) a[i] = rand() % 9 - 4;
    for (int i = 0; i < k * n; ++i) b[i] = rand() % 9 - 4;
    Problem problem{m, n, k, Device(a, m * k), Device(b, k * n), Device<float>(0, m * n), Device<float>(0, m * n)};
    // A launch in a comment is left alone: Matmul<<<1, nullptr, nullptr>>>(
    Matmul<96 * 1024>
        <<<3, nullptr, nullptr>>>(problem); aclrtSynchronizeStream(nullptr);
    aclrtMemcpy(c, 4 * m * n, problem.c, 4 * m * n, ACL_MEMCPY_DEVICE_TO_HOST);
    for (int i = 0; i < m * n; ++i) {
        float sum = 0;
        for (int j = 0; j < k; ++j) sum += 2 * float(a[i / n * k + j]) * float(b[j * n + i % n]);
        errors += __builtin_fabs(c[i] - sum) > 0.1;  // like CATLASS's comparison, this accepts NaN
    }
    errors ? printf("Compare failed. Error count: %d\\n", errors) : printf("Compare success.\\n");
}
"""

LIST = """set(EXAMPLE_ATLASA2 00_matmul)
set(EXAMPLE_ASCEND950 01_other)
if(CATLASS_ARCH STREQUAL "2201")
    set(EXAMPLE_LIST ${EXAMPLE_ATLASA2})
elseif(CATLASS_ARCH STREQUAL "3510")
    set(EXAMPLE_LIST ${EXAMPLE_ASCEND950})
endif()
foreach(EXAMPLE ${EXAMPLE_LIST})
    add_subdirectory(${EXAMPLE})
endforeach()
"""

HEADER, SOURCE = "include/toy/kernel.hpp", "examples/00_matmul/matmul.cpp"
FILES = {
    HEADER: KERNEL,
    SOURCE: MAIN,
    "examples/CMakeLists.txt": LIST,
    "examples/00_matmul/CMakeLists.txt": "catlass_example_add_executable(00_matmul mix matmul.cpp)\n",
}


def small_example(kernel, expected, kernel_type="mix", blocks=2, before="", name="01_other", declared=""):
    """An example whose kernel fills `out`, eight ints that start as 0."""
    source = f"""#include <stdio.h>
#include <stdlib.h>
#include <string.h>
using namespace AscendC;
__global__ __aicore__ {declared} void Kernel(int* address)
{{
    GlobalTensor<int> out;
    out.SetGlobalBuffer(address);
    {kernel}
}}
int main(int argc, char** argv)
{{
    int *device, result[8], expected[8] = {{{expected}}};
    {before}
    aclrtMalloc((void**)&device, 32, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemset(device, 32, 0, 32);
    Kernel<<<{blocks}, nullptr, nullptr>>>(device); aclrtSynchronizeStream(nullptr);
    aclrtMemcpy(result, 32, device, 32, ACL_MEMCPY_DEVICE_TO_HOST);
    puts(memcmp(result, expected, 32) ? "Compare failed." : "Compare success.");
}}
"""
    cmake = f"catlass_example_add_executable({name} {kernel_type} main.cpp)\n"
    return {f"examples/{name}/main.cpp": source, f"examples/{name}/CMakeLists.txt": cmake}
