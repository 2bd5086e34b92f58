// Moves out of L0C.
#include "cpu_model/fixpipe.h"
#include "../chips.h"
#include "core.h"

namespace cpu_model {

static double clamp(double value, double low, double high) { return value < low ? low : value > high ? high : value; }

// The parameter's bits: 13..31 the scale, 32..35 a shift less one, 36 whether to shift, 37..45 an offset,
// 46 whether an 8-bit result is signed.
double quantize(double value, uint64_t parameter, DType from, DType to)
{
    if (chip.arch == 2201 && from == DType::I32 && (parameter >> 36 & 1))
        value = clamp(int32_t(value) >> ((parameter >> 32 & 0xf) + 1), INT16_MIN, INT16_MAX);
    value = float(value) * __builtin_bit_cast(float, uint32_t(parameter & 0xffffe000));
    if (is_float(to)) return value;
    value = rint(clamp(value, -256, 255)) + (int64_t(parameter << 18) >> 55);
    return parameter >> 46 & 1 ? clamp(value, INT8_MIN, INT8_MAX) : clamp(value, 0, UINT8_MAX);
}

} // namespace cpu_model

namespace cpu_model::fixpipe {
namespace {

using AscendC::CO2Layout;

bool is_scaled(QuantMode_t mode) { return mode >= DEQF16; }
bool is_per_column(QuantMode_t mode) { return is_scaled(mode) && mode % 2; }

void check_mode(QuantMode_t mode, DType from, DType to)
{
    struct Conversion {
        DType from, to;
    };
    // One for each pair of modes from DEQF16 on; I8 stands for both 8-bit integers.
    static constexpr Conversion SCALED[] = {
        {DType::I32, DType::F16},  {DType::F32, DType::I8},   {DType::I32, DType::I8},   {DType::F32, DType::E4M3},
        {DType::F32, DType::HIF8}, {DType::F32, DType::HIF8}, {DType::I32, DType::BF16}, {DType::F32, DType::F16},
        {DType::F32, DType::BF16}, {DType::F32, DType::F32}};
    if (mode >= QF322FP8_PRE) require_arch(3510, "this quantPre mode");
    if (mode / 2 == QF322HIF8_PRE_HYBRID / 2) unmodelled("the hybrid rounding to hifloat8_t");
    Conversion wanted = is_scaled(mode)   ? SCALED[(mode - DEQF16) / 2]
                        : mode == NoQuant ? Conversion{from, from}
                                          : Conversion{DType::F32, mode == F322F16 ? DType::F16 : DType::BF16};
    if (from != wanted.from || (to == DType::U8 ? DType::I8 : to) != wanted.to)
        fault("quantPre turns %s into %s, but the tensors are %s and %s", name_of(wanted.from), name_of(wanted.to),
              name_of(from), name_of(to));
}

// The rows and columns that go to one destination.
struct Part {
    int64_t first_row, rows, first_column, columns;
    Core* owner;
};

void move_part(const Ref& dst, const Ref& src, const Ref& table, const Job& job, const Part& part, int64_t matrix)
{
    int64_t size = bits_of(dst.type) / 8, run = job.split_channels ? 8 : ROWS;
    for (int64_t column = 0; column < part.columns; column += run) {
        int64_t count = lesser(run, part.columns - column), source_column = part.first_column + column;
        const uint8_t* parameters = is_per_column(job.quant) ? read(table, source_column * 8, count * 8) : nullptr;
        // In NZ, two fractals of bytes merge into one that is 32 wide; an odd one at the end stays as it is.
        int64_t group = size == 1 ? 2 * ROWS : run;
        int64_t width = lesser(group, round_up(part.columns, run) - column / group * group);
        for (int64_t row = 0; row < part.rows; ++row) {
            int64_t line = matrix * job.src_matrix_stride + source_column / ROWS * job.src_stride +
                           (part.first_row + row) * job.src_row_step;
            const uint8_t* values = read(src, (line * ROWS + source_column % ROWS) * 4, count * 4);
            uint8_t results[ROWS * 4];
            for (int64_t i = 0; i < count; ++i) {
                double value = decode(src.type, values, i);
                uint64_t parameter = parameters ? reinterpret_cast<const uint64_t*>(parameters)[i] : job.scalar;
                if (job.relu && value < 0) {
                    if (!job.slope) value = 0;
                    else if (is_scaled(job.quant)) parameter = parameter >> 32 << 32 | job.slope;
                    else value = float(value) * __builtin_bit_cast(float, job.slope);
                }
                if (is_scaled(job.quant)) value = quantize(value, parameter, src.type, dst.type);
                encode(dst.type, results, i, value, Round::NearestEven, is_float(dst.type) && saturates(dst.type));
            }
            if (job.quant == NoQuant && !job.relu) memcpy(results, values, count * 4);
            int64_t start = matrix * job.dst_matrix_stride;
            if (job.layout == CO2Layout::COLUMN_MAJOR) {
                for (int64_t i = 0; i < count; ++i)
                    store(dst, (start + (column + i) * job.dst_stride + row) * size, results + i * size, size,
                          part.owner);
            } else {
                start += job.layout == CO2Layout::NZ ? column / group * job.dst_stride + row * width + column % group
                                                     : row * job.dst_stride + column;
                store(dst, start * size, results, count * size, part.owner);
            }
        }
    }
}

void check_job(const Ref& dst, const Ref& src, const Job& job)
{
    require_space(src, Space::L0C, 64);
    require_route(src.space, dst.space);
    require_aligned(dst, BLOCK);
    if (job.layout == CO2Layout::COLUMN_MAJOR) require_arch(3510, "NZ to DN");
    check_mode(job.quant, src.type, dst.type);
    require_range("nSize", job.n, 0, 4095);
    if (job.layout == CO2Layout::ROW_MAJOR && chip.arch == 2201) require_range("mSize", job.m, 0, 8192);
    if (job.unit_flag) require_range("unitFlag", job.unit_flag, 2, 3);
    if (job.unit_flag && job.layout == CO2Layout::COLUMN_MAJOR && job.src_row_step != 1)
        fault("NZ to DN takes a unitFlag only with an srcNzC0Stride of 1");
    if (job.split_channels && (dst.type != DType::F32 || job.layout != CO2Layout::NZ))
        fault("channel split needs a float result in NZ");
    require_range("dualDstCtl", job.halves, 0, dst.space == Space::UB ? 2 : 0);
    if (job.halves) require_multiple(job.halves == 1 ? "mSize" : "nSize", job.halves == 1 ? job.m : job.n, 2);
    if (dst.space == Space::UB && !core().vectors[1]) fault("a move to UB needs a kernel with vector cores");
}

} // namespace

void move(const Call& call, Ref dst, Ref src, const Ref* scales, const Job& job, bool to_ub)
{
    if (!issue(call, CUBE)) return;
    // The device takes the space from the config and only an address from the tensor.
    // On the vendor's headers that address is then the pattern that the build gives to uninitialised variables.
    constexpr int64_t UNINITIALISED = 0xaaaaaaaa;
    if (to_ub && uint64_t(dst.address - UNINITIALISED) < capacity(Space::UB))
        dst.address -= UNINITIALISED, dst.space = Space::Unset;
    if (to_ub && dst.space == Space::Unset) {
        warn(call, "the destination was never given memory on this core; the model takes it to be the start of UB");
        dst.space = Space::UB;
    }
    check_job(dst, src, job);
    core().registers.unit_flag = job.unit_flag;
    if (scales) require_space(*scales, Space::L1, BLOCK);
    Ref table = scales ? *scales : Ref{Space::FB, DType::U64, core().registers.quant_table};
    int64_t rows = job.halves == 1 ? job.m / 2 : job.m, columns = job.halves == 2 ? job.n / 2 : job.n;
    Work work = {dst, src, job.matrices * job.m, job.n * bits_of(dst.type) / 8, .stride = job.dst_stride};
    work.unit_flag = job.unit_flag;
    for (int64_t matrix = 0; matrix < job.matrices && job.unit_flag && job.m; ++matrix)
        for (int64_t strip = 0; strip < ceil_div(job.n, ROWS); ++strip)
            work.guard(src.address + (matrix * job.src_matrix_stride + strip * job.src_stride) * ROWS * 4,
                       ((job.m - 1) * job.src_row_step + 1) * ROWS * 4);
    submit(PIPE_FIX, work, [=] {
        for (int64_t matrix = 0; matrix < job.matrices; ++matrix) {
            for (int half = 0; half < (job.halves ? 2 : 1); ++half) {
                Core* owner = dst.space == Space::UB ? core().vectors[job.halves ? half : job.vector_core] : nullptr;
                move_part(dst, src, table, job, {half * (job.m - rows), rows, half * (job.n - columns), columns, owner},
                          matrix);
            }
        }
    });
}

} // namespace cpu_model::fixpipe
