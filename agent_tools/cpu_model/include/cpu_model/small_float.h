// A float of fewer than 32 bits. It stores its bits and does arithmetic in float.
#pragma once

#include "model.h"

namespace cpu_model {

__attribute__((always_inline)) inline float half_to_float(uint16_t bits)
{
    uint32_t magnitude = uint32_t(bits & 0x7fff) << 13, sign = uint32_t(bits & 0x8000) << 16;
    // Multiplying by 2^112 moves the exponent's bias, and normalises subnormals too.
    uint32_t finite = __builtin_bit_cast(uint32_t, __builtin_bit_cast(float, magnitude) * 0x1p112f);
    return __builtin_bit_cast(float, sign | (magnitude >= 0x0f800000 ? magnitude | 0x7f800000 : finite));
}

template <DType Type, class Bits, bool Saturates = false>
struct SmallFloat {
    Bits bits;

    SmallFloat() = default;
    template <class Number, class = decltype(double(*static_cast<Number*>(nullptr)))>
    constexpr SmallFloat(Number value) : bits(from(double(value)))
    {}

    __attribute__((always_inline)) operator float() const
    {
        if constexpr (Type == DType::F16) return half_to_float(bits);
        else if constexpr (Type == DType::BF16) return __builtin_bit_cast(float, uint32_t(bits) << 16);
        else return float(decode(Type, &bits, 0));
    }

    SmallFloat operator-() const { return -float(*this); }
    SmallFloat& operator+=(float other) { return *this = *this + other; }
    SmallFloat& operator-=(float other) { return *this = *this - other; }
    SmallFloat& operator*=(float other) { return *this = *this * other; }
    SmallFloat& operator/=(float other) { return *this = *this / other; }

private:
    static constexpr Bits from(double value)
    {
        if (__builtin_is_constant_evaluated() && sizeof(Bits) == 2) return constant(value);
        Bits result = 0;
        encode(Type, &result, 0, value, Round::NearestEven, Saturates);
        return result;
    }

    // For `constexpr half x = ...`, where the runtime cannot be called.
    static constexpr Bits constant(double value)
    {
        constexpr int mantissa = Type == DType::F16 ? 10 : 7, infinity = 0x7fff >> mantissa << mantissa;
        if (value != value) return Bits(0x7fff);
        double steps = (value < 0 ? -value : value) / (Type == DType::F16 ? 0x1p-24 : 0x1p-133);
        int exponent = 0;
        for (; steps >= (2 << mantissa) && exponent < infinity; exponent += 1 << mantissa) steps /= 2;
        int whole = exponent < infinity ? int(steps) : 0;
        whole += steps - whole > 0.5 || (steps - whole == 0.5 && whole % 2);
        return Bits((value < 0 ? 0x8000 : 0) | (exponent + whole < infinity ? exponent + whole : infinity));
    }
};

// Two numbers of one type give that type, rounded. Mixed operands give float.
#define CPU_MODEL_OPERATOR(sign) \
    template <DType Type, class Bits, bool Saturates> \
    SmallFloat<Type, Bits, Saturates> operator sign(SmallFloat<Type, Bits, Saturates> a, \
                                                    SmallFloat<Type, Bits, Saturates> b) \
    { \
        return float(a) sign float(b); \
    }
CPU_MODEL_OPERATOR(+)
CPU_MODEL_OPERATOR(-)
CPU_MODEL_OPERATOR(*)
CPU_MODEL_OPERATOR(/)
#undef CPU_MODEL_OPERATOR

} // namespace cpu_model
