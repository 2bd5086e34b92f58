// Events within a core, and flags between cores.
#pragma once

#include "keywords.h"
#include "model.h"

enum event_t : int32_t { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };

namespace cpu_model::sync {
CPU_MODEL_API void set_event(const Call& call, int from, int to, int id);
CPU_MODEL_API void wait_event(const Call& call, int from, int to, int id);
CPU_MODEL_API void barrier(const Call& call, int pipe);
CPU_MODEL_API void set_flag(const Call& call, int mode, int pipe, int id);
CPU_MODEL_API void wait_flag(const Call& call, int mode, int pipe, int id);
CPU_MODEL_API void all_cores(const Call& call, bool vectors_only);
CPU_MODEL_API void lock(const Call& call, int pipe, int id, bool take);
CPU_MODEL_API void clear_unit_flags(const Call& call);
CPU_MODEL_API void flush_cache(const Call& call, const void* address, bool whole);

// Inside a Reg function, loads and stores need barriers of their own. `earlier` and `later` are MemTypes.
CPU_MODEL_API void vector_function(const Call& call, bool begins, bool is_vendors = false);
CPU_MODEL_API void memory_barrier(const Call& call, int earlier, int later);
struct VectorFunction {
    Call call;
    explicit VectorFunction(CPU_MODEL_SITE) : call{"a Reg function", site} { vector_function(call, true); }
    ~VectorFunction() { vector_function(call, false); }
};
} // namespace cpu_model::sync

namespace AscendC {

using TEventID = int8_t;
using MutexID = uint8_t;

#define CPU_MODEL_EVENT(from, to) from##_##to = PIPE_##from * 8 + PIPE_##to
#define CPU_MODEL_BOTH_WAYS(one, other) CPU_MODEL_EVENT(one, other), CPU_MODEL_EVENT(other, one)
enum class HardEvent : uint8_t {
    CPU_MODEL_BOTH_WAYS(MTE2, MTE1),
    CPU_MODEL_BOTH_WAYS(MTE1, M),
    CPU_MODEL_BOTH_WAYS(MTE2, V),
    CPU_MODEL_BOTH_WAYS(MTE3, V),
    CPU_MODEL_BOTH_WAYS(M, V),
    CPU_MODEL_BOTH_WAYS(MTE3, MTE1),
    CPU_MODEL_BOTH_WAYS(MTE1, V),
    CPU_MODEL_BOTH_WAYS(MTE2, M),
    CPU_MODEL_BOTH_WAYS(M, FIX),
    CPU_MODEL_BOTH_WAYS(MTE3, MTE2),
    CPU_MODEL_BOTH_WAYS(S, V),
    CPU_MODEL_BOTH_WAYS(S, MTE2),
    CPU_MODEL_BOTH_WAYS(S, MTE3),
    CPU_MODEL_BOTH_WAYS(MTE2, FIX),
    CPU_MODEL_BOTH_WAYS(MTE1, FIX),
    CPU_MODEL_EVENT(V, V),
    CPU_MODEL_EVENT(FIX, S),
    CPU_MODEL_EVENT(M, S),
    CPU_MODEL_EVENT(FIX, MTE3),
    CPU_MODEL_EVENT(FIX, FIX),
};
#undef CPU_MODEL_BOTH_WAYS
#undef CPU_MODEL_EVENT

template <HardEvent Event>
void SetFlag(int32_t id, CPU_MODEL_SITE)
{
    cpu_model::sync::set_event({"SetFlag", site}, int(Event) / 8, int(Event) % 8, id);
}

template <HardEvent Event>
void WaitFlag(int32_t id, CPU_MODEL_SITE)
{
    cpu_model::sync::wait_event({"WaitFlag", site}, int(Event) / 8, int(Event) % 8, id);
}

template <pipe_t Pipe>
void PipeBarrier(CPU_MODEL_SITE)
{
    cpu_model::sync::barrier({"PipeBarrier", site}, Pipe);
}

// On 3510, a core skips a flag on a pipe that it does not have.
constexpr bool SkipsFlagOn(pipe_t pipe)
{
    bool of_vector = pipe == PIPE_V || pipe == PIPE_MTE3,
         of_cube = pipe == PIPE_M || pipe == PIPE_MTE1 || pipe == PIPE_FIX;
    return __NPU_ARCH__ == 3510 && (g_coreType == AIC ? of_vector : of_cube);
}

template <uint8_t Mode, pipe_t Pipe>
void CrossCoreSetFlag(uint16_t id, CPU_MODEL_SITE)
{
    if (!SkipsFlagOn(Pipe)) cpu_model::sync::set_flag({"CrossCoreSetFlag", site}, Mode, Pipe, id);
}

template <uint8_t Mode = 0, pipe_t Pipe = PIPE_S>
void CrossCoreWaitFlag(uint16_t id, CPU_MODEL_SITE)
{
    if (!SkipsFlagOn(Pipe)) cpu_model::sync::wait_flag({"CrossCoreWaitFlag", site}, Mode, Pipe, id);
}

template <bool VectorsOnly = true>
void SyncAll(CPU_MODEL_SITE)
{
    cpu_model::sync::all_cores({"SyncAll", site}, VectorsOnly);
}

// The model's flags need no address.
inline void SetSyncBaseAddr(uint64_t) {}

struct Mutex {
    template <pipe_t Pipe>
    static void Lock(MutexID id, CPU_MODEL_SITE)
    {
        cpu_model::sync::lock({"Mutex::Lock", site}, Pipe, id, true);
    }
    template <pipe_t Pipe>
    static void Unlock(MutexID id, CPU_MODEL_SITE)
    {
        cpu_model::sync::lock({"Mutex::Unlock", site}, Pipe, id, false);
    }
};

} // namespace AscendC

inline void pipe_barrier(pipe_t pipe, CPU_MODEL_SITE) { cpu_model::sync::barrier({"pipe_barrier", site}, pipe); }

inline void set_flag(pipe_t from, pipe_t to, int id, CPU_MODEL_SITE)
{
    cpu_model::sync::set_event({"set_flag", site}, from, to, id);
}

inline void wait_flag(pipe_t from, pipe_t to, int id, CPU_MODEL_SITE)
{
    cpu_model::sync::wait_event({"wait_flag", site}, from, to, id);
}
