// Moves between UB and registers. DataCopy is the older name of each.
#pragma once

#include "reg.h"

namespace cpu_model::reg {

// A distribution's value is its kind and, in the low four bits, the bytes of an element.
enum Spread {
    WHOLE = 0x10,
    FIRST = 0x20,
    TWICE = 0x30,
    EVERY_OTHER = 0x40,
    WIDENED = 0x50,
    WIDENED_4 = 0x60,
    TO_BLOCKS = 0x70,
    ONE_BLOCK = 0x80,
    TWO_REGISTERS = 0x90
};

// What an unaligned store holds back: the bytes of a block that it has only begun.
struct Remainder {
    uint8_t* address = nullptr;
    int count = 0;
    uint32_t step = 0;
    uint8_t bytes[32];
};

CPU_MODEL_API void load(const Call& call, int distribution, Register& dst, Register* odd, const void* src);
CPU_MODEL_API void load_mask(const Call& call, int distribution, Predicate& dst, const void* src);
CPU_MODEL_API void load_unaligned(const Call& call, Register& dst, const void* src);
CPU_MODEL_API void store(const Call& call, int distribution, void* dst, const Register& src, const Register* odd,
                         const Predicate& mask);
CPU_MODEL_API void store_blocks(const Call& call, int element_bytes, void* dst, const Register& src, int64_t stride,
                                const Predicate& mask);
CPU_MODEL_API void store_unaligned(const Call& call, void* dst, const Register* src, int64_t bytes, Remainder& held);

} // namespace cpu_model::reg

namespace AscendC::Reg {

#define CPU_MODEL_SIZES(name, spread) name##_B8 = cpu_model::reg::spread + 1, name##_B16, name##_B32 = name##_B16 + 2
enum class LoadDist {
    DIST_NORM = cpu_model::reg::WHOLE + 1,
    DIST_BLK = cpu_model::reg::ONE_BLOCK + 1,
    DIST_UNPACK4_B8 = cpu_model::reg::WIDENED_4 + 1,
    CPU_MODEL_SIZES(DIST_BRC, FIRST),
    CPU_MODEL_SIZES(DIST_US, TWICE),
    CPU_MODEL_SIZES(DIST_DS, EVERY_OTHER),
    CPU_MODEL_SIZES(DIST_UNPACK, WIDENED),
    CPU_MODEL_SIZES(DIST_E2B, TO_BLOCKS),
    CPU_MODEL_SIZES(DIST_DINTLV, TWO_REGISTERS),
};
enum class StoreDist {
    DIST_NORM = cpu_model::reg::WHOLE,
    DIST_PACK_B16 = cpu_model::reg::WIDENED + 2,
    DIST_PACK_B32 = cpu_model::reg::WIDENED + 4,
    DIST_PACK_B64 = cpu_model::reg::WIDENED + 8,
    DIST_PACK4_B32 = cpu_model::reg::WIDENED_4 + 4,
    CPU_MODEL_SIZES(DIST_NORM, WHOLE),
    CPU_MODEL_SIZES(DIST_FIRST_ELEMENT, FIRST),
    CPU_MODEL_SIZES(DIST_INTLV, TWO_REGISTERS),
};
#undef CPU_MODEL_SIZES
enum class MaskDist {
    DIST_NORM = cpu_model::reg::WHOLE,
    DIST_US = cpu_model::reg::TWICE,
    DIST_DS = cpu_model::reg::EVERY_OTHER
};
enum class PostLiteral { POST_MODE_NORMAL, POST_MODE_UPDATE };
enum class DataCopyMode { DATA_BLOCK_COPY };

struct UnalignReg : cpu_model::reg::Remainder {};
using UnalignRegForLoad = UnalignReg;
using UnalignRegForStore = UnalignReg;

// Returns where this access goes, and moves the pointer if the mode says so.
template <PostLiteral Mode, class T>
T* Advance(T*& pointer, int64_t bytes)
{
    T* moved = (T*)((uint8_t*)pointer + bytes);
    if (Mode == PostLiteral::POST_MODE_NORMAL) return moved;
    T* before = pointer;
    pointer = moved;
    return before;
}

template <class T>
constexpr int Sized(StoreDist dist)
{
    return int(dist) + (dist == StoreDist::DIST_NORM ? sizeof(T) : 0);
}

#define CPU_MODEL_REGISTER cpu_model::reg::Register
#define CPU_MODEL_ALIGNED_MOVES(Load, Store) \
    template <class T, LoadDist Dist = LoadDist::DIST_NORM> \
    void Load(CPU_MODEL_REGISTER& dst, const T* src, AddrReg offset = {}, CPU_MODEL_SITE) \
    { \
        cpu_model::reg::load({#Load, site}, int(Dist), dst, nullptr, src + offset.elements); \
    } \
    template <class T, PostLiteral Mode, LoadDist Dist = LoadDist::DIST_NORM> \
    void Load(CPU_MODEL_REGISTER& dst, T*& src, int32_t step, CPU_MODEL_SITE) \
    { \
        cpu_model::reg::load({#Load, site}, int(Dist), dst, nullptr, Advance<Mode>(src, step * sizeof(T))); \
    } \
    template <class T, LoadDist Dist> \
    void Load(CPU_MODEL_REGISTER& even, CPU_MODEL_REGISTER& odd, const T* src, AddrReg offset = {}, CPU_MODEL_SITE) \
    { \
        cpu_model::reg::load({#Load, site}, int(Dist), even, &odd, src + offset.elements); \
    } \
    template <class T, PostLiteral Mode, LoadDist Dist> \
    void Load(CPU_MODEL_REGISTER& even, CPU_MODEL_REGISTER& odd, T*& src, int32_t step, CPU_MODEL_SITE) \
    { \
        cpu_model::reg::load({#Load, site}, int(Dist), even, &odd, Advance<Mode>(src, step * sizeof(T))); \
    } \
    template <class T, MaskDist Dist = MaskDist::DIST_NORM> \
    void Load(MaskReg& dst, const T* src, AddrReg offset = {}, CPU_MODEL_SITE) \
    { \
        cpu_model::reg::load_mask({#Load, site}, int(Dist), dst, src + offset.elements); \
    } \
    template <class T, PostLiteral Mode, MaskDist Dist = MaskDist::DIST_NORM> \
    void Load(MaskReg& dst, T*& src, int32_t bytes, CPU_MODEL_SITE) \
    { \
        cpu_model::reg::load_mask({#Load, site}, int(Dist), dst, Advance<Mode>(src, bytes)); \
    } \
    template <class T, StoreDist Dist = StoreDist::DIST_NORM> \
    void Store(T* dst, const CPU_MODEL_REGISTER& src, const MaskReg& mask, CPU_MODEL_SITE) \
    { \
        cpu_model::reg::store({#Store, site}, Sized<T>(Dist), dst, src, nullptr, mask); \
    } \
    template <class T, StoreDist Dist = StoreDist::DIST_NORM> \
    void Store(T* dst, const CPU_MODEL_REGISTER& src, AddrReg offset, const MaskReg& mask, CPU_MODEL_SITE) \
    { \
        cpu_model::reg::store({#Store, site}, Sized<T>(Dist), dst + offset.elements, src, nullptr, mask); \
    } \
    template <class T, PostLiteral Mode, StoreDist Dist = StoreDist::DIST_NORM> \
    void Store(T*& dst, const CPU_MODEL_REGISTER& src, int32_t step, const MaskReg& mask, CPU_MODEL_SITE) \
    { \
        cpu_model::reg::store({#Store, site}, Sized<T>(Dist), Advance<Mode>(dst, step * sizeof(T)), src, nullptr, \
                              mask); \
    } \
    template <class T, StoreDist Dist> \
    void Store(T* dst, const CPU_MODEL_REGISTER& even, const CPU_MODEL_REGISTER& odd, const MaskReg& mask, \
               CPU_MODEL_SITE) \
    { \
        cpu_model::reg::store({#Store, site}, int(Dist), dst, even, &odd, mask); \
    } \
    template <class T, DataCopyMode> \
    void Store(T* dst, const CPU_MODEL_REGISTER& src, uint32_t stride, const MaskReg& mask, CPU_MODEL_SITE) \
    { \
        cpu_model::reg::store_blocks({#Store, site}, sizeof(T), dst, src, stride, mask); \
    } \
    template <class T, DataCopyMode, PostLiteral Mode> \
    void Store(T*& dst, const CPU_MODEL_REGISTER& src, uint32_t stride, int32_t blocks, const MaskReg& mask, \
               CPU_MODEL_SITE) \
    { \
        cpu_model::reg::store_blocks({#Store, site}, sizeof(T), Advance<Mode>(dst, blocks * 32), src, stride, mask); \
    }

#define CPU_MODEL_UNALIGNED_MOVES(Load, Store) \
    /* The model reads straight from UB, so it needs no first block fetched ahead. */ \
    template <class T> \
    void Load##Pre(UnalignReg&, const T*) \
    {} \
    template <class T> \
    void Load(CPU_MODEL_REGISTER& dst, UnalignReg&, const T* src, CPU_MODEL_SITE) \
    { \
        cpu_model::reg::load_unaligned({#Load, site}, dst, src); \
    } \
    template <class T, PostLiteral Mode = PostLiteral::POST_MODE_UPDATE> \
    void Load(CPU_MODEL_REGISTER& dst, UnalignReg&, T*& src, uint32_t step, CPU_MODEL_SITE) \
    { \
        cpu_model::reg::load_unaligned({#Load, site}, dst, Advance<Mode>(src, step * sizeof(T))); \
    } \
    template <class T, PostLiteral Mode = PostLiteral::POST_MODE_UPDATE> \
    void Store(T*& dst, const CPU_MODEL_REGISTER& src, UnalignReg& held, uint32_t count, CPU_MODEL_SITE) \
    { \
        cpu_model::reg::store_unaligned({#Store, site}, Advance<Mode>(dst, count * sizeof(T)), &src, \
                                        count * sizeof(T), held); \
    } \
    template <class T, PostLiteral Mode = PostLiteral::POST_MODE_UPDATE> \
    void Store##Post(T*& dst, UnalignReg& held, int32_t step, CPU_MODEL_SITE) \
    { \
        cpu_model::reg::store_unaligned({#Store "Post", site}, Advance<Mode>(dst, step * sizeof(T)), nullptr, 0, \
                                        held); \
    }

CPU_MODEL_ALIGNED_MOVES(LoadAlign, StoreAlign)
CPU_MODEL_ALIGNED_MOVES(DataCopy, DataCopy)
CPU_MODEL_UNALIGNED_MOVES(LoadUnAlign, StoreUnAlign)
CPU_MODEL_UNALIGNED_MOVES(DataCopyUnAlign, DataCopyUnAlign)
#undef CPU_MODEL_ALIGNED_MOVES
#undef CPU_MODEL_UNALIGNED_MOVES
#undef CPU_MODEL_REGISTER

} // namespace AscendC::Reg
