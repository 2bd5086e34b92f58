// Results on their way out of L0C: layout change, ReLU and quantization.
#pragma once

#include "system.h"

// Each mode that takes a scalar is followed by its form that takes one value a column.
enum QuantMode_t {
    NoQuant,
    F322F16,
    F322BF16,
    DEQF16 = 4,
    VDEQF16,
    QF322B8_PRE,
    VQF322B8_PRE,
    REQ8,
    VREQ8,
    QF322FP8_PRE,
    VQF322FP8_PRE,
    QF322HIF8_PRE,
    VQF322HIF8_PRE,
    QF322HIF8_PRE_HYBRID,
    VQF322HIF8_PRE_HYBRID,
    QS322BF16_PRE,
    VQS322BF16_PRE,
    QF322F16_PRE,
    VQF322F16_PRE,
    QF322BF16_PRE,
    VQF322BF16_PRE,
    QF322F32_PRE,
    VQF322F32_PRE
};

namespace AscendC {
enum class CO2Layout : uint8_t { NZ, ROW_MAJOR, COLUMN_MAJOR };
}

namespace cpu_model::fixpipe {
struct Job {
    AscendC::CO2Layout layout;
    int64_t m, n, src_stride, dst_stride; // rows of 16 in L0C; elements in the destination
    QuantMode_t quant;
    uint64_t scalar;
    bool relu, split_channels;
    int unit_flag;
    int64_t matrices = 1, src_matrix_stride = 0, dst_matrix_stride = 0, src_row_step = 1;
    int halves = 0; // 1 or 2: the two vector cores each get half of the rows, or of the columns
    int vector_core = 0;
    uint32_t slope = 0; // with `relu`, the float that negative values are multiplied by, in place of any scale
};
CPU_MODEL_API void move(const Call& call, Ref dst, Ref src, const Ref* table, const Job& job, bool to_ub = false);
} // namespace cpu_model::fixpipe

namespace AscendC {

using ::QuantMode_t;

struct FixpipeConfig {
    CO2Layout format;
    bool isToUB;
    constexpr FixpipeConfig(CO2Layout format, bool toUB = false) : format(format), isToUB(toUB) {}
};
inline constexpr FixpipeConfig CFG_NZ{CO2Layout::NZ}, CFG_ROW_MAJOR{CO2Layout::ROW_MAJOR},
    CFG_COLUMN_MAJOR{CO2Layout::COLUMN_MAJOR};

struct FixpipeParamsV220 {
    uint16_t nSize = 0, mSize = 0, srcStride = 0;
    uint32_t dstStride = 0;
    bool reluEn = false;
    QuantMode_t quantPre = NoQuant;
    uint64_t deqScalar = 0;
    uint16_t ndNum = 1, srcNdStride = 0, dstNdStride = 0;
    uint8_t unitFlag = 0;
    bool isChannelSplit = false;

    FixpipeParamsV220() {}
    FixpipeParamsV220(uint16_t n, uint16_t m, uint16_t srcStride, uint32_t dstStride, bool relu,
                      QuantMode_t quant = NoQuant, int64_t scalar = 0, uint16_t matrices = 1, uint16_t srcMatrix = 0,
                      uint16_t dstMatrix = 0, uint8_t unitFlag = 0, bool split = false)
        : nSize(n),
          mSize(m),
          srcStride(srcStride),
          dstStride(dstStride),
          reluEn(relu),
          quantPre(quant),
          deqScalar(scalar),
          ndNum(matrices),
          srcNdStride(srcMatrix),
          dstNdStride(dstMatrix),
          unitFlag(unitFlag),
          isChannelSplit(split)
    {}

    template <class T>
    cpu_model::fixpipe::Job Job(CO2Layout layout) const
    {
        if (layout == CO2Layout::NZ)
            return {layout,   mSize,     nSize,  srcStride,      int64_t(dstStride * (ONE_BLK_SIZE / sizeof(T))),
                    quantPre, deqScalar, reluEn, isChannelSplit, unitFlag};
        return {layout, mSize,          nSize,    srcStride, dstStride,        quantPre,   deqScalar,
                reluEn, isChannelSplit, unitFlag, ndNum,     srcNdStride * 16, dstNdStride};
    }
};

struct Nz2NdParams {
    uint16_t ndNum = 1, srcNdStride = 0;
    uint32_t dstNdStride = 0;
};

struct Nz2DnParams {
    uint16_t dnNum = 1, srcNzMatrixStride = 0;
    uint32_t dstDnMatrixStride = 0;
    uint16_t srcNzC0Stride = 0;
};

template <CO2Layout>
struct TransformParams {
    using PARAMS = uint8_t;
};
template <>
struct TransformParams<CO2Layout::ROW_MAJOR> {
    using PARAMS = Nz2NdParams;
};
template <>
struct TransformParams<CO2Layout::COLUMN_MAJOR> {
    using PARAMS = Nz2DnParams;
};

template <CO2Layout Layout = CO2Layout::ROW_MAJOR>
struct FixpipeParamsArch3510 {
    uint16_t nSize = 0, mSize = 0, srcStride = 0;
    uint32_t dstStride = 0;
    QuantMode_t quantPre = NoQuant;
    uint64_t deqScalar = 0;
    bool reluEn = false, subBlockId = false, isChannelSplit = false;
    uint8_t unitFlag = 0, dualDstCtl = 0;
    typename TransformParams<Layout>::PARAMS params{};

    FixpipeParamsArch3510() {}
    FixpipeParamsArch3510(uint16_t n, uint16_t m, uint16_t srcStride, uint32_t dstStride)
        : nSize(n), mSize(m), srcStride(srcStride), dstStride(dstStride)
    {}

    template <class T>
    cpu_model::fixpipe::Job Job(CO2Layout) const
    {
        CPU_MODEL_ONLY_ON(3510, T, "Fixpipe with FixpipeParamsC310");
        cpu_model::fixpipe::Job job{Layout,   mSize,     nSize,  srcStride,      dstStride,
                                    quantPre, deqScalar, reluEn, isChannelSplit, unitFlag};
        job.halves = dualDstCtl;
        job.vector_core = subBlockId;
        if constexpr (Layout == CO2Layout::ROW_MAJOR) {
            job.matrices = params.ndNum;
            job.src_matrix_stride = params.srcNdStride;
            job.dst_matrix_stride = params.dstNdStride;
        } else if constexpr (Layout == CO2Layout::COLUMN_MAJOR) {
            job.matrices = params.dnNum;
            job.src_matrix_stride = params.srcNzMatrixStride;
            job.dst_matrix_stride = params.dstDnMatrixStride;
            job.src_row_step = params.srcNzC0Stride;
        }
        return job;
    }
};

template <CO2Layout Layout = CO2Layout::ROW_MAJOR>
struct FixpipeParamsC310 : FixpipeParamsArch3510<Layout> {
    using FixpipeParamsArch3510<Layout>::FixpipeParamsArch3510;
    FixpipeParamsC310() {}
};

struct DataCopyCO12DstParams {
    uint16_t nSize = 0, mSize = 0;
    uint32_t dstStride = 0;
    uint16_t srcStride = 0;
    QuantMode_t quantPre = NoQuant;
    uint8_t reluPre = 0;
    bool channelSplit = false, nz2ndEn = false;
    uint8_t sid = 0, unitFlag = 0;

    DataCopyCO12DstParams() {}
    DataCopyCO12DstParams(uint16_t n, uint16_t m, uint32_t dstStride, uint16_t srcStride, QuantMode_t quant,
                          uint8_t relu, bool split, bool toRows)
        : nSize(n),
          mSize(m),
          dstStride(dstStride),
          srcStride(srcStride),
          quantPre(quant),
          reluPre(relu),
          channelSplit(split),
          nz2ndEn(toRows)
    {}

    // This form takes the rest of its parameters from registers.
    template <class T>
    cpu_model::fixpipe::Job Job() const
    {
        const cpu_model::Registers& registers = cpu_model::registers();
        if (nz2ndEn)
            return {CO2Layout::ROW_MAJOR,
                    mSize,
                    nSize,
                    srcStride,
                    dstStride,
                    quantPre,
                    registers.quant_scalar,
                    reluPre != 0,
                    channelSplit,
                    unitFlag,
                    registers.nd_count,
                    registers.nd_src_stride,
                    registers.nd_dst_stride};
        return {CO2Layout::NZ,
                mSize,
                nSize,
                srcStride,
                int64_t(dstStride * (ONE_BLK_SIZE / sizeof(T))),
                quantPre,
                registers.quant_scalar,
                reluPre != 0,
                channelSplit,
                unitFlag};
    }
};

#define CPU_MODEL_FIXPIPE(Dst, Params) \
    template <class T, class U, const FixpipeConfig& Config = CFG_ROW_MAJOR> \
    void Fixpipe(const Dst<T>& dst, const LocalTensor<U>& src, const Params& params, CPU_MODEL_SITE) \
    { \
        cpu_model::fixpipe::move({"Fixpipe", site}, dst.Ref(), src.Ref(), nullptr, \
                                 params.template Job<T>(Config.format), Config.isToUB); \
    } \
    template <class T, class U, const FixpipeConfig& Config = CFG_ROW_MAJOR> \
    void Fixpipe(const Dst<T>& dst, const LocalTensor<U>& src, const LocalTensor<uint64_t>& scales, \
                 const Params& params, CPU_MODEL_SITE) \
    { \
        cpu_model::Ref table = scales.Ref(); \
        cpu_model::fixpipe::move({"Fixpipe", site}, dst.Ref(), src.Ref(), &table, \
                                 params.template Job<T>(Config.format), Config.isToUB); \
    }
#define CPU_MODEL_FROM_L0C(Dst) \
    CPU_MODEL_FIXPIPE(Dst, FixpipeParamsV220) \
    CPU_MODEL_FIXPIPE(Dst, FixpipeParamsArch3510<Config.format>) \
    template <class T, class U> \
    void DataCopy(const Dst<T>& dst, const LocalTensor<U>& src, const DataCopyCO12DstParams& params, CPU_MODEL_SITE) \
    { \
        cpu_model::fixpipe::move({"DataCopy", site}, dst.Ref(), src.Ref(), nullptr, params.Job<T>()); \
    }
CPU_MODEL_FROM_L0C(GlobalTensor)
CPU_MODEL_FROM_L0C(LocalTensor)
#undef CPU_MODEL_FROM_L0C
#undef CPU_MODEL_FIXPIPE

inline void SetFixpipeNz2ndFlag(uint16_t matrices, uint16_t srcStride, uint32_t dstStride)
{
    cpu_model::Registers& registers = cpu_model::registers();
    registers.nd_count = matrices;
    registers.nd_src_stride = __NPU_ARCH__ == 3510 ? srcStride : srcStride * 16;
    registers.nd_dst_stride = __NPU_ARCH__ == 3510 ? dstStride : uint16_t(dstStride);
}

inline void SetFixpipePreQuantFlag(uint64_t scalar) { cpu_model::registers().quant_scalar = scalar; }

template <class T, bool Relu = false>
void SetFixPipeConfig(const LocalTensor<T>& scales, bool clearsUnitFlags = false, CPU_MODEL_SITE)
{
    if (clearsUnitFlags) cpu_model::sync::clear_unit_flags({"SetFixPipeConfig", site});
    if (Relu) cpu_model::not_modelled({"SetFixPipeConfig", site}, "a table of ReLU slopes");
    cpu_model::registers().quant_table = scales.address_.bufferAddr;
}

} // namespace AscendC
