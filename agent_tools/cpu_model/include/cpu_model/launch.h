// Kernel launches. The build rewrites `f<<<blocks, l2, stream>>>(a, b)` to
// `cpu_model::launcher<ID, CUBES, VECTORS>([&](auto&... x) { f(x...); }, blocks, l2, stream)(a, b)`.
//
// A mixed kernel is compiled twice, for cube and for vector cores, and the two halves are linked side by side.
// Each half registers its entry point under the same name; the launch looks both up.
#pragma once

#include <typeinfo>

#include "keywords.h"
#include "model.h"

// Whether the device compiler would add its own synchronization: --cce-auto-sync.
#ifndef CPU_MODEL_AUTO_SYNC
#define CPU_MODEL_AUTO_SYNC true
#endif

namespace cpu_model {

struct Launch {
    const char* name;
    void* closure;
    int arch;
    int cubes, vectors; // in each block
    int64_t blocks;
    bool in_library; // a fault must not end the process, and memory may come from the caller
    bool auto_sync = CPU_MODEL_AUTO_SYNC;
    bool has_flags = true; // between cores; not if it is declared __vector__ or __cube__
    void* stream = nullptr;
};

CPU_MODEL_API bool register_kernel(const char* name, bool for_vector_cores, void (*entry)(void*));
CPU_MODEL_API void launch(const Call& call, const Launch& launch);

#ifndef CPU_MODEL_LIBRARY
#define CPU_MODEL_LIBRARY false
#endif

template <uint32_t Id, class Closure>
struct Kernel {
    static void enter(void* closure) { (*static_cast<Closure*>(closure))(); }
    static inline const bool registered = register_kernel(typeid(Kernel).name(), g_coreType == AscendC::AIV, enter);
};

template <uint32_t Id, class Callee>
struct Launcher {
    Callee callee;
    int cubes, vectors;
    int64_t blocks;
    Site site;
    bool has_flags;
    void* stream;

    template <class... Arguments>
    void operator()(Arguments... arguments)
    {
        auto closure = [&] { callee(arguments...); };
        using Entry = Kernel<Id, decltype(closure)>;
        (void)Entry::registered;
        launch({"launch", site},
               {typeid(Entry).name(), &closure, __NPU_ARCH__, cubes, vectors, blocks, CPU_MODEL_LIBRARY,
                CPU_MODEL_AUTO_SYNC, has_flags, stream});
    }
};

template <uint32_t Id, int Cubes, int Vectors, bool HasFlags = true, class Callee, class L2 = void*>
Launcher<Id, Callee> launcher(Callee callee, int64_t blocks, L2 = {}, void* stream = nullptr, CPU_MODEL_SITE)
{
    return {callee, Cubes, Vectors, blocks, site, HasFlags, stream};
}

} // namespace cpu_model
