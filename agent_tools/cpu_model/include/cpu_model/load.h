// Loads of whole fractals into L0A and L0B, and fills.
#pragma once

#include "tensor.h"

namespace AscendC {

struct LoadData2DParams {
    uint16_t startIndex = 0, dstGap = 0, srcStride = 0;
    bool ifTranspose = false;
    uint8_t repeatTimes = 0, sid = 0, addrMode = 0;

    LoadData2DParams() {}
    LoadData2DParams(uint16_t start, uint8_t repeats, uint16_t srcStride, uint8_t sid, uint16_t dstGap, bool transpose,
                     uint8_t addrMode)
        : startIndex(start),
          dstGap(dstGap),
          srcStride(srcStride),
          ifTranspose(transpose),
          repeatTimes(repeats),
          sid(sid),
          addrMode(addrMode)
    {}
};
using LoadData2dParams = LoadData2DParams;

struct LoadData2DParamsV2 {
    uint32_t mStartPosition = 0, kStartPosition = 0;
    uint16_t mStep = 0, kStep = 0;
    int32_t srcStride = 0;
    uint16_t dstStride = 0;
    bool ifTranspose = false;
    uint8_t sid = 0;

    LoadData2DParamsV2() {}
    LoadData2DParamsV2(uint32_t mStart, uint32_t kStart, uint16_t mStep, uint16_t kStep, int32_t srcStride,
                       uint16_t dstStride, bool transpose, uint8_t sid)
        : mStartPosition(mStart),
          kStartPosition(kStart),
          mStep(mStep),
          kStep(kStep),
          srcStride(srcStride),
          dstStride(dstStride),
          ifTranspose(transpose),
          sid(sid)
    {}
};

struct LoadData2DMxParams {
    uint16_t xStartPosition = 0, yStartPosition = 0;
    uint8_t xStep = 0, yStep = 0;
    uint16_t srcStride = 0, dstStride = 0;

    LoadData2DMxParams() {}
    LoadData2DMxParams(uint16_t xStart, uint16_t yStart, uint8_t xStep, uint8_t yStep, uint16_t srcStride,
                       uint16_t dstStride)
        : xStartPosition(xStart),
          yStartPosition(yStart),
          xStep(xStep),
          yStep(yStep),
          srcStride(srcStride),
          dstStride(dstStride)
    {}
};

struct LoadData2dTransposeParams {
    uint16_t startIndex = 0;
    uint8_t repeatTimes = 0;
    uint16_t srcStride = 0, dstGap = 0, dstFracGap = 0;
    uint8_t addrMode = 0;

    LoadData2dTransposeParams() {}
    LoadData2dTransposeParams(uint16_t start, uint8_t repeats, uint16_t srcStride, uint16_t dstGap, uint16_t dstFracGap,
                              uint8_t addrMode = 0)
        : startIndex(start),
          repeatTimes(repeats),
          srcStride(srcStride),
          dstGap(dstGap),
          dstFracGap(dstFracGap),
          addrMode(addrMode)
    {}
};

template <class T>
struct InitConstValueParams {
    uint16_t repeatTimes = 0, blockNum = 0, dstGap = 0;
    T initValue{};

    InitConstValueParams() {}
    InitConstValueParams(uint16_t repeats, uint16_t blocks, uint16_t dstGap, T value)
        : repeatTimes(repeats), blockNum(blocks), dstGap(dstGap), initValue(value)
    {}
};

} // namespace AscendC

namespace cpu_model::load {
CPU_MODEL_API void strip(const Call& call, Ref dst, Ref src, const AscendC::LoadData2DParams& params);
CPU_MODEL_API void grid(const Call& call, Ref dst, Ref src, const AscendC::LoadData2DParamsV2& params);
CPU_MODEL_API void squares(const Call& call, Ref dst, Ref src, const AscendC::LoadData2dTransposeParams& params);
// Here the start and the stride count in fractals, and those of one square may lie apart.
CPU_MODEL_API void squares_by_fractal(const Call& call, Ref dst, Ref src,
                                      const AscendC::LoadData2dTransposeParams& params, int64_t src_gap);
CPU_MODEL_API void scales(const Call& call, Ref data, Ref src, const AscendC::LoadData2DMxParams& params);
CPU_MODEL_API void sparse(const Call& call, Ref dst, Ref src, Ref index, const AscendC::LoadData2DParams& params);
CPU_MODEL_API void fill(const Call& call, Ref dst, int64_t repeats, int64_t blocks, int64_t gap, uint64_t value);

template <class T>
Ref from_pointer(Space space, const T* pointer)
{
    return {space, dtype_of<T>, int64_t(pointer) - int64_t(host_address({space, DType::U8, 0}))};
}
} // namespace cpu_model::load

namespace AscendC {

#define CPU_MODEL_LOAD_DATA(Src) \
    template <class T> \
    void LoadData(const LocalTensor<T>& dst, const Src<T>& src, const LoadData2DParams& params, CPU_MODEL_SITE) \
    { \
        cpu_model::load::strip({"LoadData", site}, dst.Ref(), src.Ref(), params); \
    } \
    template <class T> \
    void LoadData(const LocalTensor<T>& dst, const Src<T>& src, const LoadData2DParamsV2& params, CPU_MODEL_SITE) \
    { \
        CPU_MODEL_ONLY_ON(3510, T, "LoadData with LoadData2DParamsV2"); \
        cpu_model::load::grid({"LoadData", site}, dst.Ref(), src.Ref(), params); \
    }
CPU_MODEL_LOAD_DATA(LocalTensor)
CPU_MODEL_LOAD_DATA(GlobalTensor)
#undef CPU_MODEL_LOAD_DATA

template <class T, class U>
void LoadData(const LocalTensor<U>& dst, const LocalTensor<T>& src, const LocalTensor<fp8_e8m0_t>& scales,
              const LoadData2DParamsV2& params, const LoadData2DMxParams& scaleParams, CPU_MODEL_SITE)
{
    CPU_MODEL_ONLY_ON(3510, T, "LoadData with MX scales");
    cpu_model::load::grid({"LoadData", site}, dst.Ref(), src.Ref(), params);
    cpu_model::load::scales({"LoadData", site}, dst.Ref(), scales.Ref(), scaleParams);
}

template <class T>
void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const LoadData2dTransposeParams& params, CPU_MODEL_SITE)
{
    cpu_model::load::squares({"LoadDataWithTranspose", site}, dst.Ref(), src.Ref(), params);
}

template <class T, class U>
void LoadDataWithSparse(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<U>& index,
                        const LoadData2DParams& params, CPU_MODEL_SITE)
{
    CPU_MODEL_ONLY_ON(2201, T, "LoadDataWithSparse");
    cpu_model::load::sparse({"LoadDataWithSparse", site}, dst.Ref(), src.Ref(), index.Ref(), params);
}

template <class T>
void Fill(const LocalTensor<T>& dst, const InitConstValueParams<cpu_model::Scalar<T>>& params, CPU_MODEL_SITE)
{
    cpu_model::load::fill({"Fill", site}, dst.Ref(), params.repeatTimes, params.blockNum, params.dstGap,
                          cpu_model::raw_bits(params.initValue));
}

template <class T>
void InitConstValue(const LocalTensor<T>& dst, const InitConstValueParams<cpu_model::Scalar<T>>& params, CPU_MODEL_SITE)
{
    Fill(dst, params, site);
}

} // namespace AscendC

// The compiler's built-in forms of the same loads, which take raw addresses.
#define CPU_MODEL_RAW_LOADS(name, space) \
    template <class T> \
    void name##_s4(T* dst, T* src, uint16_t mStart, uint16_t kStart, uint8_t mStep, uint8_t kStep, int16_t srcStride, \
                   uint16_t dstStride, bool transpose, CPU_MODEL_SITE) \
    { \
        using namespace cpu_model; \
        CPU_MODEL_ONLY_ON(3510, T, #name "_s4"); \
        load::grid({#name "_s4", site}, load::from_pointer(space, dst), load::from_pointer(Space::L1, src), \
                   {mStart, kStart, mStep, kStep, srcStride, dstStride, transpose, 0}); \
    } \
    template <class T> \
    void name##_mx(uint64_t sixteenthOfDst, T* src, uint16_t xStart, uint16_t yStart, uint8_t xStep, uint8_t yStep, \
                   uint16_t srcStride, uint16_t dstStride, CPU_MODEL_SITE) \
    { \
        using namespace cpu_model; \
        CPU_MODEL_ONLY_ON(3510, T, #name "_mx"); \
        load::scales({#name "_mx", site}, load::from_pointer(space, (uint8_t*)(sixteenthOfDst * 16)), \
                     load::from_pointer(Space::L1, (uint8_t*)src), \
                     {xStart, yStart, xStep, yStep, srcStride, dstStride}); \
    }
CPU_MODEL_RAW_LOADS(load_cbuf_to_ca, Space::L0A)
CPU_MODEL_RAW_LOADS(load_cbuf_to_cb, Space::L0B)
#undef CPU_MODEL_RAW_LOADS
