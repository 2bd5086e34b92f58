"""The demo's kernels: one that does not wait for its numbers to arrive in UB, and one with double buffering."""

PATH = "kernel/add.asc"
_WAIT = """    SetFlag<HardEvent::MTE2_V>(EVENT_ID0);
    WaitFlag<HardEvent::MTE2_V>(EVENT_ID0);
"""
FIXED = f"""#include <cstdio>

#include "acl/acl.h"
#include "kernel_operator.h"

using namespace AscendC;
constexpr int COUNT = 64;

__global__ __vector__ void add_one(__gm__ float* address)
{{
    GlobalTensor<float> numbers;
    numbers.SetGlobalBuffer(address);
    TPipe pipe;
    TBuf<TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, COUNT * sizeof(float));
    LocalTensor<float> local = buffer.Get<float>();

    DataCopy(local, numbers, COUNT);
{_WAIT}    Adds(local, local, 1.0f, COUNT);
    SetFlag<HardEvent::V_MTE3>(EVENT_ID0);
    WaitFlag<HardEvent::V_MTE3>(EVENT_ID0);
    DataCopy(numbers, local, COUNT);
}}

int main()
{{
    float numbers[COUNT], *device;
    for (int i = 0; i < COUNT; ++i) numbers[i] = i;
    aclInit(nullptr);
    aclrtSetDevice(0);
    aclrtMalloc((void**)&device, sizeof numbers, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(device, sizeof numbers, numbers, sizeof numbers, ACL_MEMCPY_HOST_TO_DEVICE);
    add_one<<<1, nullptr, nullptr>>>(device);
    aclrtSynchronizeDevice();
    aclrtMemcpy(numbers, sizeof numbers, device, sizeof numbers, ACL_MEMCPY_DEVICE_TO_HOST);
    int wrong = 0;
    for (int i = 0; i < COUNT; ++i) wrong += numbers[i] != i + 1;
    puts(wrong ? "test failed!" : "test pass!");
    return wrong != 0;
}}
"""
WITH_A_RACE = FIXED.replace(_WAIT, "")

PIPELINED_PATH = "kernel/exp.asc"
PIPELINED = """#include <cmath>
#include <cstdio>
#include <vector>

#include "acl/acl.h"
#include "kernel_operator.h"

#ifndef BUFFERS
#define BUFFERS 2
#endif

using namespace AscendC;
constexpr int CORES = 2, TILES = 12, TILE = 8192, COUNT = CORES * TILES * TILE;

__global__ __vector__ void exp_of_half(__gm__ float* source, __gm__ float* result)
{
    GlobalTensor<float> x, y;
    x.SetGlobalBuffer(source + GetBlockIdx() * TILES * TILE);
    y.SetGlobalBuffer(result + GetBlockIdx() * TILES * TILE);
    TPipe pipe;
    TQue<TPosition::VECIN, BUFFERS> inputs;
    TQue<TPosition::VECOUT, BUFFERS> outputs;
    pipe.InitBuffer(inputs, BUFFERS, TILE * sizeof(float));
    pipe.InitBuffer(outputs, BUFFERS, TILE * sizeof(float));

    for (int tile = 0; tile < TILES; ++tile) {
        LocalTensor<float> in = inputs.AllocTensor<float>();
        DataCopy(in, x[tile * TILE], TILE);
        inputs.EnQue(in);

        in = inputs.DeQue<float>();
        LocalTensor<float> out = outputs.AllocTensor<float>();
        Muls(out, in, 0.5f, TILE);
        PipeBarrier<PIPE_V>();
        Exp(out, out, TILE);
        inputs.FreeTensor(in);
        outputs.EnQue(out);

        out = outputs.DeQue<float>();
        DataCopy(y[tile * TILE], out, TILE);
        outputs.FreeTensor(out);
    }
}

int main()
{
    constexpr size_t BYTES = COUNT * sizeof(float);
    std::vector<float> x(COUNT), y(COUNT);
    for (int i = 0; i < COUNT; ++i) x[i] = i % 1009 / 250.0f - 2;
    float *source, *result;
    aclInit(nullptr);
    aclrtSetDevice(0);
    aclrtMalloc((void**)&source, BYTES, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMalloc((void**)&result, BYTES, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(source, BYTES, x.data(), BYTES, ACL_MEMCPY_HOST_TO_DEVICE);
    exp_of_half<<<CORES, nullptr, nullptr>>>(source, result);
    aclrtSynchronizeDevice();
    aclrtMemcpy(y.data(), BYTES, result, BYTES, ACL_MEMCPY_DEVICE_TO_HOST);
    int wrong = 0;
    for (int i = 0; i < COUNT; ++i) wrong += !(std::fabs(y[i] - std::exp(x[i] / 2)) < 1e-4f);
    puts(wrong ? "test failed!" : "test pass!");
    return wrong != 0;
}
"""
