// For test programs that call device code directly, many cases in one process.
#pragma once

#include "model.h"

namespace cpu_model {

struct Fault {
    bool not_modelled; // false: the code is wrong
    char message[640];
    char core[32];
    const char* instruction;
    const char* file;
    int line;
};

// Called for each run of bytes that an instruction reads or writes, after the bounds check and before the access.
using AccessHook = void (*)(const Call& call, Space space, uint8_t* memory, int64_t bytes, bool write);

CPU_MODEL_API const Fault* run_alone(int arch, void (*body)(void*), void* context, bool as_vector_core = false);
CPU_MODEL_API uint8_t* local_memory(Space space, int vector_core = 0);
CPU_MODEL_API int64_t capacity_on(int arch, Space space);
CPU_MODEL_API int cube_cores(int arch);
// The cube cores that the host is told of, which a run may lower. A PyTorch adapter is linked without it.
CPU_MODEL_API __attribute__((weak)) int cores_on_offer(int arch);
CPU_MODEL_API void set_access_hook(AccessHook hook);

// Runs `body` on one core that takes both cube and vector instructions. Returns its fault, or null.
// Registers and flags start fresh; local memory keeps what it held.
template <class Body>
const Fault* run_on_core(Body body)
{
    return run_alone(__NPU_ARCH__, [](void* context) { (*static_cast<Body*>(context))(); }, &body);
}

// The same on a vector core, where a race between the body's own instructions is a fault too.
template <class Body>
const Fault* run_on_vector_core(Body body)
{
    return run_alone(__NPU_ARCH__, [](void* context) { (*static_cast<Body*>(context))(); }, &body, true);
}

} // namespace cpu_model

// Lends the caller's own memory to the device, with exact bounds. Lending it again replaces the bounds.
extern "C" CPU_MODEL_API void cpu_model_lend(void* memory, size_t bytes);
// The same, for memory followed by the padding that aclrtMalloc gives, which may be read and not written.
extern "C" CPU_MODEL_API void cpu_model_lend_padded(void* memory, size_t bytes);
extern "C" CPU_MODEL_API void cpu_model_take_back(void* memory);
