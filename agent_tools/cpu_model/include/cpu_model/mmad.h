// Matrix multiplication on the cube.
#pragma once

#include "system.h"

namespace AscendC {

struct MmadParams {
    uint16_t m = 0, n = 0, k = 0;
    bool isBias = false;
    uint8_t unitFlag = 0;
    bool kDirectionAlign = false, cmatrixSource = false, cmatrixInitVal = true;
#if __NPU_ARCH__ == 3510
    bool disableGemv = false;
#else
    bool reserved = false;
#endif

    MmadParams() {}
    MmadParams(uint16_t m, uint16_t n, uint16_t k, uint8_t unitFlag, bool fromBiasTable, bool fromZero)
        : m(m), n(n), k(k), unitFlag(unitFlag), cmatrixSource(fromBiasTable), cmatrixInitVal(fromZero)
    {}
};

} // namespace AscendC

namespace cpu_model::mmad {
enum class Form { Dense, Scaled, Sparse };
CPU_MODEL_API void multiply(const Call& call, Form form, Ref c, Ref a, Ref b, const Ref* bias,
                            const AscendC::MmadParams& params);

template <class T>
constexpr Form form_of = element_bits<T> == 4 && is_float(dtype_of<T>) ? Form::Scaled : Form::Dense;
template <>
inline constexpr Form form_of<AscendC::mx_fp8_e4m3_t> = Form::Scaled;
template <>
inline constexpr Form form_of<AscendC::mx_fp8_e5m2_t> = Form::Scaled;
} // namespace cpu_model::mmad

namespace AscendC {

#define CPU_MODEL_MMAD(Name, form) \
    template <class C, class A, class B> \
    void Name(const LocalTensor<C>& c, const LocalTensor<A>& a, const LocalTensor<B>& b, const MmadParams& params, \
              CPU_MODEL_SITE) \
    { \
        cpu_model::mmad::multiply({#Name, site}, form, c.Ref(), a.Ref(), b.Ref(), nullptr, params); \
    } \
    template <class C, class A, class B, class Bias> \
    void Name(const LocalTensor<C>& c, const LocalTensor<A>& a, const LocalTensor<B>& b, \
              const LocalTensor<Bias>& bias, const MmadParams& params, CPU_MODEL_SITE) \
    { \
        cpu_model::Ref row = bias.Ref(); \
        cpu_model::mmad::multiply({#Name, site}, form, c.Ref(), a.Ref(), b.Ref(), &row, params); \
    }
CPU_MODEL_MMAD(Mmad, cpu_model::mmad::form_of<A>)
CPU_MODEL_MMAD(MmadMx, cpu_model::mmad::Form::Scaled)
#undef CPU_MODEL_MMAD

template <class C, class A>
void MmadWithSparse(const LocalTensor<C>& c, const LocalTensor<A>& a, const LocalTensor<A>& b, const MmadParams& params,
                    CPU_MODEL_SITE)
{
    CPU_MODEL_ONLY_ON(2201, C, "MmadWithSparse");
    cpu_model::mmad::multiply({"MmadWithSparse", site}, cpu_model::mmad::Form::Sparse, c.Ref(), a.Ref(), b.Ref(),
                              nullptr, params);
}

enum class HF32Mode { DISABLE, ENABLE };
enum class HF32TransMode { NEAREST_EVEN, NEAREST_ZERO };
template <class Mode>
void SetHF32Mode(Mode mode)
{
    cpu_model::registers().hf32 = bool(mode);
}
template <class Mode>
void SetHF32TransMode(Mode mode)
{
    cpu_model::registers().hf32_ties_to_zero = bool(mode);
}

// These choose the order in which the cube visits fractals, which changes no value.
inline void SetMMLayoutTransform(bool) {}
inline void SetMMRowMajor() {}
inline void SetMMColumnMajor() {}

} // namespace AscendC
