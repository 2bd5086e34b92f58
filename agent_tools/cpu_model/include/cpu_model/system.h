// A core's identity and the registers that steer later instructions.
#pragma once

#include <stdio.h>

#include "sync.h"
#include "tensor.h"

namespace cpu_model {

enum class Atomic : uint8_t { None, Add, Max, Min };

struct FeatureMap {
    int height, width;
    uint8_t pad[4]; // left, right, top, bottom
};

struct Registers {
    int block, blocks, sub_block, sub_blocks;
    Atomic atomic;
    DType atomic_type;
    uint64_t control;
    bool hf32, hf32_ties_to_zero;
    uint64_t copy_padding;
    bool copy_padding_set;
    FeatureMap feature_map[2];
    uint64_t load_padding;
    int load_dst_stride;
    uint64_t quant_scalar;
    int64_t quant_table;
    int unit_flag; // of the last Mmad or move out of L0C
    int64_t nd_count, nd_src_stride, nd_dst_stride;
    uint64_t mask[2];
    bool mask_counts;
    double dequant_scale;
};

CPU_MODEL_API Registers& registers();

} // namespace cpu_model

namespace AscendC {

inline int64_t GetBlockNum() { return cpu_model::registers().blocks; }
inline int64_t GetSubBlockNum() { return cpu_model::registers().sub_blocks; }
inline int64_t GetSubBlockIdx() { return cpu_model::registers().sub_block; }
inline int64_t GetBlockIdx() { return cpu_model::registers().block * GetSubBlockNum() + GetSubBlockIdx(); }
inline int64_t GetTaskRatio() { return GetSubBlockNum(); }
inline int64_t GetTaskRation() { return GetSubBlockNum(); }

constexpr uint32_t VECTOR_REG_WIDTH = 256;
constexpr uint32_t GetVecLen() { return VECTOR_REG_WIDTH; }
constexpr int16_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }

template <class T>
void SetAtomicType()
{
    cpu_model::registers().atomic_type = cpu_model::dtype_of<T>;
}
template <class T>
void SetAtomicAdd()
{
    SetAtomicType<T>(), cpu_model::registers().atomic = cpu_model::Atomic::Add;
}
template <class T>
void SetAtomicMax()
{
    SetAtomicType<T>(), cpu_model::registers().atomic = cpu_model::Atomic::Max;
}
template <class T>
void SetAtomicMin()
{
    SetAtomicType<T>(), cpu_model::registers().atomic = cpu_model::Atomic::Min;
}
inline void DisableDmaAtomic() { cpu_model::registers().atomic = cpu_model::Atomic::None; }
inline void SetAtomicNone() { DisableDmaAtomic(); }

template <int8_t First, int8_t Last>
int64_t GetCtrlSpr()
{
    return cpu_model::registers().control >> First & ~uint64_t(0) >> (63 - Last + First);
}

template <int8_t First, int8_t Last>
void SetCtrlSpr(int64_t value, CPU_MODEL_SITE)
{
    if (First != Last || (First != 48 && First != 60))
        cpu_model::not_modelled({"SetCtrlSpr", site}, "bits other than the saturation bits 48 and 60");
    cpu_model::registers().control ^= uint64_t(GetCtrlSpr<First, Last>() ^ (value & 1)) << First;
}

enum class CacheLine { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };
template <class T, CacheLine Lines, DcciDst Which = DcciDst::CACHELINE_ALL>
void DataCacheCleanAndInvalid(const GlobalTensor<T>& tensor, CPU_MODEL_SITE)
{
    if (Which == DcciDst::CACHELINE_UB) return;
    cpu_model::sync::flush_cache({"DataCacheCleanAndInvalid", site}, tensor.address_,
                                 Lines == CacheLine::ENTIRE_DATA_CACHE);
}
inline void ICachePreLoad(int64_t) {}

inline void Trap(CPU_MODEL_SITE) { cpu_model::fail({"Trap", site}, "the kernel stopped itself"); }

} // namespace AscendC

inline void icache_preload(int64_t) {}
