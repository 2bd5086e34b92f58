#pragma once
#include "catlass/layout/layout.hpp"

namespace Catlass::layout {
struct ColumnMajor {};
} // namespace Catlass::layout

namespace Catlass::Gemm::Tile {
using AscendC::LocalTensor;

template <class ArchTag, class AType>
struct Product {
    using T = typename AType::Element;
    using Sum = std::conditional_t<std::is_same_v<T, int8_t>, int32_t, float>;
    void operator()(LocalTensor<Sum> c, LocalTensor<T> a, LocalTensor<T> b, uint32_t m, uint32_t n, uint32_t k,
                    bool initC = true, uint8_t unitFlag = 0)
    {
        AscendC::MmadParams params;
        params.m = m, params.n = n, params.k = k, params.cmatrixInitVal = initC, params.unitFlag = unitFlag;
#if CATLASS_ARCH == 2201
        params.kDirectionAlign = std::is_same_v<typename AType::Layout, layout::ColumnMajor>;
#else
        params.disableGemv = true;
#endif
        AscendC::Mmad(c, a, b, params);
        if ((m / 16) * (n / 16) < 10) AscendC::PipeBarrier<PIPE_M>();
    }
};

template <class T>
struct CopyUbToGmAdding {
    using LayoutDst = layout::RowMajor;
    using LayoutSrc = layout::RowMajor;
    void operator()(AscendC::GlobalTensor<T> dst, LocalTensor<T> src, LayoutDst layoutDst, LayoutSrc layoutSrc)
    {
        AscendC::SetAtomicAdd<T>();
        uint32_t length = layoutDst.columns * sizeof(T);
        for (uint32_t row = 0; row < layoutDst.rows; ++row)
            AscendC::DataCopyPad(dst[row * layoutDst.pitch], src[row * layoutSrc.pitch], AscendC::DataCopyExtParams(1, length, 0, 0, 0));
        AscendC::SetAtomicNone();
    }
};
} // namespace Catlass::Gemm::Tile
