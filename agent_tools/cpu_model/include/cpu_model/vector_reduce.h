// Sums, maxima and minima of each block or each repeat.
#pragma once

#include "vector.h"

namespace AscendC {
enum class ReduceOrder : uint8_t { ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX };
}

namespace cpu_model::vector {
// `dst_stride` counts in the results of one repeat.
CPU_MODEL_API void reduce_blocks(const Call& call, Op op, Ref dst, int64_t dst_stride, const Operand& src,
                                 const Extent& extent);
CPU_MODEL_API void reduce_repeats(const Call& call, Op op, Ref dst, int64_t dst_stride, const Operand& src,
                                  const Extent& extent, AscendC::ReduceOrder order);
} // namespace cpu_model::vector

namespace AscendC {

#define CPU_MODEL_BLOCK_REDUCE(Name, op) \
    template <class T, bool SetsMask = true> \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeats, cpu_model::vector::Mask mask, \
              int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride, CPU_MODEL_SITE) \
    { \
        cpu_model::vector::reduce_blocks({#Name, site}, cpu_model::Op::op, dst.Ref(), dstRepStride, \
                                         {src.Ref(), srcBlkStride, srcRepStride}, {mask, repeats, SetsMask, false}); \
    }
CPU_MODEL_BLOCK_REDUCE(BlockReduceSum, Add)
CPU_MODEL_BLOCK_REDUCE(BlockReduceMax, Max)
CPU_MODEL_BLOCK_REDUCE(BlockReduceMin, Min)
#undef CPU_MODEL_BLOCK_REDUCE

#define CPU_MODEL_WHOLE_REDUCE(Name, op, usualOrder) \
    template <class T, bool SetsMask = true> \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, cpu_model::vector::Mask mask, int32_t repeats, \
              int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride, \
              ReduceOrder order = ReduceOrder::usualOrder, CPU_MODEL_SITE) \
    { \
        cpu_model::vector::reduce_repeats({#Name, site}, cpu_model::Op::op, dst.Ref(), dstRepStride, \
                                          {src.Ref(), srcBlkStride, srcRepStride}, {mask, repeats, SetsMask, false}, \
                                          order); \
    }
CPU_MODEL_WHOLE_REDUCE(WholeReduceSum, Add, ORDER_ONLY_VALUE)
CPU_MODEL_WHOLE_REDUCE(WholeReduceMax, Max, ORDER_VALUE_INDEX)
CPU_MODEL_WHOLE_REDUCE(WholeReduceMin, Min, ORDER_VALUE_INDEX)
#undef CPU_MODEL_WHOLE_REDUCE

template <class T, bool SetsMask = true>
void RepeatReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeats, int32_t mask, int32_t,
                     int32_t srcBlkStride, int32_t dstRepStride, int32_t srcRepStride, CPU_MODEL_SITE)
{
    WholeReduceSum<T, SetsMask>(dst, src, mask, repeats, dstRepStride, srcBlkStride, srcRepStride,
                                ReduceOrder::ORDER_ONLY_VALUE, site);
}

} // namespace AscendC
