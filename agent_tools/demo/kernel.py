"""The demo's kernel. It adds one to each of 64 numbers, and does not wait for them to arrive in UB."""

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
