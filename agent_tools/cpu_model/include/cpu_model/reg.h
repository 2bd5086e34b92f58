// The vector registers of architecture 3510, and their masks.
#pragma once

#include "vector.h"

namespace cpu_model::reg {

constexpr int BYTES = 256;

struct Register {
    alignas(8) uint8_t bytes[BYTES];
    uint32_t step = 0; // where the value comes from, for the race checker
    Register() { __builtin_memset(bytes, 0xff, BYTES); }
};

// One bit for each byte of a register. An element obeys the bit of its first byte.
struct Predicate {
    alignas(8) bool on[BYTES] = {};
    uint32_t step = 0;
};

// Every `step`th of the first `count` elements.
CPU_MODEL_API void make_mask(Predicate& mask, int element_bytes, int64_t count, int step);

} // namespace cpu_model::reg

namespace AscendC {
namespace Reg {

struct DefaultType {};

struct RegTrait {
    int count;
};
inline constexpr RegTrait RegTraitNumOne{1};

template <class T, const RegTrait& = RegTraitNumOne>
struct RegTensor : cpu_model::reg::Register {
    CPU_MODEL_ONLY_ON(3510, T, "RegTensor");
    using ActualT = T;
};

struct MaskReg : cpu_model::reg::Predicate {};
struct AddrReg {
    int64_t elements = 0;
};

enum class MaskMergeMode { UNKNOWN, MERGING, ZEROING };
enum class HighLowPart { LOWEST, HIGHEST };
enum class MaskPattern {
    VL1 = 1,
    VL2,
    VL3,
    VL4,
    VL8 = 8,
    VL16 = 16,
    VL32 = 32,
    VL64 = 64,
    VL128 = 128,
    ALLF = 0,
    ALL = 256,
    M3,
    M4,
    H,
    Q
};

template <class T, MaskPattern Pattern = MaskPattern::ALL, const RegTrait& = RegTraitNumOne>
MaskReg CreateMask()
{
    constexpr int lanes = cpu_model::reg::BYTES / sizeof(T);
    MaskReg mask;
    cpu_model::reg::make_mask(mask, sizeof(T),
                              Pattern == MaskPattern::H   ? lanes / 2
                              : Pattern == MaskPattern::Q ? lanes / 4
                                                          : int(Pattern),
                              Pattern == MaskPattern::M3   ? 3
                              : Pattern == MaskPattern::M4 ? 4
                                                           : 1);
    return mask;
}

template <class T, const RegTrait& = RegTraitNumOne>
MaskReg UpdateMask(uint32_t& remaining)
{
    constexpr uint32_t lanes = cpu_model::reg::BYTES / sizeof(T);
    MaskReg mask;
    cpu_model::reg::make_mask(mask, sizeof(T), remaining, 1);
    remaining = remaining < lanes ? 0 : remaining - lanes;
    return mask;
}

template <class T>
AddrReg CreateAddrReg(uint16_t index0, uint32_t stride0, uint16_t index1 = 0, uint32_t stride1 = 0, uint16_t index2 = 0,
                      uint32_t stride2 = 0, uint16_t index3 = 0, uint32_t stride3 = 0)
{
    return {int32_t(index0 * stride0 + index1 * stride1 + index2 * stride2 + index3 * stride3)};
}

enum class MemType { VEC_STORE, VEC_LOAD, SCALAR_STORE, SCALAR_LOAD, VEC_ALL, SCALAR_ALL };
template <MemType Earlier, MemType Later>
void LocalMemBar(CPU_MODEL_SITE)
{
    cpu_model::sync::memory_barrier({"LocalMemBar", site}, int(Earlier), int(Later));
}

} // namespace Reg

namespace MicroAPI = Reg;

template <auto Function, class... Arguments>
void VF_CALL(Arguments&&... arguments)
{
    cpu_model::sync::VectorFunction running;
    Function(arguments...);
}

} // namespace AscendC

template <auto Function, class... Arguments>
void asc_vf_call(Arguments&&... arguments)
{
    cpu_model::sync::VectorFunction running;
    Function(arguments...);
}
