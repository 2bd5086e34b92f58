"""A few lines that stand for the vendor's headers, and an example in the vendor's style."""

HEADERS = {
    "include/basic_api/queue.h": "",
    "include/kernel_operator.h": '#pragma once\n#include "../impl/operations.h"\n',
    "impl/operations.h": """#pragma once
#ifndef GAIN
#define GAIN 1
#endif
namespace __asc_aicore {
enum class DumpType : uint8_t { DUMP_SCALAR, DUMP_ASSERT };
template <class... Values>
__aicore__ void printf(const char* format, Values... values)
{
    scalar_printf_impl(DumpType::DUMP_SCALAR, format, "[%u] ", get_block_idx(), values...);
}
}
namespace AscendC {
__BLOCK_LOCAL__ inline int turns = 5;
__aicore__ inline void Unheard() { a_builtin_of_next_year(1); }
enum class TPosition : uint8_t { GM, A1, VECIN = 9 };
struct TBufType { uint8_t state; uint32_t address, dataLen; };
template <TPosition Position>
struct TQue {
    TBufType own, *sent;
    __aicore__ __ubuf__ float* AllocTensor()
    {
        while (own.state) {}
        return own.state = 1, (__ubuf__ float*)uint64_t(own.address);
    }
    __aicore__ void EnQue() { sent = &own; }
    __aicore__ uint32_t DeQue() { return sent->address; }
};
struct TPipe {
    uint32_t used = 0;
    template <class T>
    __aicore__ void InitBuffer(T& queue, uint32_t bytes)
    {
        TBufType* record = &queue.own;
        record->state = 0, record->address = used, record->dataLen = bytes, used += bytes;
    }
};
__aicore__ inline void Fill(__ubuf__ float* ub) { vector_dup(ub, 1.f, 1, 1, 1, 8, 8); }
template <class T>
__aicore__ void Scale(__gm__ T* to, __gm__ T* from, T factor)
{
    auto* ub = (__ubuf__ T*)get_imm(1024);
    copy_gm_to_ubuf((__ubuf__ void*)ub, (__gm__ void*)from, 0, 1, 8, 0, 0);
    pipe_barrier(PIPE_ALL);
    vmuls(ub, ub, factor * GAIN, 1, 1, 1, 8, 8);
    pipe_barrier(PIPE_ALL);
    copy_ubuf_to_gm((__gm__ void*)to, (__ubuf__ void*)ub, 0, 1, 8, 0, 0);
    pipe_barrier(PIPE_ALL);
}
}
""",
    "include/adv_api/tiling_api.h": "namespace AscendC { int BlocksFor(int elements); }\n",
    "impl/adv_api/tiling/blocks.cpp": """namespace AscendC {
int Lanes();
int BlocksFor(int elements) { return elements / Lanes(); }
}
""",
    "impl/adv_api/tiling/lanes.cpp": "namespace AscendC {\nint Lanes() { return 64; }\n}\n",
    "impl/adv_api/tiling/unused.cpp": "#error no program needs this\n",
}

FOLDER = "examples/scale"
SOURCE, VERIFY = f"{FOLDER}/scale.asc", f"{FOLDER}/scripts/verify_result.py"
KERNEL = "AscendC::Scale(z + 64 * get_block_idx(), x + 64 * get_block_idx(), float(SCENARIO_NUM + 1));"
MAIN = f"""#include "kernel_operator.h"
#include "tiling/tiling_api.h"
__global__ __vector__ void scale(__gm__ float* x, __gm__ float* z)
{{
    {KERNEL}
}}
int main()
{{
    float values[128], golden[128], *x, *z;
    aclrtMalloc((void**)&x, sizeof values, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMalloc((void**)&z, sizeof values, ACL_MEM_MALLOC_HUGE_FIRST);
    fread(values, 4, 128, fopen("x.bin", "rb"));
    fread(golden, 4, 128, fopen("golden.bin", "rb"));
    aclrtMemcpy(x, sizeof values, values, sizeof values, ACL_MEMCPY_HOST_TO_DEVICE);
    scale<<<AscendC::BlocksFor(128), 0, nullptr>>>(x, z); aclrtSynchronizeStream(nullptr);
    aclrtMemcpy(values, sizeof values, z, sizeof values, ACL_MEMCPY_DEVICE_TO_HOST);
    fwrite(values, 4, 128, fopen("z.bin", "wb"));
}}
"""
README = """# Scale
```bash
SCENARIO_NUM=2
mkdir -p build && cd build;  # a folder of its own
cmake -DSCENARIO_NUM=$SCENARIO_NUM ..;make -j;
python3 ../scripts/gen_data.py -factor=$SCENARIO_NUM
./demo
python3 ../scripts/verify_result.py z.bin golden.bin
```
"""
EXAMPLE = {
    SOURCE: MAIN,
    f"{FOLDER}/README.md": README,
    f"{FOLDER}/CMakeLists.txt": """set(SCENARIO_NUM "1" CACHE STRING "Scenario (1-3)")
project(scale LANGUAGES ASC CXX)
add_executable(demo scale.asc)
target_compile_definitions(demo PRIVATE SCENARIO_NUM=${SCENARIO_NUM})
""",
    f"{FOLDER}/scripts/gen_data.py": """import array, sys
factor = int(sys.argv[1].partition("=")[2]) + 1
array.array("f", range(128)).tofile(open("x.bin", "wb"))
array.array("f", range(0, 128 * factor, factor)).tofile(open("golden.bin", "wb"))
""",
    VERIFY: """import sys
same = open(sys.argv[1], "rb").read() == open(sys.argv[2], "rb").read()
print("test pass!" if same else "[ERROR] result error")
""",
}
