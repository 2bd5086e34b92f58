// Arithmetic on single elements, given and returned as their bits. Instructions on UB and on registers share it.
#pragma once

#include "cpu_model/vector.h"
#include "runtime.h"

namespace cpu_model {

// Both have a short way for the types that nearly all work is done in.
inline double value_of(DType type, uint64_t bits)
{
    if (type == DType::F32) return __builtin_bit_cast(float, uint32_t(bits));
    return type == DType::F16 ? half_to_float(bits) : decode(type, &bits, 0);
}

inline uint64_t bits_for(DType type, double value, Round round = Round::NearestEven, bool saturate = false)
{
    if (type == DType::F32 && round == Round::NearestEven) return __builtin_bit_cast(uint32_t, float(value));
    uint64_t bits = 0;
    encode(type, &bits, 0, value, round, saturate);
    return bits;
}

// What a reduction gives for no elements.
inline uint64_t neutral(Op op, DType type)
{
    return op == Op::Add ? 0
                         : bits_for(type, op == Op::Max ? -INFINITY : INFINITY, Round::NearestEven, !is_float(type));
}

// 2201 looks a reciprocal or its root up by the first eight or nine bits of the operand, and keeps nine bits of it.
// This gives every worked output on the pages of Reciprocal and Rsqrt.
inline double estimate(double x, bool of_root)
{
    if (!isfinite(x) || x == 0 || (of_root && x < 0)) return of_root ? 1 / sqrt(x) : 1 / x;
    int exponent;
    double fraction = frexp(fabs(x), &exponent);
    if (of_root && exponent % 2) fraction /= 2, ++exponent;
    double steps = of_root && fraction >= 0.5 ? 256 : 512, middle = (floor(fraction * steps) + 0.5) / steps;
    return copysign(ldexp(rint(256 / (of_root ? sqrt(middle) : middle)), -8 - (of_root ? exponent / 2 : exponent)), x);
}

inline int64_t whole_of(DType type, uint64_t bits)
{
    int unused = 64 - bits_of(type);
    return is_signed(type) ? int64_t(bits << unused) >> unused : bits;
}

inline double on_floats(Op op, double a, double b, double old)
{
    switch (op) {
        case Op::Add: return a + b;
        case Op::Sub: return a - b;
        case Op::Mul: return a * b;
        case Op::Div: return a / b;
        case Op::Max: return isnan(b) || b > a ? b : a;
        case Op::Min: return isnan(b) || b < a ? b : a;
        case Op::Abs: return fabs(a);
        case Op::Neg: return -a;
        case Op::Relu: return a < 0 ? 0 : a;
        case Op::LeakyRelu: return a < 0 ? a * b : a;
        case Op::MulAddDst: return a * b + old;
        case Op::MulDstAdd: return a * old + b;
        case Op::Exp: return exp(a);
        case Op::ExpSub: return exp(a - b);
        case Op::Ln: return log(a);
        case Op::Sqrt: return sqrt(a);
        case Op::Rsqrt: return chip.arch == 2201 ? estimate(a, true) : 1 / sqrt(a);
        case Op::Reciprocal: return chip.arch == 2201 ? estimate(a, false) : 1 / a;
        case Op::Silu: return a / (1 + exp(-a));
        case Op::Sigmoid: return 1 / (1 + exp(-a));
        case Op::Tanh: return tanh(a);
        default: fault("takes no floating-point elements");
    }
}

// Overflow wraps.
inline uint64_t on_integers(Op op, int64_t a, int64_t b, int64_t old)
{
    switch (op) {
        case Op::ShiftLeft: return uint64_t(b) > 63 ? 0 : uint64_t(a) << b;
        case Op::ShiftRight: return a >> (uint64_t(b) > 63 ? 63 : b);
        case Op::Add: return uint64_t(a) + b;
        case Op::Sub: return uint64_t(a) - b;
        case Op::Mul: return uint64_t(a) * b;
        case Op::Div: return b ? a / b : -1;
        case Op::Reciprocal: return a ? 1 / a : -1;
        case Op::Max: return b > a ? b : a;
        case Op::Min: return b < a ? b : a;
        case Op::Abs: return a < 0 ? -uint64_t(a) : a;
        case Op::Neg: return -uint64_t(a);
        case Op::Relu: return a < 0 ? 0 : a;
        case Op::MulAddDst: return uint64_t(a) * b + old;
        case Op::MulDstAdd: return uint64_t(a) * old + b;
        default: fault("takes no integer elements");
    }
}

// On 3510 these take and give 0 for a subnormal number. The headers' precise modes work around that.
inline bool drops_subnormals(Op op)
{
    return op == Op::Div || op == Op::Exp || op == Op::Ln || op == Op::Sqrt || op == Op::Rsqrt || op == Op::Reciprocal;
}

inline uint64_t flushed(DType type, uint64_t bits)
{
    return bits & (type == DType::F16 ? 0x7c00 : 0x7f800000) ? bits : bits & uint64_t(1) << (bits_of(type) - 1);
}

// `old` is what the destination holds.
inline uint64_t apply(Op op, DType to, DType from, uint64_t a, uint64_t b, uint64_t old = 0)
{
    switch (op) {
        case Op::Move: return a;
        case Op::Not: return ~a;
        case Op::And: return a & b;
        case Op::Or: return a | b;
        case Op::Xor: return a ^ b;
        default: break;
    }
    // A signed number keeps its sign bit, unless the shift is longer than the number. The pages say so of int8_t too,
    // but CATLASS unpacks FP4 by shifting a bit into its sign.
    if (op == Op::ShiftLeft && is_signed(from) && from != DType::I8 && b <= uint64_t(bits_of(from))) {
        uint64_t sign = uint64_t(1) << (bits_of(from) - 1);
        return (a & sign) | (on_integers(op, a, b, 0) & (sign - 1));
    }
    if (!is_float(from))
        return on_integers(op, whole_of(from, a), whole_of(from, b), whole_of(to, old)) &
               ~uint64_t(0) >> (64 - bits_of(to));
    if (chip.arch == 3510 && drops_subnormals(op))
        return flushed(
            to, bits_for(to, on_floats(op, value_of(from, flushed(from, a)), value_of(from, flushed(from, b)), 0)));
    return bits_for(to, on_floats(op, value_of(from, a), value_of(from, b), value_of(to, old)));
}

inline bool holds(AscendC::CMPMODE mode, DType type, uint64_t a_bits, uint64_t b_bits)
{
    double a = value_of(type, a_bits), b = value_of(type, b_bits);
    const bool results[] = {a<b, a> b, a == b, a <= b, a >= b, a != b};
    return results[int(mode)];
}

// Combines neighbours, then their results, as the hardware does; each step rounds. Skips the lanes that are off.
inline uint64_t reduce_tree(Op op, DType type, const uint64_t* lanes, const bool* on, int count, bool* any)
{
    if (count == 1) return *any = on[0], lanes[0];
    bool left_any, right_any;
    uint64_t left = reduce_tree(op, type, lanes, on, count / 2, &left_any);
    uint64_t right = reduce_tree(op, type, lanes + count / 2, on + count / 2, count / 2, &right_any);
    *any = left_any || right_any;
    return left_any && right_any ? apply(op, type, type, left, right) : left_any ? left : right;
}

} // namespace cpu_model
