// The device compiler's keywords. The host has one address space, so the qualifiers mean nothing here.
#pragma once

// Device code spends its time in the runtime, so optimising it would only slow the build.
// The build also reads this mark back from the IR, to know whose loads and stores to watch.
#define __aicore__ __attribute__((optnone))
#define __global__ __aicore__
#define __host__
#define __forceinline__ inline
#define __cube__
#define __vector__
#define __mix__(cubes, vectors)
#define __schedmode__(mode)
#define __simd_vf__
#define __simd_callee__
#define __VEC_SCOPE__ if (::cpu_model::sync::VectorFunction vector_function; true)
#define __kfc_workspace__
#define __gm__
#define __ubuf__
#define __local_mem__
#define __cbuf__
#define __ca__
#define __cb__
#define __cc__
#define __fbuf__
#define GM_ADDR uint8_t*

#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif

namespace AscendC {
constexpr int MIX = 0, AIC = 1, AIV = 2;
}

#ifdef __DAV_VEC__
constexpr int g_coreType = AscendC::AIV;
#else
constexpr int g_coreType = AscendC::AIC;
#endif

#define ASCEND_IS_AIC constexpr(g_coreType == AscendC::AIC)
#define ASCEND_IS_AIV constexpr(g_coreType == AscendC::AIV)
