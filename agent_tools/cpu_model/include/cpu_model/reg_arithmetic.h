// Instructions from registers to registers.
#pragma once

#include "reg.h"

namespace AscendC::Reg {

enum class RegLayout { UNKNOWN = -1, ZERO, ONE, TWO, THREE };
enum class SatMode { UNKNOWN = -1, NO_SAT, SAT };
enum class ReduceType { SUM, MAX, MIN };

struct CastTrait {
    RegLayout layoutMode = RegLayout::UNKNOWN;
    SatMode satMode = SatMode::UNKNOWN;
    MaskMergeMode mrgMode = MaskMergeMode::UNKNOWN;
    RoundMode roundMode = RoundMode::UNKNOWN;
};

// The model's division is always correctly rounded, which is what the precise mode asks for.
struct DivSpecificMode {
    MaskMergeMode mrgMode = MaskMergeMode::ZEROING;
    bool precisionMode = false;
};

constexpr bool Merges(MaskMergeMode mode) { return mode == MaskMergeMode::MERGING; }
constexpr bool Merges(const DivSpecificMode* mode) { return Merges(mode->mrgMode); }

} // namespace AscendC::Reg

namespace cpu_model::reg {

CPU_MODEL_API Register filled(uint64_t bits, int element_bytes);
CPU_MODEL_API Register filled_from(const Register& src, int element_bytes, int lane);
// Bit 2 * x + y of the table is the result for x and y.
CPU_MODEL_API void combine_masks(int table, Predicate& dst, Predicate a, Predicate b, Predicate mask);
CPU_MODEL_API void compute(const Call& call, Op op, DType type, Register& dst, const Register& a, const Register& b,
                           const Predicate& mask, bool merge);
CPU_MODEL_API void compare(const Call& call, AscendC::CMPMODE mode, DType type, Predicate& dst, const Register& a,
                           const Register& b, const Predicate& mask);
CPU_MODEL_API void cast(const Call& call, DType to, DType from, Register& dst, const Register& src,
                        const Predicate& mask, AscendC::Reg::CastTrait trait);
CPU_MODEL_API void reduce(const Call& call, AscendC::Reg::ReduceType kind, DType type, Register& dst,
                          const Register& src, const Predicate& mask, bool each_block);
CPU_MODEL_API void interleave(int element_bytes, Register& low, Register& high, Register a, Register b, bool undo);
CPU_MODEL_API void pack(int narrow_bytes, Register& dst, Register src, bool to_high_half);

template <class T>
Register filled(T value)
{
    return filled(raw_bits(value), sizeof(T));
}

} // namespace cpu_model::reg

namespace AscendC::Reg {

#define CPU_MODEL_ELEMENT typename R::ActualT
#define CPU_MODEL_ON_REGISTERS(Name, op, a, b) \
    constexpr bool merge = Merges(Mode); \
    cpu_model::reg::compute({#Name, site}, cpu_model::Op::op, cpu_model::dtype_of<CPU_MODEL_ELEMENT>, dst, a, b, mask, \
                            merge)

#define CPU_MODEL_REG_UNARY(Name, op) \
    template <class = DefaultType, auto Mode = MaskMergeMode::ZEROING, class R> \
    void Name(R& dst, const R& src, const MaskReg& mask, CPU_MODEL_SITE) \
    { \
        CPU_MODEL_ON_REGISTERS(Name, op, src, src); \
    }

#define CPU_MODEL_REG_BINARY(Name, op) \
    template <class = DefaultType, auto Mode = MaskMergeMode::ZEROING, class R> \
    void Name(R& dst, const R& a, const R& b, const MaskReg& mask, CPU_MODEL_SITE) \
    { \
        CPU_MODEL_ON_REGISTERS(Name, op, a, b); \
    }

#define CPU_MODEL_REG_WITH_SCALAR(Name, op) \
    template <class = DefaultType, class S, auto Mode = MaskMergeMode::ZEROING, class R> \
    void Name(R& dst, const R& src, S value, const MaskReg& mask, CPU_MODEL_SITE) \
    { \
        CPU_MODEL_ON_REGISTERS(Name, op, src, cpu_model::reg::filled<CPU_MODEL_ELEMENT>(value)); \
    }

// The amounts are signed even where the elements are not.
#define CPU_MODEL_REG_SHIFT(Name) \
    template <class = DefaultType, class = DefaultType, auto Mode = MaskMergeMode::ZEROING, class R, class S> \
    void Name(R& dst, const R& src, const RegTensor<S>& amounts, const MaskReg& mask, CPU_MODEL_SITE) \
    { \
        CPU_MODEL_ON_REGISTERS(Name, Name, src, amounts); \
    }

CPU_MODEL_REG_UNARY(Abs, Abs)
CPU_MODEL_REG_UNARY(Exp, Exp)
CPU_MODEL_REG_UNARY(Ln, Ln)
CPU_MODEL_REG_UNARY(Log, Ln)
CPU_MODEL_REG_UNARY(Neg, Neg)
CPU_MODEL_REG_UNARY(Not, Not)
CPU_MODEL_REG_UNARY(Relu, Relu)
CPU_MODEL_REG_UNARY(Sqrt, Sqrt)

CPU_MODEL_REG_BINARY(Add, Add)
CPU_MODEL_REG_BINARY(And, And)
CPU_MODEL_REG_BINARY(Div, Div)
CPU_MODEL_REG_BINARY(Max, Max)
CPU_MODEL_REG_BINARY(Min, Min)
CPU_MODEL_REG_BINARY(Mul, Mul)
CPU_MODEL_REG_BINARY(MulAddDst, MulAddDst)
CPU_MODEL_REG_BINARY(MulDstAdd, MulDstAdd)
CPU_MODEL_REG_BINARY(Or, Or)
CPU_MODEL_REG_BINARY(Sub, Sub)
CPU_MODEL_REG_BINARY(Xor, Xor)

CPU_MODEL_REG_WITH_SCALAR(Adds, Add)
CPU_MODEL_REG_WITH_SCALAR(Axpy, MulAddDst)
CPU_MODEL_REG_WITH_SCALAR(LeakyRelu, LeakyRelu)
CPU_MODEL_REG_WITH_SCALAR(Maxs, Max)
CPU_MODEL_REG_WITH_SCALAR(Mins, Min)
CPU_MODEL_REG_WITH_SCALAR(Muls, Mul)
CPU_MODEL_REG_WITH_SCALAR(ShiftLefts, ShiftLeft)
CPU_MODEL_REG_WITH_SCALAR(ShiftRights, ShiftRight)

CPU_MODEL_REG_SHIFT(ShiftLeft)
CPU_MODEL_REG_SHIFT(ShiftRight)

template <class = DefaultType, MaskMergeMode Mode = MaskMergeMode::ZEROING, class S, class R>
void Duplicate(R& dst, S value, const MaskReg& mask, CPU_MODEL_SITE)
{
    cpu_model::reg::Register source;
    if constexpr (std::is_same_v<S, R>) source = cpu_model::reg::filled_from(value, sizeof(CPU_MODEL_ELEMENT), 0);
    else source = cpu_model::reg::filled<CPU_MODEL_ELEMENT>(value);
    CPU_MODEL_ON_REGISTERS(Duplicate, Move, source, source);
}

template <class = DefaultType, class S, class R>
void Duplicate(R& dst, S value, CPU_MODEL_SITE)
{
    Duplicate(dst, value, CreateMask<uint8_t>(), site);
}

template <class = DefaultType, class R>
void Select(R& dst, const R& chosen, const R& otherwise, const MaskReg& mask, CPU_MODEL_SITE)
{
    constexpr auto Mode = MaskMergeMode::MERGING;
    R source = chosen;
    dst = otherwise;
    CPU_MODEL_ON_REGISTERS(Select, Move, source, source);
}

template <class = DefaultType, CMPMODE Mode = CMPMODE::EQ, class R>
void Compare(MaskReg& dst, const R& a, const R& b, const MaskReg& mask, CPU_MODEL_SITE)
{
    cpu_model::reg::compare({"Compare", site}, Mode, cpu_model::dtype_of<CPU_MODEL_ELEMENT>, dst, a, b, mask);
}

#define CPU_MODEL_REG_COMPARE(Name) \
    template <class = DefaultType, CMPMODE Mode = CMPMODE::EQ, class R, class S> \
    void Name(MaskReg& dst, const R& a, S value, const MaskReg& mask, CPU_MODEL_SITE) \
    { \
        cpu_model::reg::compare({#Name, site}, Mode, cpu_model::dtype_of<CPU_MODEL_ELEMENT>, dst, a, \
                                cpu_model::reg::filled<CPU_MODEL_ELEMENT>(value), mask); \
    }
CPU_MODEL_REG_COMPARE(Compares)
CPU_MODEL_REG_COMPARE(CompareScalar)

template <class, class, const CastTrait& Trait, class T, class U>
void Cast(RegTensor<T>& dst, const RegTensor<U>& src, const MaskReg& mask, CPU_MODEL_SITE)
{
    // Member by member: a whole copy of a static in a member function can fail to link.
    constexpr auto layout = Trait.layoutMode;
    constexpr auto saturation = Trait.satMode;
    constexpr auto merging = Trait.mrgMode;
    constexpr auto rounding = Trait.roundMode;
    const CastTrait trait{layout, saturation, merging, rounding};
    cpu_model::reg::cast({"Cast", site}, cpu_model::dtype_of<T>, cpu_model::dtype_of<U>, dst, src, mask, trait);
}

// exp(a - b) in float. Halves are widened first, from the even or the odd lanes.
#define CPU_MODEL_REG_EXP_SUB(Name) \
    template <class = DefaultType, class = DefaultType, RegLayout Layout = RegLayout::ZERO, \
              auto Mode = MaskMergeMode::ZEROING, class R, class U> \
    void Name(R& dst, const RegTensor<U>& a, const RegTensor<U>& b, const MaskReg& mask, CPU_MODEL_SITE) \
    { \
        using cpu_model::dtype_of; \
        R wideA, wideB; \
        cpu_model::reg::cast({#Name, site}, dtype_of<CPU_MODEL_ELEMENT>, dtype_of<U>, wideA, a, mask, {Layout}); \
        cpu_model::reg::cast({#Name, site}, dtype_of<CPU_MODEL_ELEMENT>, dtype_of<U>, wideB, b, mask, {Layout}); \
        CPU_MODEL_ON_REGISTERS(Name, ExpSub, wideA, wideB); \
    }
CPU_MODEL_REG_EXP_SUB(ExpSub)
CPU_MODEL_REG_EXP_SUB(FusedExpSub)

#define CPU_MODEL_REG_REDUCE(Head, Name, kind, eachBlock) \
    template <Head class = DefaultType, class = DefaultType, MaskMergeMode = MaskMergeMode::ZEROING, class R> \
    void Name(R& dst, const R& src, const MaskReg& mask, CPU_MODEL_SITE) \
    { \
        cpu_model::reg::reduce({#Name, site}, kind, cpu_model::dtype_of<CPU_MODEL_ELEMENT>, dst, src, mask, \
                               eachBlock); \
    }
#define CPU_MODEL_KIND ReduceType Kind = ReduceType::SUM,
CPU_MODEL_REG_REDUCE(CPU_MODEL_KIND, Reduce, Kind, false)
CPU_MODEL_REG_REDUCE(CPU_MODEL_KIND, ReduceDataBlock, Kind, true)
CPU_MODEL_REG_REDUCE(, ReduceSum, ReduceType::SUM, false)
CPU_MODEL_REG_REDUCE(, ReduceMax, ReduceType::MAX, false)
CPU_MODEL_REG_REDUCE(, ReduceMin, ReduceType::MIN, false)
CPU_MODEL_REG_REDUCE(, ReduceSumWithDataBlock, ReduceType::SUM, true)
CPU_MODEL_REG_REDUCE(, ReduceMaxWithDataBlock, ReduceType::MAX, true)
CPU_MODEL_REG_REDUCE(, ReduceMinWithDataBlock, ReduceType::MIN, true)

#define CPU_MODEL_MASK_LOGIC(Name, table) \
    inline void Name(MaskReg& dst, const MaskReg& a, const MaskReg& b, const MaskReg& mask) \
    { \
        cpu_model::reg::combine_masks(table, dst, a, b, mask); \
    } \
    inline void Mask##Name(MaskReg& dst, const MaskReg& a, const MaskReg& b, const MaskReg& mask) \
    { \
        Name(dst, a, b, mask); \
    }
CPU_MODEL_MASK_LOGIC(And, 0b1000)
CPU_MODEL_MASK_LOGIC(Or, 0b1110)
CPU_MODEL_MASK_LOGIC(Xor, 0b0110)

template <class = DefaultType, class T>
void Interleave(RegTensor<T>& low, RegTensor<T>& high, const RegTensor<T>& a, const RegTensor<T>& b)
{
    cpu_model::reg::interleave(sizeof(T), low, high, a, b, false);
}

template <class = DefaultType, class T>
void DeInterleave(RegTensor<T>& even, RegTensor<T>& odd, const RegTensor<T>& low, const RegTensor<T>& high)
{
    cpu_model::reg::interleave(sizeof(T), even, odd, low, high, true);
}

template <class = DefaultType, class = DefaultType, HighLowPart Part = HighLowPart::LOWEST, class T, class U>
void Pack(RegTensor<T>& dst, const RegTensor<U>& src)
{
    cpu_model::reg::pack(sizeof(T), dst, src, Part == HighLowPart::HIGHEST);
}

} // namespace AscendC::Reg
