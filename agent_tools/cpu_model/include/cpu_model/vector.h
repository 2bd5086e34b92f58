// What the vector instructions on UB share: masks, repeats and strides.
#pragma once

#include <type_traits>

#include "system.h"

namespace cpu_model {

enum class Op : uint8_t {
    Move,
    Not,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    Add,
    Sub,
    Mul,
    Div,
    Max,
    Min,
    Abs,
    Neg,
    Relu,
    LeakyRelu,
    MulAddDst,
    MulDstAdd,
    Exp,
    ExpSub,
    Ln,
    Sqrt,
    Rsqrt,
    Reciprocal,
    Silu,
    Sigmoid,
    Tanh
};

} // namespace cpu_model

namespace AscendC {

enum class RoundMode : uint8_t {
    CAST_NONE,
    CAST_RINT,
    CAST_FLOOR,
    CAST_CEIL,
    CAST_ROUND,
    CAST_TRUNC,
    CAST_ODD,
    CAST_HYBRID,
    UNKNOWN = 0xff
};
enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };
enum class MaskMode : uint8_t { NORMAL, COUNTER };
constexpr uint64_t MASK_PLACEHOLDER = 0;

// Strides count in blocks of 32 bytes.
struct UnaryRepeatParams {
    uint16_t dstBlkStride = 1, srcBlkStride = 1;
    uint8_t dstRepStride = 8, srcRepStride = 8;

    UnaryRepeatParams() {}
    UnaryRepeatParams(uint16_t dstBlock, uint16_t srcBlock, uint8_t dstRepeat, uint8_t srcRepeat)
        : dstBlkStride(dstBlock), srcBlkStride(srcBlock), dstRepStride(dstRepeat), srcRepStride(srcRepeat)
    {}
};

struct BinaryRepeatParams {
    uint8_t dstBlkStride = 1, src0BlkStride = 1, src1BlkStride = 1;
    uint8_t dstRepStride = 8, src0RepStride = 8, src1RepStride = 8;

    BinaryRepeatParams() {}
    BinaryRepeatParams(uint8_t dstBlock, uint8_t src0Block, uint8_t src1Block, uint8_t dstRepeat, uint8_t src0Repeat,
                       uint8_t src1Repeat)
        : dstBlkStride(dstBlock),
          src0BlkStride(src0Block),
          src1BlkStride(src1Block),
          dstRepStride(dstRepeat),
          src0RepStride(src0Repeat),
          src1RepStride(src1Repeat)
    {}
};

} // namespace AscendC

namespace cpu_model {
constexpr Round round_for(AscendC::RoundMode mode)
{
    using AscendC::RoundMode;
    return mode == RoundMode::CAST_NONE || mode > RoundMode::CAST_ODD ? Round::NearestEven : Round(int(mode) - 1);
}
} // namespace cpu_model

namespace cpu_model::vector {

// An instruction's mask argument: the number of leading elements, or an array with one bit an element.
struct Mask {
    uint64_t low = 0, high = 0;
    bool is_bits = false;

    template <class Number, class = std::enable_if_t<std::is_convertible_v<Number, uint64_t>>>
    Mask(Number leading) : low(leading)
    {}
    template <class Word>
    Mask(const Word* bits) : low(bits[0]), high(bits[1]), is_bits(true)
    {}
    explicit Mask(uint64_t low, uint64_t high) : low(low), high(high), is_bits(true) {}
};

// Which elements an instruction works on.
struct Extent {
    Mask mask;
    int64_t repeats;
    bool sets_mask;  // false: the mask register holds it
    bool contiguous; // the form that takes a count, in `mask`, and no strides
};

inline Extent counted(int64_t count, bool sets_mask = true) { return {count, 0, sets_mask, true}; }
inline Extent repeated(Mask mask, int64_t repeats, bool sets_mask) { return {mask, repeats, sets_mask, false}; }

struct Operand {
    Ref tensor;
    int64_t block_stride = 1, repeat_stride = 8;
    bool is_scalar = false;
    uint64_t bits = 0;
};

template <class T>
Operand scalar(const T& value)
{
    return {{Space::UB, dtype_of<T>, 0}, 0, 0, true, raw_bits(value)};
}

CPU_MODEL_API void set_mask(Mask mask);

} // namespace cpu_model::vector

namespace AscendC {

inline void SetMaskCount() { cpu_model::registers().mask_counts = true; }
inline void SetMaskNorm() { cpu_model::registers().mask_counts = false; }

template <class T, MaskMode = MaskMode::NORMAL>
void SetVectorMask(uint64_t high, uint64_t low)
{
    cpu_model::vector::set_mask(cpu_model::vector::Mask(low, high));
}

template <class T, MaskMode Mode = MaskMode::NORMAL>
void SetVectorMask(int32_t length)
{
    using cpu_model::vector::Mask;
    cpu_model::vector::set_mask(Mode == MaskMode::COUNTER ? Mask(length, 0) : Mask(length));
}

inline void ResetMask() { SetVectorMask<uint8_t>(~uint64_t(0), ~uint64_t(0)); }

} // namespace AscendC
