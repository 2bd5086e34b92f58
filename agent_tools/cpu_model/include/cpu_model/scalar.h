// Scalar helpers and the small standard library that kernels use.
#pragma once

#include <assert.h>

#include <type_traits>

#include "vector.h"

// Older kernels define a global of this type, for cache hints.
struct OpSystemRunCfg {
    uint64_t l2Cacheoffset;
};

// Not templates, as on the device: a template would clash with `std::min` and `tla::min`.
#define CPU_MODEL_MIN_MAX(T) \
    constexpr T min(T a, T b) { return b < a ? b : a; } \
    constexpr T max(T a, T b) { return a < b ? b : a; }
CPU_MODEL_MIN_MAX(int32_t)
CPU_MODEL_MIN_MAX(uint32_t)
CPU_MODEL_MIN_MAX(int64_t)
CPU_MODEL_MIN_MAX(uint64_t)
CPU_MODEL_MIN_MAX(float)
#undef CPU_MODEL_MIN_MAX

namespace AscendC {

enum DataTypeId { DT_FLOAT = 0, DT_FLOAT16 = 1, DT_INT8 = 2, DT_INT32 = 3, DT_UINT8 = 4, DT_BF16 = 27 };

template <class T, class U>
using IsSameType = std::is_same<T, U>;

constexpr int32_t CeilDivision(int32_t dividend, int32_t divisor)
{
    return divisor == 0 ? 0 : (dividend + divisor - 1) / divisor;
}

template <class T>
float ToFloat(const T& value)
{
    return value;
}
inline bfloat16_t ToBfloat16(float value) { return value; }

template <class From, class To, RoundMode Mode>
To Cast(From value)
{
    To result;
    cpu_model::encode(cpu_model::dtype_of<To>, &result, 0, value, cpu_model::round_for(Mode),
                      !is_float(cpu_model::dtype_of<To>));
    return result;
}
inline bfloat16_t Cast(float value) { return value; }

namespace Std {
using std::conditional, std::conditional_t, std::enable_if, std::enable_if_t, std::is_same, std::is_same_v;

template <class T, class U>
using IsSame = std::is_same<T, U>;

template <class T, class... Choices>
constexpr bool is_one_of_v = (std::is_same_v<T, Choices> || ...);

template <class T, class U>
constexpr T min(T a, U b)
{
    return b < a ? T(b) : a;
}
template <class T, class U>
constexpr T max(T a, U b)
{
    return a < b ? T(b) : a;
}
} // namespace Std

} // namespace AscendC
