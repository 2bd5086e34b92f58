// Broadcasts and transposes in UB.
#pragma once

#include "vector.h"

namespace AscendC {

constexpr int32_t NCHW_CONV_ADDR_LIST_SIZE = 16;

struct BrcbRepeatParams {
    uint16_t dstBlkStride = 1, dstRepStride = 8;

    BrcbRepeatParams() {}
    BrcbRepeatParams(uint16_t block, uint16_t repeat) : dstBlkStride(block), dstRepStride(repeat) {}
};

struct TransDataTo5HDParams {
    bool dstHighHalf = false, srcHighHalf = false;
    uint8_t repeatTimes = 1;
    uint16_t dstRepStride = 0, srcRepStride = 0;

    TransDataTo5HDParams() {}
    TransDataTo5HDParams(bool dstHigh, bool srcHigh, uint8_t repeats, uint16_t dstStride, uint16_t srcStride)
        : dstHighHalf(dstHigh),
          srcHighHalf(srcHigh),
          repeatTimes(repeats),
          dstRepStride(dstStride),
          srcRepStride(srcStride)
    {}
};

} // namespace AscendC

namespace cpu_model::vector {
CPU_MODEL_API void broadcast(const Call& call, const Operand& dst, Ref src, int64_t repeats);
// The lists hold sixteen host addresses of blocks.
CPU_MODEL_API void transpose(const Call& call, DType type, const uint64_t* dst, const uint64_t* src,
                             const AscendC::TransDataTo5HDParams& params);
} // namespace cpu_model::vector

namespace AscendC {

template <class T>
void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint8_t repeats, const BrcbRepeatParams& strides,
          CPU_MODEL_SITE)
{
    cpu_model::vector::broadcast({"Brcb", site}, {dst.Ref(), strides.dstBlkStride, strides.dstRepStride}, src.Ref(),
                                 repeats);
}

template <class T>
void TransDataTo5HD(const uint64_t* dst, const uint64_t* src, const TransDataTo5HDParams& params, CPU_MODEL_SITE)
{
    cpu_model::vector::transpose({"TransDataTo5HD", site}, cpu_model::dtype_of<T>, dst, src, params);
}

template <class T>
void TransDataTo5HD(const LocalTensor<T> (&dst)[16], const LocalTensor<T> (&src)[16],
                    const TransDataTo5HDParams& params, CPU_MODEL_SITE)
{
    uint64_t to[16], from[16];
    for (int i = 0; i < 16; ++i) to[i] = dst[i].GetPhyAddr(), from[i] = src[i].GetPhyAddr();
    TransDataTo5HD<T>(to, from, params, site);
}

} // namespace AscendC
