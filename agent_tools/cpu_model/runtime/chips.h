// What differs between the chips, from the API pages of Ascend C. Where its headers take more than a page says,
// as for a few rounding modes on 3510, the headers count.
#pragma once

#include "cpu_model/sizes.h"
#include "cpu_model/vector.h"

namespace cpu_model::chips {

// A set of element types, or of rounding modes.
using Set = uint32_t;
constexpr Set set_of(DType type) { return 1 << int(type); }
constexpr Set set_of(AscendC::RoundMode mode) { return 1 << (int(mode) & 31); }

constexpr Set F16 = set_of(DType::F16), BF16 = set_of(DType::BF16), F32 = set_of(DType::F32), F64 = set_of(DType::F64),
              E8M0 = set_of(DType::E8M0), HIF8 = set_of(DType::HIF8), I4 = set_of(DType::I4), I8 = set_of(DType::I8),
              U8 = set_of(DType::U8), I16 = set_of(DType::I16), U16 = set_of(DType::U16), I32 = set_of(DType::I32),
              U32 = set_of(DType::U32), I64 = set_of(DType::I64), U64 = set_of(DType::U64);
constexpr Set FP8 = set_of(DType::E4M3) | set_of(DType::E5M2), FP4 = set_of(DType::E2M1) | set_of(DType::E1M2);
constexpr Set INT8 = I8 | U8, INT16 = I16 | U16, INT32 = I32 | U32, INT64 = I64 | U64;
constexpr Set INTEGERS = INT8 | INT16 | INT32 | INT64, FLOATS = F16 | F32, USUAL = FLOATS | I16 | I32;
constexpr Set NUMBERS = INTEGERS | FLOATS | BF16, OF_16_OR_32_BITS = INT16 | INT32 | FLOATS | BF16;
constexpr Set ANY = NUMBERS | FP8 | FP4 | E8M0 | HIF8;

constexpr Set NONE = set_of(AscendC::RoundMode::CAST_NONE), RINT = set_of(AscendC::RoundMode::CAST_RINT),
              ROUND = set_of(AscendC::RoundMode::CAST_ROUND), TRUNC = set_of(AscendC::RoundMode::CAST_TRUNC),
              ODD = set_of(AscendC::RoundMode::CAST_ODD), HYBRID = set_of(AscendC::RoundMode::CAST_HYBRID);
constexpr Set ROUNDINGS =
    RINT | ROUND | TRUNC | set_of(AscendC::RoundMode::CAST_FLOOR) | set_of(AscendC::RoundMode::CAST_CEIL);

// Where the pages disagree on a pipe, this is the one that CATLASS signals on.
struct Route {
    Space from, to;
    pipe_t pipe;
    int only_on = 0;
};
constexpr Route ROUTES[] = {
    {Space::GM, Space::L1, PIPE_MTE2},        {Space::GM, Space::UB, PIPE_MTE2},
    {Space::GM, Space::L0A, PIPE_MTE2, 2201}, {Space::GM, Space::L0B, PIPE_MTE2, 2201},
    {Space::L1, Space::L0A, PIPE_MTE1},       {Space::L1, Space::L0B, PIPE_MTE1},
    {Space::L1, Space::BT, PIPE_MTE1},        {Space::L1, Space::FB, PIPE_FIX},
    {Space::L1, Space::UB, PIPE_MTE1, 3510},  {Space::L1, Space::GM, PIPE_MTE3, 2201},
    {Space::L0C, Space::GM, PIPE_FIX},        {Space::L0C, Space::L1, PIPE_FIX},
    {Space::L0C, Space::UB, PIPE_FIX, 3510},  {Space::UB, Space::GM, PIPE_MTE3},
    {Space::UB, Space::L1, PIPE_MTE3},        {Space::UB, Space::UB, PIPE_V},
};

// For tensors in UB, and for the registers of 3510.
struct Legal {
    Set on_2201, on_3510, in_registers = 0;
};

struct Arithmetic {
    Op op;
    Legal types;
    Set not_with_a_scalar = 0; // on 3510
};
constexpr Arithmetic ARITHMETIC[] = {
    {Op::Move, {OF_16_OR_32_BITS, ANY, ANY}},
    {Op::Not, {INT16, INTEGERS | FLOATS, INTEGERS | FLOATS}},
    {Op::And, {INT16, INTEGERS, INTEGERS}},
    {Op::Or, {INT16, INTEGERS, INTEGERS}},
    {Op::Xor, {0, 0, INTEGERS}},
    {Op::ShiftLeft, {INT16 | INT32, INTEGERS, INTEGERS}},
    {Op::ShiftRight, {INT16 | INT32, INTEGERS, INTEGERS}},
    {Op::Add, {USUAL, NUMBERS, NUMBERS}, U16 | U32},
    {Op::Sub, {USUAL, NUMBERS, NUMBERS}, INT8 | U16 | U32},
    {Op::Mul, {USUAL, NUMBERS & ~INT8, NUMBERS & ~INT8}, U16 | U32},
    {Op::Div, {FLOATS, FLOATS | (INTEGERS & ~INT8), FLOATS | (INTEGERS & ~INT8)}, INT16 | INT32},
    {Op::Max, {USUAL, NUMBERS, NUMBERS}, U16 | U32},
    {Op::Min, {USUAL, NUMBERS, NUMBERS}, U16 | U32},
    {Op::Abs, {FLOATS, USUAL | I8 | I64, USUAL | I8 | I64}},
    {Op::Neg, {0, USUAL | I8 | I64, USUAL | I8 | I64}},
    {Op::Relu, {FLOATS | I32, FLOATS | I32 | I64, FLOATS | I32 | I64}},
    {Op::LeakyRelu, {FLOATS, FLOATS, FLOATS}},
    {Op::MulAddDst, {FLOATS, FLOATS | BF16 | INT64, NUMBERS & ~INT8}},
    {Op::MulDstAdd, {FLOATS, FLOATS | BF16 | INT64, FLOATS | BF16}},
    {Op::Exp, {FLOATS, FLOATS, FLOATS}},
    {Op::ExpSub, {0, FLOATS, FLOATS}},
    {Op::Ln, {FLOATS, FLOATS, FLOATS}},
    {Op::Sqrt, {FLOATS, FLOATS, FLOATS}},
    {Op::Rsqrt, {FLOATS, FLOATS}},
    {Op::Reciprocal, {FLOATS, FLOATS | INT64}},
    {Op::Silu, {FLOATS, FLOATS}},
    {Op::Sigmoid, {FLOATS, FLOATS}},
    {Op::Tanh, {FLOATS, FLOATS}},
};

constexpr Legal COMPARE = {FLOATS, NUMBERS | F64, NUMBERS};
constexpr Legal COMPARE_EQUAL = {FLOATS | I32, NUMBERS | F64, NUMBERS};
constexpr Legal SELECT = {FLOATS, NUMBERS};
constexpr Legal BROADCAST = {OF_16_OR_32_BITS, NUMBERS};
constexpr Legal TRANSPOSE = {INT8 | INT16 | INT32 | FLOATS, INT8 | OF_16_OR_32_BITS};
constexpr Legal REDUCE_BLOCKS = {FLOATS, FLOATS, FLOATS | INT16 | INT32};
constexpr Legal REDUCE_REPEATS = {FLOATS, FLOATS | INT16 | INT32, FLOATS | INT16 | INT32 | INT64};
constexpr Legal ATOMIC = {USUAL | I8 | BF16, USUAL | I8 | BF16};
constexpr Legal FILL = {OF_16_OR_32_BITS, OF_16_OR_32_BITS};
constexpr Legal LOAD_2D = {I4 | INT8 | OF_16_OR_32_BITS, INT8 | OF_16_OR_32_BITS};
constexpr Legal BIAS = {FLOATS | I32, FLOATS | I32 | BF16};

// Here `modes` holds rounding modes.
struct Conversion {
    Set from, to;
    Legal modes;
};
constexpr Conversion CONVERSIONS[] = {
    {I4 | INT8, F16, {NONE, NONE, NONE}},
    {I16 | F16 | BF16, F32, {NONE, NONE, NONE}},
    {I32, I16 | I64, {NONE, NONE, NONE}},
    {I64, I32, {NONE, NONE, NONE}},
    {I16, F16, {ROUNDINGS | NONE, ROUNDINGS | NONE, ROUNDINGS | NONE}},
    {F16, I4 | INT8, {ROUNDINGS | NONE, ROUNDINGS | NONE, ROUNDINGS | NONE}},
    {I32, F32, {ROUNDINGS | NONE, ROUNDINGS | NONE, ROUNDINGS | NONE}},
    {F32, F16, {ROUNDINGS | NONE | ODD, ROUNDINGS | NONE | ODD, ROUNDINGS | NONE | ODD}},
    {F16, I16 | I32, {ROUNDINGS, ROUNDINGS, ROUNDINGS}},
    {BF16, I32, {ROUNDINGS, ROUNDINGS, ROUNDINGS}},
    {F32, BF16 | F32 | I16 | I32 | I64, {ROUNDINGS, ROUNDINGS, ROUNDINGS}},
    {I64, F32, {ROUNDINGS, ROUNDINGS, ROUNDINGS}},
    {I32, F16, {~Set(0), ~Set(0)}}, // it scales, and ignores the mode
    {I4, I16 | BF16, {0, NONE, NONE}},
    {I8, I16 | I32, {0, NONE, NONE}},
    {U8, U16 | U32, {0, NONE, NONE}},
    {I16, I4 | U8 | INT32, {0, NONE, NONE}},
    {U16, U8 | U32, {0, NONE, NONE}},
    {INT32, U8 | INT16, {0, NONE, NONE}},
    {FP4, BF16, {0, NONE, NONE}},
    {FP8 | HIF8, F32, {0, NONE, NONE}},
    {HIF8, F16, {0, NONE, NONE}},
    {F16, BF16, {0, ROUNDINGS, ROUNDINGS}},
    {BF16, F16 | FP4, {0, ROUNDINGS, ROUNDINGS}},
    {F32, FP8, {0, RINT, RINT}},
    {FLOATS, HIF8, {0, ROUND | HYBRID, ROUND | HYBRID}},
    {I64, F64, {0, ROUNDINGS}},
    {F64, BF16 | F32, {0, ROUNDINGS}},
    {F64, I32 | I64, {0, TRUNC}},
    {E8M0, BF16, {0, 0, NONE}},
    {BF16, E8M0, {0, 0, NONE}},
};

// Each operand may have any type of the set only where `mixes` says so.
struct Product {
    Set operands;
    DType result;
    bool scaled, mixes;
    int only_on = 0;
};
constexpr Product PRODUCTS[] = {
    {FLOATS | BF16, DType::F32, false, false}, {I8, DType::I32, false, false},
    {I4, DType::I32, false, false, 2201},      {HIF8, DType::F32, false, false, 3510},
    {FP8, DType::F32, false, true, 3510},      {FP8, DType::F32, true, true, 3510},
    {FP4, DType::F32, true, true, 3510},
};

} // namespace cpu_model::chips

namespace cpu_model {

enum class Operands { InUb, InRegisters };

// Each of these is a fault unless the table has the entry for the running chip.
void require_type(const chips::Legal& legal, DType type, Operands operands = Operands::InUb);
void require_type(Op op, DType type, bool with_a_scalar, Operands operands = Operands::InUb);
void require_conversion(DType from, DType to, AscendC::RoundMode mode, Operands operands = Operands::InUb);
void require_product(DType result, DType a, DType b, bool scaled);
void require_route(Space from, Space to);

} // namespace cpu_model
