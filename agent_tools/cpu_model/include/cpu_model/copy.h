// DataCopy and DataCopyPad.
#pragma once

#include "system.h"

namespace cpu_model::copy {

struct Blocks {
    int64_t count, length, src_gap, dst_gap;
};
struct Padding {
    bool fill;
    int64_t left, right;
    uint64_t value;
};
struct Fractals {
    int64_t matrices, rows, columns, src_matrix_stride, src_stride, dst_c0_stride, dst_row_stride, dst_matrix_stride;
    bool small_c0 = false; // rows of up to four elements are packed, four elements each
};

// A copy into UB in five dimensions, the innermost first. All numbers count elements.
struct Dimensions {
    struct {
        int64_t size, src_stride, dst_stride, left, right;
    } of[5];
    bool pads_with_nearest;
    uint64_t padding;
};

CPU_MODEL_API void blocks(const Call& call, Ref dst, Ref src, Blocks blocks);
CPU_MODEL_API void contiguous(const Call& call, Ref dst, Ref src, int64_t elements);
CPU_MODEL_API void padded(const Call& call, Ref dst, Ref src, Blocks blocks, Padding padding, bool compact);
CPU_MODEL_API void in_dimensions(const Call& call, Ref dst, Ref src, const Dimensions& shape);
CPU_MODEL_API void to_fractals(const Call& call, Ref dst, Ref src, Fractals shape, bool column_major);

// The parameter fields keep the device's widths, because a stride that does not fit wraps there too.
template <class On2201, class On3510, bool Wide = __NPU_ARCH__ == 3510>
struct Width {
    using type = On2201;
};
template <class On2201, class On3510>
struct Width<On2201, On3510, true> {
    using type = On3510;
};

} // namespace cpu_model::copy

namespace AscendC {

struct DataCopyParams {
    uint16_t blockCount = 1, blockLen = 0;
    union {
        uint16_t srcGap = 0;
        uint16_t srcStride;
    };
    union {
        uint16_t dstGap = 0;
        uint16_t dstStride;
    };

    DataCopyParams() {}
    DataCopyParams(uint16_t count, uint16_t length, uint16_t srcGap, uint16_t dstGap)
        : blockCount(count), blockLen(length), srcGap(srcGap), dstGap(dstGap)
    {}
    cpu_model::copy::Blocks Blocks() const { return {blockCount, blockLen, srcGap, dstGap}; }
};

struct DataCopyExtParams {
    using Stride = cpu_model::copy::Width<uint32_t, int64_t>::type;
    uint16_t blockCount = 1;
    uint32_t blockLen = 0;
    Stride srcStride = 0, dstStride = 0;
    uint32_t rsv = 0;

    DataCopyExtParams() {}
    DataCopyExtParams(uint16_t count, uint32_t length, Stride srcGap, Stride dstGap, uint32_t)
        : blockCount(count), blockLen(length), srcStride(srcGap), dstStride(dstGap)
    {}
    cpu_model::copy::Blocks Blocks() const { return {blockCount, blockLen, srcStride, dstStride}; }
};

template <class T>
struct DataCopyPadExtParams {
    bool isPad = false;
    uint8_t leftPadding = 0, rightPadding = 0;
    T paddingValue{};

    DataCopyPadExtParams() {}
    DataCopyPadExtParams(bool fill, uint8_t left, uint8_t right, T value)
        : isPad(fill), leftPadding(left), rightPadding(right), paddingValue(value)
    {}
    cpu_model::copy::Padding Padding() const
    {
        return {isPad, leftPadding, rightPadding, cpu_model::raw_bits(paddingValue)};
    }
};

struct DataCopyPadParams : DataCopyPadExtParams<uint64_t> {
    using DataCopyPadExtParams::DataCopyPadExtParams;
};

enum class PaddingMode : uint8_t { Normal, Compact };

struct Nd2NzParams {
    using Length = cpu_model::copy::Width<uint16_t, uint32_t>::type;
    using Stride = cpu_model::copy::Width<uint16_t, uint64_t>::type;
    uint16_t ndNum = 0, nValue = 0;
    Length dValue = 0;
    Stride srcNdMatrixStride = 0, srcDValue = 0;
    uint16_t dstNzC0Stride = 0, dstNzNStride = 0;
    Length dstNzMatrixStride = 0;

    Nd2NzParams() {}
    Nd2NzParams(uint16_t count, uint16_t n, Length d, Stride srcMatrix, Stride srcRow, uint16_t dstC0, uint16_t dstRow,
                Length dstMatrix)
        : ndNum(count),
          nValue(n),
          dValue(d),
          srcNdMatrixStride(srcMatrix),
          srcDValue(srcRow),
          dstNzC0Stride(dstC0),
          dstNzNStride(dstRow),
          dstNzMatrixStride(dstMatrix)
    {}
    cpu_model::copy::Fractals Shape() const
    {
        return {ndNum,         nValue,       dValue,           int64_t(srcNdMatrixStride), int64_t(srcDValue),
                dstNzC0Stride, dstNzNStride, dstNzMatrixStride};
    }
};

struct Dn2NzParams {
    uint16_t dnNum = 0, nValue = 0;
    uint32_t dValue = 0;
    uint64_t srcDnMatrixStride = 0, srcDValue = 0;
    uint16_t dstNzC0Stride = 0, dstNzNStride = 0;
    uint32_t dstNzMatrixStride = 0;

    Dn2NzParams() {}
    Dn2NzParams(uint16_t count, uint16_t n, uint32_t d, uint64_t srcMatrix, uint64_t srcColumn, uint16_t dstC0,
                uint16_t dstRow, uint32_t dstMatrix)
        : dnNum(count),
          nValue(n),
          dValue(d),
          srcDnMatrixStride(srcMatrix),
          srcDValue(srcColumn),
          dstNzC0Stride(dstC0),
          dstNzNStride(dstRow),
          dstNzMatrixStride(dstMatrix)
    {}
    cpu_model::copy::Fractals Shape() const
    {
        return {dnNum,         nValue,       dValue,           int64_t(srcDnMatrixStride), int64_t(srcDValue),
                dstNzC0Stride, dstNzNStride, dstNzMatrixStride};
    }
};

#define CPU_MODEL_DATA_COPY(Dst, Src) \
    template <class T> \
    void DataCopy(const Dst<T>& dst, const Src<T>& src, const DataCopyParams& params, CPU_MODEL_SITE) \
    { \
        cpu_model::copy::blocks({"DataCopy", site}, dst.Ref(), src.Ref(), params.Blocks()); \
    } \
    template <class T> \
    void DataCopy(const Dst<T>& dst, const Src<T>& src, uint32_t count, CPU_MODEL_SITE) \
    { \
        cpu_model::copy::contiguous({"DataCopy", site}, dst.Ref(), src.Ref(), count); \
    }
CPU_MODEL_DATA_COPY(LocalTensor, GlobalTensor)
CPU_MODEL_DATA_COPY(GlobalTensor, LocalTensor)
CPU_MODEL_DATA_COPY(LocalTensor, LocalTensor)
#undef CPU_MODEL_DATA_COPY

// A bias is widened on its way to the bias table.
template <class T, class U>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const DataCopyParams& params, CPU_MODEL_SITE)
{
    cpu_model::copy::blocks({"DataCopy", site}, dst.Ref(), src.Ref(), params.Blocks());
}

template <class T, bool SmallC0 = false>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Nd2NzParams& params, CPU_MODEL_SITE)
{
    if (SmallC0) cpu_model::not_modelled({"DataCopy", site}, "enableSmallC0");
    cpu_model::copy::to_fractals({"DataCopy", site}, dst.Ref(), src.Ref(), params.Shape(), false);
}

template <class T>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Nd2NzParams& params, CPU_MODEL_SITE)
{
    cpu_model::copy::to_fractals({"DataCopy", site}, dst.Ref(), src.Ref(), params.Shape(), false);
}

template <class T, bool SmallC0 = false>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Dn2NzParams& params, CPU_MODEL_SITE)
{
    CPU_MODEL_ONLY_ON(3510, T, "DataCopy with Dn2NzParams");
    if (SmallC0) cpu_model::not_modelled({"DataCopy", site}, "enableSmallC0");
    cpu_model::copy::to_fractals({"DataCopy", site}, dst.Ref(), src.Ref(), params.Shape(), true);
}

template <class T, PaddingMode Mode = PaddingMode::Normal>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyExtParams& params,
                 const DataCopyPadExtParams<T>& padding, CPU_MODEL_SITE)
{
    cpu_model::copy::padded({"DataCopyPad", site}, dst.Ref(), src.Ref(), params.Blocks(), padding.Padding(),
                            Mode == PaddingMode::Compact);
}

template <class T, PaddingMode Mode = PaddingMode::Normal>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& params,
                 const DataCopyPadParams& padding, CPU_MODEL_SITE)
{
    cpu_model::copy::padded({"DataCopyPad", site}, dst.Ref(), src.Ref(), params.Blocks(), padding.Padding(),
                            Mode == PaddingMode::Compact);
}

template <class T, PaddingMode Mode = PaddingMode::Normal>
void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyExtParams& params, CPU_MODEL_SITE)
{
    cpu_model::copy::padded({"DataCopyPad", site}, dst.Ref(), src.Ref(), params.Blocks(), {},
                            Mode == PaddingMode::Compact);
}

template <class T, PaddingMode Mode = PaddingMode::Normal>
void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params, CPU_MODEL_SITE)
{
    cpu_model::copy::padded({"DataCopyPad", site}, dst.Ref(), src.Ref(), params.Blocks(), {},
                            Mode == PaddingMode::Compact);
}

template <class T, TPosition = TPosition::MAX>
void SetPadValue(T value)
{
    cpu_model::registers().copy_padding = cpu_model::raw_bits(value);
    cpu_model::registers().copy_padding_set = true;
}

} // namespace AscendC
