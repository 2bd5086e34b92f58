// The image-to-column load, which also serves to transpose plain matrices.
#pragma once

#include "system.h"

namespace cpu_model::image {
struct Window {
    int channels, k_length, m_length, k_start, m_start;
    int stride_w, stride_h, filter_w, filter_h, dilation_w, dilation_h;
    bool transpose, right_map;
    bool strided; // the destination's stride comes from SetLoadDataRepeatWithStride
    // The repeats' parts are joined to one matrix. Their distance counts in 16 rows, or in blocks of columns.
    int repeats = 1, repeat_stride = 0;
    bool repeats_along_k = false;
    int64_t boundary = 0; // if not 0, an address in L1 from here on wraps round to the start
};
CPU_MODEL_API void to_columns(const Call& call, Ref dst, Ref src, const Window& window);
} // namespace cpu_model::image

namespace AscendC {

enum class FmatrixMode : uint8_t { FMATRIX_LEFT, FMATRIX_RIGHT };

struct IsResetLoad3dConfig {
    bool isSetFMatrix = true, isSetPadding = true;
    constexpr IsResetLoad3dConfig(bool setMap = true, bool setPadding = true)
        : isSetFMatrix(setMap), isSetPadding(setPadding)
    {}
};
inline constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG;

template <class T>
struct LoadData3DParamsV2 {
    uint8_t padList[4] = {};
    uint16_t l1H = 0, l1W = 0, channelSize = 0, kExtension = 0, mExtension = 0, kStartPt = 0, mStartPt = 0;
    uint8_t strideW = 1, strideH = 1, filterW = 1, filterH = 1, dilationFilterW = 1, dilationFilterH = 1;
    bool enTranspose = false, enSmallK = false;
    T padValue{};
    bool filterSizeW = false, filterSizeH = false, fMatrixCtrl = false;

    LoadData3DParamsV2() {}
    LoadData3DParamsV2(const uint8_t pad[4], uint16_t height, uint16_t width, uint16_t channels, uint16_t kLength,
                       uint16_t mLength, uint16_t kStart, uint16_t mStart, uint8_t strideW, uint8_t strideH,
                       uint8_t filterW, uint8_t filterH, uint8_t dilationW, uint8_t dilationH, bool transpose,
                       bool smallK, T padValue, bool wideFilter = false, bool tallFilter = false, bool rightMap = false)
        : padList{pad[0], pad[1], pad[2], pad[3]},
          l1H(height),
          l1W(width),
          channelSize(channels),
          kExtension(kLength),
          mExtension(mLength),
          kStartPt(kStart),
          mStartPt(mStart),
          strideW(strideW),
          strideH(strideH),
          filterW(filterW),
          filterH(filterH),
          dilationFilterW(dilationW),
          dilationFilterH(dilationH),
          enTranspose(transpose),
          enSmallK(smallK),
          padValue(padValue),
          filterSizeW(wideFilter),
          filterSizeH(tallFilter),
          fMatrixCtrl(rightMap)
    {}

    // The config comes as two constants: clang 16 crashes on a reference to one that is local to a template.
    template <bool SetsMap, bool SetsPadding>
    cpu_model::image::Window Prepare(bool strided) const
    {
        cpu_model::Registers& registers = cpu_model::registers();
        if (SetsMap) registers.feature_map[0] = {l1H, l1W, {padList[0], padList[1], padList[2], padList[3]}};
        if (SetsPadding) registers.load_padding = cpu_model::raw_bits(padValue);
        return {channelSize,
                kExtension,
                mExtension,
                kStartPt,
                mStartPt,
                strideW,
                strideH,
                filterW + 256 * filterSizeW,
                filterH + 256 * filterSizeH,
                dilationFilterW,
                dilationFilterH,
                enTranspose,
                fMatrixCtrl,
                strided};
    }
};

struct LoadData3DParamsV2Pro {
    uint16_t channelSize = 0;
    bool enTranspose = false, enSmallK = false, filterSizeW = false, filterSizeH = false, fMatrixCtrl = false;
    uint64_t extConfig = 0, filterConfig = 0x010101010101;
};

struct LoadDataRepeatParamWithStride {
    uint16_t repeatStride = 0;
    uint8_t repeatTime = 1, repeatMode = 0;
    uint16_t dstStride = 0;

    LoadDataRepeatParamWithStride() {}
    LoadDataRepeatParamWithStride(uint16_t stride, uint8_t repeats, uint8_t mode, uint16_t dstStride)
        : repeatStride(stride), repeatTime(repeats), repeatMode(mode), dstStride(dstStride)
    {}
};

inline void SetFmatrix(uint16_t height, uint16_t width, const uint8_t pad[4], FmatrixMode mode)
{
    cpu_model::registers().feature_map[int(mode)] = {height, width, {pad[0], pad[1], pad[2], pad[3]}};
}

inline void Load3DSetFMatrixCal(uint16_t height, uint16_t width, const uint8_t pad[4])
{
    SetFmatrix(height, width, pad, FmatrixMode::FMATRIX_LEFT);
}

template <class T>
void SetLoadDataPaddingValue(T value)
{
    cpu_model::registers().load_padding = cpu_model::raw_bits(value);
}

template <class T = void>
void SetLoadDataBoundary(uint32_t boundary, CPU_MODEL_SITE)
{
    CPU_MODEL_ONLY_ON(2201, T, "SetLoadDataBoundary");
    if (boundary != 0) cpu_model::not_modelled({"SetLoadDataBoundary", site}, "a boundary other than 0");
}

template <class T = void>
void SetLoadDataRepeatWithStride(const LoadDataRepeatParamWithStride& params, CPU_MODEL_SITE)
{
    CPU_MODEL_ONLY_ON(3510, T, "SetLoadDataRepeatWithStride");
    if (params.repeatTime != 1)
        cpu_model::not_modelled({"SetLoadDataRepeatWithStride", site}, "repeatTime other than 1");
    cpu_model::registers().load_dst_stride = params.dstStride;
}

template <class T, const IsResetLoad3dConfig& Config = IS_RESER_LOAD3D_DEFAULT_CONFIG>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
              const LoadData3DParamsV2<cpu_model::Scalar<T>>& params, CPU_MODEL_SITE)
{
    cpu_model::image::to_columns({"LoadData", site}, dst.Ref(), src.Ref(),
                                 params.template Prepare<Config.isSetFMatrix, Config.isSetPadding>(false));
}

template <class T, const IsResetLoad3dConfig& Config = IS_RESER_LOAD3D_DEFAULT_CONFIG>
void LoadDataWithStride(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                        const LoadData3DParamsV2<cpu_model::Scalar<T>>& params, CPU_MODEL_SITE)
{
    CPU_MODEL_ONLY_ON(3510, T, "LoadDataWithStride");
    cpu_model::image::to_columns({"LoadDataWithStride", site}, dst.Ref(), src.Ref(),
                                 params.template Prepare<Config.isSetFMatrix, Config.isSetPadding>(true));
}

template <class T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2Pro& params, CPU_MODEL_SITE)
{
    auto extent = [&](int field) { return int(params.extConfig >> 16 * field & 0xffff); };
    auto filter = [&](int field) { return int(params.filterConfig >> 8 * field & 0xff); };
    cpu_model::image::to_columns({"LoadData", site}, dst.Ref(), src.Ref(),
                                 {params.channelSize, extent(0), extent(1), extent(2), extent(3), filter(0), filter(1),
                                  filter(2) + 256 * params.filterSizeW, filter(3) + 256 * params.filterSizeH, filter(4),
                                  filter(5), params.enTranspose, params.fMatrixCtrl, false});
}

} // namespace AscendC
