// Conversions between the device's number formats and double.
#include "../runtime.h"

namespace cpu_model {
namespace {

struct Format {
    int mantissa_bits, lowest_exponent;
    uint32_t largest, infinity, nan; // as magnitudes; a format with no infinity has what overflow gives
};

Format format_of(DType type)
{
    switch (type) {
        case DType::F16: return {10, -14, 0x7bff, 0x7c00, 0x7fff};
        case DType::BF16: return {7, -126, 0x7f7f, 0x7f80, 0x7fff};
        case DType::F32: return {23, -126, 0x7f7fffff, 0x7f800000, 0x7fffffff};
        case DType::E4M3: return {3, -6, 0x7e, 0x7f, 0x7f};
        case DType::E5M2: return {2, -14, 0x7b, 0x7c, 0x7f};
        case DType::E2M1: return {1, 0, 7, 7, 0};
        default: return {2, 0, 7, 7, 0};
    }
}

} // namespace

bool is_signed(DType type)
{
    return type == DType::I4 || type == DType::I8 || type == DType::I16 || type == DType::I32 || type == DType::I64;
}

namespace {

double power_of_two(int exponent) { return __builtin_bit_cast(double, uint64_t(exponent + 1023) << 52); }

uint64_t float_bits(DType type, double value, Round round, bool saturate)
{
    Format format = format_of(type);
    uint32_t sign = uint32_t(signbit(value) != 0) << (bits_of(type) - 1);
    if (isnan(value)) return format.nan;
    if (isinf(value)) return sign | (saturate ? format.largest : format.infinity);
    int exponent = int(__builtin_bit_cast(uint64_t, value) >> 52 & 0x7ff) - 1023;
    if (exponent < format.lowest_exponent) exponent = format.lowest_exponent;
    // The leading one is among the steps, so a carry out of the mantissa moves into the exponent by itself.
    uint64_t steps = fabs(round_whole(value * power_of_two(format.mantissa_bits - exponent), round));
    uint64_t magnitude = (uint64_t(exponent - format.lowest_exponent) << format.mantissa_bits) + steps;
    if (magnitude <= format.largest) return sign | magnitude;
    bool inward = round == Round::Truncate || round == Round::Odd || round == (sign ? Round::Ceil : Round::Floor);
    return sign | (saturate || inward ? format.largest : format.infinity);
}

constexpr int HIF8_INFINITY = 0x6f, HIF8_NAN = 0x80;

// HiFloat8 begins with a prefix that says how many bits the exponent has. Those are a sign and a magnitude without its
// leading one. The code of infinity gives the value that it would otherwise have.
double hif8_magnitude(int bits)
{
    if (bits < 8) return bits ? power_of_two(bits - 23) : 0;
    int exponent_bits = bits >= 32 ? bits / 32 + 1 : bits / 16, mantissa_bits = lesser(3, 5 - exponent_bits),
        exponent = 0;
    if (exponent_bits) {
        int field = bits >> mantissa_bits, leading = 1 << (exponent_bits - 1);
        exponent = (field & leading ? -1 : 1) * (leading | (field & (leading - 1)));
    }
    return (1 << mantissa_bits | (bits & ((1 << mantissa_bits) - 1))) * power_of_two(exponent - mantissa_bits);
}

// Ties go away from zero.
uint64_t hif8_bits(double value, bool saturate)
{
    if (isnan(value)) return HIF8_NAN;
    double wanted = fmin(fabs(value), hif8_magnitude(HIF8_INFINITY)), nearest = 0;
    int best = 0;
    for (int bits = 1; bits < HIF8_NAN; ++bits) {
        double other = hif8_magnitude(bits), gain = fabs(nearest - wanted) - fabs(other - wanted);
        if (gain > 0 || (gain == 0 && other > nearest)) best = bits, nearest = other;
    }
    return (best - (saturate && best == HIF8_INFINITY)) | (best && value < 0 ? 0x80 : 0);
}

uint64_t integer_bits(DType type, double value, Round round, bool saturate)
{
    if (isnan(value)) return 0;
    value = round_whole(value, round);
    int digits = bits_of(type) - is_signed(type);
    double limit = power_of_two(digits), lowest = is_signed(type) ? -limit : 0;
    if (saturate || fabs(value) >= 0x1p64) {
        if (value >= limit) return ~uint64_t(0) >> (64 - digits);
        if (value < lowest) value = lowest;
    }
    return value < 0 ? -uint64_t(-value) : uint64_t(value);
}

} // namespace

double round_whole(double value, Round round)
{
    switch (round) {
        case Round::NearestEven: return rint(value);
        case Round::Floor: return floor(value);
        case Round::Ceil: return ceil(value);
        case Round::NearestAway: return ::round(value);
        case Round::Truncate: return trunc(value);
        default: return trunc(value) == value ? value : 2 * floor(value / 2) + 1;
    }
}

double decode(DType type, const void* elements, int64_t index)
{
    int width = bits_of(type);
    uint64_t bits = get_bits(elements, index, width);
    if (is_signed(type)) return int64_t(bits << (64 - width)) >> (64 - width);
    if (!is_float(type)) return bits;
    switch (type) {
        case DType::F16: return half_to_float(bits);
        case DType::BF16: return __builtin_bit_cast(float, uint32_t(bits << 16));
        case DType::F32: return __builtin_bit_cast(float, uint32_t(bits));
        case DType::F64: return __builtin_bit_cast(double, bits);
        case DType::E8M0: return bits == 0xff ? NAN : power_of_two(int(bits) - 127);
        case DType::HIF8:
            if (bits == HIF8_NAN) return NAN;
            return (bits >> 7 ? -1 : 1) * (bits % 128 == HIF8_INFINITY ? INFINITY : hif8_magnitude(bits % 128));
        default: break;
    }
    Format format = format_of(type);
    uint32_t magnitude = bits & ((1u << (width - 1)) - 1);
    double sign = magnitude == bits ? 1 : -1;
    if (magnitude > format.largest)
        return magnitude == format.infinity && magnitude != format.nan ? sign * INFINITY : NAN;
    int above_lowest = magnitude >> format.mantissa_bits ? (magnitude >> format.mantissa_bits) - 1 : 0;
    return sign * (magnitude - (above_lowest << format.mantissa_bits)) *
           power_of_two(above_lowest + format.lowest_exponent - format.mantissa_bits);
}

void encode(DType type, void* elements, int64_t index, double value, Round round, bool saturate)
{
    uint64_t bits;
    if (type == DType::F32 && round == Round::NearestEven) bits = __builtin_bit_cast(uint32_t, float(value));
    else if (type == DType::F64) bits = __builtin_bit_cast(uint64_t, value);
    else if (type == DType::E8M0) bits = __builtin_bit_cast(uint32_t, float(value)) >> 23;
    else if (type == DType::HIF8) bits = hif8_bits(value, saturate);
    else if (is_float(type)) bits = float_bits(type, value, round, saturate);
    else bits = integer_bits(type, value, round, saturate);
    set_bits(elements, index, bits_of(type), bits);
}

void decode_all(DType type, const void* elements, int64_t count, float* values)
{
    if (type == DType::F16) {
        for (int64_t i = 0; i < count; ++i) values[i] = half_to_float(static_cast<const uint16_t*>(elements)[i]);
    } else {
        for (int64_t i = 0; i < count; ++i) values[i] = decode(type, elements, i);
    }
}

void copy_element(void* dst, int64_t to, const void* src, int64_t from, int bits)
{
    set_bits(dst, to, bits, get_bits(src, from, bits));
}

void fill_elements(void* dst, int64_t bytes, uint64_t value, int bits)
{
    for (int64_t i = 0; i < bytes * 8 / bits; ++i) set_bits(dst, i, bits, value);
}

// Halves are left to overflow to infinity: that is the stricter reading, since no comparison accepts it.
bool saturates(DType type) { return !is_float(type) || (bits_of(type) <= 8 && !(issued().control >> 48 & 1)); }

const char* name_of(DType type)
{
    static const char* const names[] = {"half",       "bfloat16_t", "float",        "double",       "fp8_e4m3fn_t",
                                        "fp8_e5m2_t", "fp8_e8m0_t", "fp4x2_e2m1_t", "fp4x2_e1m2_t", "hifloat8_t",
                                        "int4b_t",    "int8_t",     "uint8_t",      "int16_t",      "uint16_t",
                                        "int32_t",    "uint32_t",   "int64_t",      "uint64_t"};
    return names[int(type)];
}

} // namespace cpu_model
