// Element-wise vector instructions. Each has a form with a count, and a form with a mask, repeats and strides.
#pragma once

#include "sync.h"
#include "vector.h"

namespace cpu_model::vector {
CPU_MODEL_API void compute(const Call& call, Op op, const Operand& dst, const Operand& a, const Operand& b,
                           const Extent& extent);
CPU_MODEL_API void cast(const Call& call, const Operand& dst, const Operand& src, AscendC::RoundMode mode,
                        const Extent& extent);
CPU_MODEL_API void compare(const Call& call, Ref dst, const Operand& a, const Operand& b, AscendC::CMPMODE mode,
                           const Extent& extent);
CPU_MODEL_API void select(const Call& call, const Operand& dst, Ref choices, bool same_choices_each_repeat,
                          const Operand& a, const Operand& b, const Extent& extent);
} // namespace cpu_model::vector

namespace AscendC {

#define CPU_MODEL_REPEATS(Params) cpu_model::vector::Mask mask, uint8_t repeats, const Params &strides, CPU_MODEL_SITE
#define CPU_MODEL_STRIDED(name) {name.Ref(), strides.name##BlkStride, strides.name##RepStride}
#define CPU_MODEL_COMPUTE(Name, op, ...) cpu_model::vector::compute({#Name, site}, cpu_model::Op::op, __VA_ARGS__)
#define CPU_MODEL_COUNTED cpu_model::vector::counted(count, SetsMask)
#define CPU_MODEL_REPEATED cpu_model::vector::repeated(mask, repeats, SetsMask)

#define CPU_MODEL_UNARY(Name) \
    template <class T, bool SetsMask = true> \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count, CPU_MODEL_SITE) \
    { \
        CPU_MODEL_COMPUTE(Name, Name, {dst.Ref()}, {src.Ref()}, cpu_model::vector::scalar(T()), CPU_MODEL_COUNTED); \
    } \
    template <class T, bool SetsMask = true> \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, CPU_MODEL_REPEATS(UnaryRepeatParams)) \
    { \
        CPU_MODEL_COMPUTE(Name, Name, CPU_MODEL_STRIDED(dst), CPU_MODEL_STRIDED(src), cpu_model::vector::scalar(T()), \
                          CPU_MODEL_REPEATED); \
    }

// `Types` declares T, and `Src` if the sources may be narrower than the destination.
#define CPU_MODEL_BINARY_AS(Name, op, Types, Src) \
    template <Types, bool SetsMask = true> \
    void Name(const LocalTensor<T>& dst, const LocalTensor<Src>& src0, const LocalTensor<Src>& src1, int32_t count, \
              CPU_MODEL_SITE) \
    { \
        CPU_MODEL_COMPUTE(Name, op, {dst.Ref()}, {src0.Ref()}, {src1.Ref()}, CPU_MODEL_COUNTED); \
    } \
    template <Types, bool SetsMask = true> \
    void Name(const LocalTensor<T>& dst, const LocalTensor<Src>& src0, const LocalTensor<Src>& src1, \
              CPU_MODEL_REPEATS(BinaryRepeatParams)) \
    { \
        CPU_MODEL_COMPUTE(Name, op, CPU_MODEL_STRIDED(dst), CPU_MODEL_STRIDED(src0), CPU_MODEL_STRIDED(src1), \
                          CPU_MODEL_REPEATED); \
    }

#define CPU_MODEL_WITH_SCALAR_AS(Name, op, Types, Src) \
    template <Types, bool SetsMask = true> \
    void Name(const LocalTensor<T>& dst, const LocalTensor<Src>& src, cpu_model::Scalar<Src> value, int32_t count, \
              CPU_MODEL_SITE) \
    { \
        CPU_MODEL_COMPUTE(Name, op, {dst.Ref()}, {src.Ref()}, cpu_model::vector::scalar(value), CPU_MODEL_COUNTED); \
    } \
    template <Types, bool SetsMask = true> \
    void Name(const LocalTensor<T>& dst, const LocalTensor<Src>& src, cpu_model::Scalar<Src> value, \
              CPU_MODEL_REPEATS(UnaryRepeatParams)) \
    { \
        CPU_MODEL_COMPUTE(Name, op, CPU_MODEL_STRIDED(dst), CPU_MODEL_STRIDED(src), cpu_model::vector::scalar(value), \
                          CPU_MODEL_REPEATED); \
    }

#define CPU_MODEL_TWO_TYPES class T, class U
#define CPU_MODEL_BINARY(Name, op) CPU_MODEL_BINARY_AS(Name, op, class T, T)
#define CPU_MODEL_WITH_SCALAR(Name, op) CPU_MODEL_WITH_SCALAR_AS(Name, op, class T, T)

CPU_MODEL_UNARY(Abs)
CPU_MODEL_UNARY(Exp)
CPU_MODEL_UNARY(Ln)
CPU_MODEL_UNARY(Not)
CPU_MODEL_UNARY(Reciprocal)
CPU_MODEL_UNARY(Relu)
CPU_MODEL_UNARY(Rsqrt)
CPU_MODEL_UNARY(Sqrt)
CPU_MODEL_UNARY(Sigmoid)
CPU_MODEL_UNARY(Silu)
CPU_MODEL_UNARY(Tanh)

CPU_MODEL_BINARY(Add, Add)
CPU_MODEL_BINARY(And, And)
CPU_MODEL_BINARY(Div, Div)
CPU_MODEL_BINARY(FusedMulAdd, MulDstAdd)
CPU_MODEL_BINARY(Max, Max)
CPU_MODEL_BINARY(Min, Min)
CPU_MODEL_BINARY(Mul, Mul)
CPU_MODEL_BINARY(Or, Or)
CPU_MODEL_BINARY(Sub, Sub)
CPU_MODEL_BINARY_AS(MulAddDst, MulAddDst, CPU_MODEL_TWO_TYPES, U)

CPU_MODEL_WITH_SCALAR(Adds, Add)
CPU_MODEL_WITH_SCALAR(LeakyRelu, LeakyRelu)
CPU_MODEL_WITH_SCALAR(Maxs, Max)
CPU_MODEL_WITH_SCALAR(Mins, Min)
CPU_MODEL_WITH_SCALAR(Muls, Mul)
CPU_MODEL_WITH_SCALAR(ShiftLeft, ShiftLeft)
CPU_MODEL_WITH_SCALAR(ShiftRight, ShiftRight)
CPU_MODEL_WITH_SCALAR_AS(Axpy, MulAddDst, CPU_MODEL_TWO_TYPES, U)

// On 3510 the scalar may stand on either side.
#define CPU_MODEL_EITHER_SIDE(Name, op) \
    template <class T, bool SetsMask = true> \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, cpu_model::Scalar<T> value, int32_t count, \
              CPU_MODEL_SITE) \
    { \
        CPU_MODEL_ONLY_ON(3510, T, #Name); \
        CPU_MODEL_COMPUTE(Name, op, {dst.Ref()}, {src.Ref()}, cpu_model::vector::scalar(value), CPU_MODEL_COUNTED); \
    } \
    template <class T, bool SetsMask = true> \
    void Name(const LocalTensor<T>& dst, cpu_model::Scalar<T> value, const LocalTensor<T>& src, int32_t count, \
              CPU_MODEL_SITE) \
    { \
        CPU_MODEL_ONLY_ON(3510, T, #Name); \
        CPU_MODEL_COMPUTE(Name, op, {dst.Ref()}, cpu_model::vector::scalar(value), {src.Ref()}, CPU_MODEL_COUNTED); \
    }
CPU_MODEL_EITHER_SIDE(Divs, Div)
CPU_MODEL_EITHER_SIDE(Subs, Sub)

template <class T, bool SetsMask = true>
void Prelu(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& slopes, int32_t count,
           CPU_MODEL_SITE)
{
    CPU_MODEL_ONLY_ON(3510, T, "Prelu");
    CPU_MODEL_COMPUTE(Prelu, LeakyRelu, {dst.Ref()}, {src.Ref()}, {slopes.Ref()}, CPU_MODEL_COUNTED);
}

template <class T, bool SetsMask = true>
void Duplicate(const LocalTensor<T>& dst, cpu_model::Scalar<T> value, int32_t count, CPU_MODEL_SITE)
{
    auto source = cpu_model::vector::scalar(value);
    CPU_MODEL_COMPUTE(Duplicate, Move, {dst.Ref()}, source, source, CPU_MODEL_COUNTED);
}

template <class T, bool SetsMask = true>
void Duplicate(const LocalTensor<T>& dst, cpu_model::Scalar<T> value, cpu_model::vector::Mask mask, uint8_t repeats,
               uint16_t blockStride, uint8_t repeatStride, CPU_MODEL_SITE)
{
    auto source = cpu_model::vector::scalar(value);
    // The hardware takes a block stride of 0 as 1.
    CPU_MODEL_COMPUTE(Duplicate, Move, {dst.Ref(), blockStride ? blockStride : 1, repeatStride}, source, source,
                      CPU_MODEL_REPEATED);
}

struct CopyRepeatParams {
    uint16_t dstStride = 0, srcStride = 0, dstRepeatSize = 8, srcRepeatSize = 8;

    CopyRepeatParams() {}
    CopyRepeatParams(uint16_t dstBlock, uint16_t srcBlock, uint16_t dstRepeat, uint16_t srcRepeat)
        : dstStride(dstBlock), srcStride(srcBlock), dstRepeatSize(dstRepeat), srcRepeatSize(srcRepeat)
    {}
};

template <class T, bool SetsMask = true>
void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, CPU_MODEL_REPEATS(CopyRepeatParams))
{
    CPU_MODEL_COMPUTE(Copy, Move, {dst.Ref(), strides.dstStride, strides.dstRepeatSize},
                      {src.Ref(), strides.srcStride, strides.srcRepeatSize}, cpu_model::vector::scalar(T()),
                      CPU_MODEL_REPEATED);
}

template <class T, class U, bool SetsMask = true>
void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode mode, uint32_t count, CPU_MODEL_SITE)
{
    cpu_model::vector::cast({"Cast", site}, {dst.Ref()}, {src.Ref()}, mode, CPU_MODEL_COUNTED);
}

template <class T, class U, bool SetsMask = true>
void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode mode, CPU_MODEL_REPEATS(UnaryRepeatParams))
{
    cpu_model::vector::cast({"Cast", site}, CPU_MODEL_STRIDED(dst), CPU_MODEL_STRIDED(src), mode, CPU_MODEL_REPEATED);
}

// The scale of a cast from int32_t to half.
inline void SetDeqScale(half scale) { cpu_model::registers().dequant_scale = scale; }

template <class T, class U, bool SetsMask = true>
void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE mode,
             uint32_t count, CPU_MODEL_SITE)
{
    cpu_model::vector::compare({"Compare", site}, dst.Ref(), {src0.Ref()}, {src1.Ref()}, mode, CPU_MODEL_COUNTED);
}

template <class T, class U, bool SetsMask = true>
void CompareScalar(const LocalTensor<U>& dst, const LocalTensor<T>& src, cpu_model::Scalar<T> value, CMPMODE mode,
                   uint32_t count, CPU_MODEL_SITE)
{
    cpu_model::vector::compare({"CompareScalar", site}, dst.Ref(), {src.Ref()}, cpu_model::vector::scalar(value), mode,
                               CPU_MODEL_COUNTED);
}

enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };

// On 2201, Select hands its scalar, or the address of its choices, to the hardware by way of the top 8 KiB of UB.
template <class Word>
void UseSelectScratch(cpu_model::Site site)
{
    if (__NPU_ARCH__ != 2201) return;
    auto junk = cpu_model::vector::scalar(~uint64_t(0));
    junk.tensor.type = cpu_model::dtype_of<Word>;
    cpu_model::Ref scratch = {cpu_model::Space::UB, junk.tensor.type, 184 * 1024};
    cpu_model::vector::compute({"Select", site}, cpu_model::Op::Move, {scratch}, junk, junk,
                               cpu_model::vector::counted(32));
    cpu_model::sync::barrier({"Select", site}, PIPE_V);
}

template <class T, class U, bool SetsMask = true>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& choices, const LocalTensor<T>& src0,
            const LocalTensor<T>& src1, SELMODE mode, uint32_t count, CPU_MODEL_SITE)
{
    if (mode != SELMODE::VSEL_CMPMASK_SPR) UseSelectScratch<uint32_t>(site);
    cpu_model::vector::select({"Select", site}, {dst.Ref()}, choices.Ref(), mode == SELMODE::VSEL_CMPMASK_SPR,
                              {src0.Ref()}, {src1.Ref()}, CPU_MODEL_COUNTED);
}

template <class T, class U, bool SetsMask = true>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& choices, const LocalTensor<T>& src0,
            cpu_model::Scalar<T> value, SELMODE, uint32_t count, CPU_MODEL_SITE)
{
    UseSelectScratch<T>(site);
    cpu_model::vector::select({"Select", site}, {dst.Ref()}, choices.Ref(), false, {src0.Ref()},
                              cpu_model::vector::scalar(value), CPU_MODEL_COUNTED);
}

} // namespace AscendC
