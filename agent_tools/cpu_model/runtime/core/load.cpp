// Loads of whole fractals.
#include "cpu_model/load.h"
#include "../chips.h"
#include "../runtime.h"

namespace cpu_model::load {
namespace {

constexpr int64_t MOST_STEPS = 255, SCALE_FRACTAL = 32, INDEX_FRACTAL = 128;

bool begin(const Call& call, const Ref& dst, const Ref& src, bool transpose)
{
    if (!issue(call, CUBE)) return false;
    bool to_l0 = dst.space == Space::L0A || dst.space == Space::L0B;
    bool from_gm = src.space == Space::GM && (to_l0 || dst.space == Space::L1);
    if (!from_gm && !(to_l0 && src.space == Space::L1)) no_route(src.space, dst.space);
    require_route(src.space, dst.space);
    if (from_gm && transpose) fault("a load from GM cannot transpose");
    require_aligned(dst, to_l0 ? FRACTAL : BLOCK);
    require_aligned(src, BLOCK);
    return true;
}

void move_fractal(const Ref& dst, int64_t to, const Ref& src, int64_t from)
{
    store(dst, to * FRACTAL, read(src, from * FRACTAL, FRACTAL), FRACTAL);
}

// A square is the smallest square matrix made of whole fractals: they lie side by side for 32-bit elements,
// and one above another for the narrower ones.
int fractals_in_square(DType type) { return bits_of(type) == 32 ? 2 : 16 / bits_of(type); }

// Places count in fractals; each step leads to the square's next fractal.
void transpose_square(const Ref& dst, int64_t to, int64_t to_step, const Ref& src, int64_t from, int64_t from_step)
{
    int bits = bits_of(src.type), count = fractals_in_square(src.type), side = bits == 32 ? ROWS : per_block(src.type);
    if (bits == 64) fault("cannot transpose 64-bit elements");
    uint8_t before[4 * FRACTAL], after[4 * FRACTAL];
    for (int i = 0; i < count; ++i)
        memcpy(before + i * FRACTAL, read(src, (from + i * from_step) * FRACTAL, FRACTAL), FRACTAL);
    auto place = [&](int row, int column) {
        return bits == 32 ? column / 8 * 128 + row * 8 + column % 8 : row * side + column;
    };
    for (int row = 0; row < side; ++row)
        for (int column = 0; column < side; ++column)
            copy_element(after, place(column, row), before, place(row, column), bits);
    for (int i = 0; i < count; ++i) store(dst, (to + i * to_step) * FRACTAL, after + i * FRACTAL, FRACTAL);
}

void move_squares(const Call& call, Ref dst, Ref src, const AscendC::LoadData2dTransposeParams& params, int64_t unit,
                  int64_t src_gap)
{
    if (!begin(call, dst, src, true)) return;
    if (dst.space == Space::L0A) require_arch(2201, "LoadDataWithTranspose to L0A");
    if (dst.space == Space::L0A && bits_of(src.type) == 4) fault("four-bit elements can be transposed only into L0B");
    require_range("addrMode", params.addrMode, 0, 1);
    submit(PIPE_MTE1, {dst, src, params.repeatTimes * fractals_in_square(src.type), FRACTAL}, [=] {
        for (int64_t i = 0; i < params.repeatTimes; ++i) {
            int64_t start = params.startIndex + (params.addrMode ? -i : i) * params.srcStride;
            transpose_square(dst, i * (params.dstGap + 1), params.dstFracGap + 1, src, start * unit, src_gap + 1);
        }
    });
}

} // namespace

void strip(const Call& call, Ref dst, Ref src, const AscendC::LoadData2DParams& params)
{
    if (!begin(call, dst, src, params.ifTranspose)) return;
    require_range("sid", params.sid, 0, 0);
    require_range("addrMode", params.addrMode, 0, src.space == Space::GM);
    if (params.ifTranspose && bits_of(src.type) != 16)
        fault("ifTranspose needs 16-bit elements, not %s", name_of(src.type));
    require_type(chips::LOAD_2D, src.type);
    // 3510 has only the newer instruction, whose start counts in strides. A transpose into L0B loses it.
    int64_t start = params.startIndex;
    if (chip.arch == 3510 && src.space == Space::L1)
        start *= params.ifTranspose && dst.space == Space::L0B ? 0 : params.srcStride;
    Work work = {dst, src, params.repeatTimes, FRACTAL, .stride = params.srcStride};
    if (src.space == Space::GM) work.src.address += params.startIndex * FRACTAL;
    submit(pipe_between(src.space, dst.space), work, [=] {
        for (int64_t i = 0; i < params.repeatTimes; ++i) {
            int64_t from = start + (params.addrMode ? -i : i) * params.srcStride, to = i * (params.dstGap + 1);
            if (params.ifTranspose) transpose_square(dst, to, 0, src, from, 0);
            else move_fractal(dst, to, src, from);
        }
    });
}

void grid(const Call& call, Ref dst, Ref src, const AscendC::LoadData2DParamsV2& params)
{
    if (!begin(call, dst, src, params.ifTranspose)) return;
    require_range("mStep", params.mStep, 0, MOST_STEPS);
    require_range("kStep", params.kStep, 0, MOST_STEPS);
    bool side_by_side = bits_of(src.type) == 32;
    int64_t square = params.ifTranspose && bits_of(src.type) < 64 ? fractals_in_square(src.type) : 1;
    int64_t m_unit = side_by_side ? 1 : square, k_unit = side_by_side ? square : 1;
    require_multiple("mStep", params.mStep, m_unit);
    require_multiple("kStep", params.kStep, k_unit);
    int64_t start = int64_t(params.kStartPosition) * abs(params.srcStride) + params.mStartPosition;
    Work work = {dst, src, params.mStep * params.kStep, FRACTAL, .stride = params.srcStride};
    if (src.space == Space::GM) work.src.address += start * FRACTAL;
    submit(pipe_between(src.space, dst.space), work, [=] {
        for (int64_t m = 0; m < params.mStep; m += m_unit) {
            for (int64_t k = 0; k < params.kStep; k += k_unit) {
                int64_t from = start + k * params.srcStride + m;
                if (!params.ifTranspose) move_fractal(dst, k * params.dstStride + m, src, from);
                else if (side_by_side)
                    transpose_square(dst, 2 * m * params.dstStride + k / 2, params.dstStride, src, from,
                                     params.srcStride);
                else transpose_square(dst, m / square * params.dstStride + k * square, 1, src, from, 1);
            }
        }
    });
}

void squares(const Call& call, Ref dst, Ref src, const AscendC::LoadData2dTransposeParams& params)
{
    move_squares(call, dst, src, params, fractals_in_square(src.type), 0);
}

void squares_by_fractal(const Call& call, Ref dst, Ref src, const AscendC::LoadData2dTransposeParams& params,
                        int64_t src_gap)
{
    move_squares(call, dst, src, params, 1, src_gap);
}

void scales(const Call& call, Ref data, Ref src, const AscendC::LoadData2DMxParams& params)
{
    if (!begin(call, data, src, false)) return;
    Ref dst = {data.space == Space::L0A ? Space::ScaleA : Space::ScaleB, DType::E8M0, data.address / 16};
    submit(PIPE_MTE1, {dst, src, params.xStep, params.yStep * SCALE_FRACTAL}, [=] {
        for (int64_t x = 0; x < params.xStep && params.yStep; ++x) {
            int64_t from = (params.xStartPosition + x) * params.srcStride + params.yStartPosition;
            int64_t bytes = params.yStep * SCALE_FRACTAL;
            store(dst, x * params.dstStride * SCALE_FRACTAL, read(src, from * SCALE_FRACTAL, bytes), bytes);
        }
    });
}

void sparse(const Call& call, Ref dst, Ref src, Ref index, const AscendC::LoadData2DParams& params)
{
    if (!begin(call, dst, src, false)) return;
    require_space(dst, Space::L0B, FRACTAL);
    require_space(index, Space::L1, BLOCK);
    Ref table = {Space::SparseIndex, DType::U8, dst.address / 4};
    submit(PIPE_MTE1, {dst, src, params.repeatTimes, FRACTAL + INDEX_FRACTAL}, [=] {
        for (int64_t i = 0; i < params.repeatTimes; ++i) {
            move_fractal(dst, i, src, params.startIndex + i);
            store(table, i * INDEX_FRACTAL, read(index, (params.startIndex + i) * INDEX_FRACTAL, INDEX_FRACTAL),
                  INDEX_FRACTAL);
        }
    });
}

void fill(const Call& call, Ref dst, int64_t repeats, int64_t blocks, int64_t gap, uint64_t value)
{
    if (!issue(call, CUBE)) return;
    bool in_l0 = dst.space == Space::L0A || dst.space == Space::L0B;
    if (in_l0) require_arch(2201, "filling L0A or L0B"), require_aligned(dst, FRACTAL);
    else require_space(dst, Space::L1, BLOCK);
    require_type(chips::FILL, dst.type);
    require_range("repeatTimes", repeats, 0, 32767);
    require_range("blockNum", blocks, 0, 32767);
    int64_t unit = in_l0 ? FRACTAL : BLOCK;
    submit(in_l0 ? PIPE_MTE1 : PIPE_MTE2, Work{dst, dst, repeats, blocks * unit}.filling(value), [=] {
        for (int64_t i = 0; i < repeats && blocks; ++i)
            fill_elements(write(dst, i * (blocks + gap) * unit, blocks * unit), blocks * unit, value,
                          bits_of(dst.type));
    });
}

} // namespace cpu_model::load
