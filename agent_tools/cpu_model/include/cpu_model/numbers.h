// The device's number types.
#pragma once

#include "small_float.h"

namespace cpu_model {

// Two elements share a byte; the first is in the low half.
template <DType Type>
struct Packed {
    uint8_t bits;
    Packed() = default;
    constexpr Packed(int value) : bits(uint8_t(value & 0xf)) {}
};

template <class T>
constexpr DType dtype_of = sizeof(T) == 8   ? DType::U64
                           : sizeof(T) == 4 ? DType::U32
                           : sizeof(T) == 2 ? DType::U16
                                            : DType::U8;
template <class T>
constexpr DType dtype_of<const T> = dtype_of<T>;
template <DType Type, class Bits, bool Saturates>
constexpr DType dtype_of<SmallFloat<Type, Bits, Saturates>> = Type;
template <DType Type>
constexpr DType dtype_of<Packed<Type>> = Type;
template <>
inline constexpr DType dtype_of<float> = DType::F32;
template <>
inline constexpr DType dtype_of<double> = DType::F64;
template <>
inline constexpr DType dtype_of<int8_t> = DType::I8;
template <>
inline constexpr DType dtype_of<int16_t> = DType::I16;
template <>
inline constexpr DType dtype_of<int32_t> = DType::I32;
template <>
inline constexpr DType dtype_of<int64_t> = DType::I64;

template <class T>
constexpr int64_t element_bits = bits_of(dtype_of<T>) == 4 ? 4 : 8 * sizeof(T);

template <class T>
uint64_t raw_bits(const T& value)
{
    uint64_t bits = 0;
    __builtin_memcpy(&bits, &value, sizeof(T) < 8 ? sizeof(T) : 8);
    return bits;
}

template <class T>
struct Identity {
    using type = T;
};

// A parameter that takes its type from the tensors instead of deciding it.
template <class T>
using Scalar = typename Identity<T>::type;

} // namespace cpu_model

using float32_t = float;
using half = cpu_model::SmallFloat<cpu_model::DType::F16, uint16_t>;
using float16_t = half;
using bfloat16_t = cpu_model::SmallFloat<cpu_model::DType::BF16, uint16_t>;
#define __bf16 bfloat16_t  // on the device they are one type
using float8_e4m3_t = cpu_model::SmallFloat<cpu_model::DType::E4M3, uint8_t>;
using float8_e5m2_t = cpu_model::SmallFloat<cpu_model::DType::E5M2, uint8_t>;
using float8_e8m0_t = cpu_model::SmallFloat<cpu_model::DType::E8M0, uint8_t>;
using hifloat8_t = cpu_model::SmallFloat<cpu_model::DType::HIF8, uint8_t>;
using float4_e2m1x2_t = cpu_model::Packed<cpu_model::DType::E2M1>;
using float4_e1m2x2_t = cpu_model::Packed<cpu_model::DType::E1M2>;
using int4x2_t = cpu_model::Packed<cpu_model::DType::I4>;
using fp8_e4m3fn_t = float8_e4m3_t;
using fp8_e5m2_t = float8_e5m2_t;
using fp8_e8m0_t = float8_e8m0_t;
using fp4x2_e2m1_t = float4_e2m1x2_t;
using fp4x2_e1m2_t = float4_e1m2x2_t;

namespace AscendC {
using int4b_t = ::int4x2_t;
using ::fp4x2_e1m2_t, ::fp4x2_e2m1_t, ::fp8_e4m3fn_t, ::fp8_e5m2_t, ::fp8_e8m0_t;

// The types of L0 tensors whose elements come with a scale.
struct mx_fp8_e4m3_t {
    uint8_t bits;
};
struct mx_fp8_e5m2_t {
    uint8_t bits;
};

template <class T>
struct SizeOfBits {
    static constexpr int value = cpu_model::element_bits<T>;
};
} // namespace AscendC

namespace cpu_model {
template <>
inline constexpr DType dtype_of<AscendC::mx_fp8_e4m3_t> = DType::E4M3;
template <>
inline constexpr DType dtype_of<AscendC::mx_fp8_e5m2_t> = DType::E5M2;
} // namespace cpu_model
