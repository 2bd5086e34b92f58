#pragma once
#include "catlass/layout/layout.hpp"

namespace Catlass::layout {
struct NC1HWC0 {
    uint32_t n, c1, h, w, c0;
    int64_t nStride, c1Stride, hStride;
    NC1HWC0(uint32_t n, uint32_t c1, uint32_t h, uint32_t w, uint32_t c0, int64_t ns, int64_t cs, int64_t hs, int64_t, int64_t)
        : n(n), c1(c1), h(h), w(w), c0(c0), nStride(ns), c1Stride(cs), hStride(hs) {}
};
struct zZ : Fractals { using Fractals::Fractals; };
} // namespace Catlass::layout

namespace Catlass::Conv::Tile {
template <class T>
struct CopyGmToL1Map {
    using LayoutDst = layout::NC1HWC0;
    using LayoutSrc = layout::NC1HWC0;
    void operator()(AscendC::LocalTensor<T> dst, AscendC::GlobalTensor<T> src, LayoutDst layoutDst, LayoutSrc layoutSrc)
    {
        AscendC::DataCopyParams lines(layoutSrc.h, layoutSrc.w, layoutSrc.hStride / layoutSrc.c0 - layoutSrc.w, 0);
        for (uint32_t c = 0; c < layoutSrc.c1; ++c)
            AscendC::DataCopy(dst[c * layoutDst.c1Stride], src[c * layoutSrc.c1Stride], lines);
    }
};

#if CATLASS_ARCH == 2201
template <class T>
struct CopyL1ToL0AMap {
    using LayoutDst = layout::zZ;
    using LayoutSrc = layout::NC1HWC0;
    AscendC::LoadData3DParamsV2<T> params;
    CopyL1ToL0AMap(uint32_t strideH, uint32_t strideW, uint32_t filterH, uint32_t filterW, uint32_t dilationFilterH, uint32_t dilationFilterW)
    {
        params.strideH = strideH, params.strideW = strideW, params.filterH = filterH, params.filterW = filterW;
        params.dilationFilterH = dilationFilterH, params.dilationFilterW = dilationFilterW;
    }
    void operator()(AscendC::LocalTensor<T> dst, AscendC::LocalTensor<T> src, LayoutDst layoutDst, LayoutSrc layoutSrc, uint8_t* padList)
    {
        for (int side = 0; side < 4; ++side) params.padList[side] = padList[side];
        params.l1H = layoutSrc.h, params.l1W = layoutSrc.w, params.channelSize = layoutSrc.c1 * layoutSrc.c0;
        params.mExtension = layoutDst.rows, params.kExtension = layoutDst.columns;
        AscendC::LoadData(dst, src, params);
    }
};
#endif
} // namespace Catlass::Conv::Tile
