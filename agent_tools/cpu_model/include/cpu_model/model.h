// What the instruction headers and the runtime share.
#pragma once

#include <stddef.h>
#include <stdint.h>

// The runtime serves both architectures; it is compiled with the wider of each parameter struct.
#ifndef __NPU_ARCH__
#define __NPU_ARCH__ 3510
#endif

#define CPU_MODEL_API __attribute__((visibility("default")))

// The last parameter of every instruction: it records the line that issued it.
#define CPU_MODEL_SITE ::cpu_model::Site site = ::cpu_model::Site::here()

// For use in a template, so that only code that is instantiated is refused.
#define CPU_MODEL_ONLY_ON(arch, dependent, what) \
    static_assert(::cpu_model::is_arch<arch, dependent>, what " exists only on architecture " #arch)

enum pipe_t { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_ALL, PIPE_FIX };

namespace cpu_model {

template <int Arch, class Dependent>
constexpr bool is_arch = Arch == __NPU_ARCH__;

struct Site {
    const char* file;
    int line;
    constexpr Site() : file(""), line(0) {}
    constexpr explicit Site(const char* file, int line) : file(file), line(line) {}
    static constexpr Site here(const char* file = __builtin_FILE(), int line = __builtin_LINE())
    {
        return Site(file, line);
    }
};

// A front end that has no Site leaves it empty; the line then comes from the stack and the debug information.
struct Call {
    const char* instruction;
    Site site;
    const struct Origin* origin = nullptr; // set by the runtime
};

enum class Space : uint8_t { GM, L1, L0A, L0B, L0C, UB, BT, FB, ScaleA, ScaleB, SparseIndex, Unset };

enum class DType : uint8_t {
    F16,
    BF16,
    F32,
    F64,
    E4M3,
    E5M2,
    E8M0,
    E2M1,
    E1M2,
    HIF8,
    I4,
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64
};

constexpr int bits_of(DType type)
{
    constexpr int bits[] = {16, 16, 32, 64, 8, 8, 8, 4, 4, 8, 4, 8, 8, 16, 16, 32, 32, 64, 64};
    return bits[int(type)];
}

constexpr bool is_float(DType type) { return type < DType::I4; }

enum class Round : uint8_t { NearestEven, Floor, Ceil, NearestAway, Truncate, Odd };

// The bytes of a TBuf or of a queue's buffer. With no end, a tensor may use all of its memory space.
struct Bounds {
    int32_t first = 0, end = 0;
    bool guessed = false; // from the address alone, so only a write that runs over the end is sure to be wrong
};

// A tensor operand.
struct Ref {
    Space space;
    DType type;
    int64_t address;    // a host address in GM, a byte offset in the other spaces
    int64_t origin = 0; // GM: the address that the tensor was made from, which says what buffer it must stay in
    Bounds buffer = {}; // the same for the other spaces
    bool skips_l2 = false;
};

CPU_MODEL_API double decode(DType type, const void* elements, int64_t index);
CPU_MODEL_API void encode(DType type, void* elements, int64_t index, double value, Round round = Round::NearestEven,
                          bool saturate = false);

CPU_MODEL_API int64_t capacity(Space space);
CPU_MODEL_API uint8_t* host_address(Ref tensor);
CPU_MODEL_API void* scalar_access(const Call& call, Ref tensor, int64_t offset, int64_t bytes, bool write,
                                  bool through_pointer = false);
CPU_MODEL_API void* scalar_reference(const Call& call, Ref tensor, int64_t offset, int64_t bytes);

[[noreturn]] CPU_MODEL_API void fail(const Call& call, const char* message);
[[noreturn]] CPU_MODEL_API void not_modelled(const Call& call, const char* form);

} // namespace cpu_model
