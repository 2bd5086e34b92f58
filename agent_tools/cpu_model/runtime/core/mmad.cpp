// Mmad. Both operands are unpacked to plain floats, then multiplied a strip of sixteen columns at a time.
#include "cpu_model/mmad.h"
#include "../chips.h"
#include "../runtime.h"

namespace cpu_model::mmad {
namespace {

constexpr int64_t LARGEST_SIDE = 4095, SCALE_GROUP = 32;
// 1024 products of 8-bit integers add up to at most 2^24, which a float holds exactly.
constexpr int64_t EXACT_RUN = 1024;

using Strip = float __attribute__((vector_size(ROWS * sizeof(float))));

// A matrix of `lines` x `depth` values, where a line is a row of A or a column of B.
struct Operand {
    float* values;
    int64_t lines, depth;
    float* line(int64_t index) const { return values + index * depth; }
};

// The steps, in fractals, lead to the next sixteen lines and to the next block of depth.
Operand unpack(int slot, const Ref& tensor, int64_t lines, int64_t k, int64_t line_step, int64_t depth_step)
{
    int64_t c0 = per_block(tensor.type);
    Operand operand = {nullptr, round_up(lines, ROWS), round_up(k, c0)};
    operand.values = static_cast<float*>(scratch(slot, operand.lines * operand.depth * sizeof(float)));
    for (int64_t line = 0; line < lines; line += ROWS) {
        for (int64_t at = 0; at < k; at += c0) {
            const uint8_t* fractal = read(tensor, (line / ROWS * line_step + at / c0 * depth_step) * FRACTAL, FRACTAL);
            for (int row = 0; row < ROWS; ++row)
                decode_all(tensor.type, fractal + row * BLOCK, c0, operand.line(line + row) + at);
        }
    }
    return operand;
}

Operand unpack_left(const Ref& a, const AscendC::MmadParams& params, bool gemv)
{
    if (gemv) {
        Operand row = {static_cast<float*>(scratch(0, params.k * sizeof(float))), 1, params.k};
        decode_all(a.type, read(a, 0, ceil_div(params.k * bits_of(a.type), 8)), params.k, row.values);
        return row;
    }
    if (chip.arch == 3510) return unpack(0, a, params.m, params.k, 1, ceil_div(params.m, ROWS));
    int64_t k = params.kDirectionAlign && a.type == DType::F32 ? round_up(params.k, 16) : params.k;
    return unpack(0, a, params.m, params.k, ceil_div(k, per_block(a.type)), 1);
}

// A scale fractal holds two scales for each of sixteen lines.
void apply_scales(const Operand& operand, int64_t k, Space space, const Ref& data)
{
    Ref scales = {space, DType::E8M0, data.address / 16};
    for (int64_t line = 0; line < operand.lines; ++line) {
        for (int64_t group = 0; group * SCALE_GROUP < k; ++group) {
            int64_t fractal = line / ROWS * ceil_div(k, 2 * SCALE_GROUP) + group / 2;
            float scale = decode(DType::E8M0, read(scales, fractal * BLOCK + line % ROWS * 2 + group % 2, 1), 0);
            for (int64_t at = group * SCALE_GROUP; at < lesser(k, (group + 1) * SCALE_GROUP); ++at)
                operand.line(line)[at] *= scale;
        }
    }
}

void round_to_hf32(const Operand& operand)
{
    uint32_t unit = chip.arch == 3510 ? 1 << 13 : 1 << 12;
    for (float* value = operand.values; value < operand.line(operand.lines); ++value) {
        uint32_t bits = __builtin_bit_cast(uint32_t, *value);
        bool tie_goes_up = !issued().hf32_ties_to_zero && (bits & unit);
        if (!isnan(*value)) *value = __builtin_bit_cast(float, (bits + unit / 2 - 1 + tie_goes_up) & ~(unit - 1));
    }
}

// Lays sixteen columns of B out with one Strip for each step of k.
void gather_strip(Strip* strip, const Operand& right, int64_t first, int64_t k)
{
    for (int column = 0; column < ROWS; ++column)
        for (int64_t at = 0; at < k; ++at) strip[at][column] = right.line(first + column)[at];
}

// The same for a sparse B, which keeps two of every four values and an index that says where they were.
void scatter_strip(Strip* strip, const Operand& right, int64_t first, int64_t k, const Ref& b)
{
    Ref table = {Space::SparseIndex, DType::U8, b.address / 4};
    memset(strip, 0, round_up(k, 4) * sizeof(Strip));
    for (int column = 0; column < ROWS; ++column) {
        for (int64_t at = 0; at < round_up(k, 4) / 2; ++at) {
            int64_t fractal = at / BLOCK * (right.lines / ROWS) + first / ROWS;
            int index = *read(table, (fractal * FRACTAL + column * BLOCK + at % BLOCK) / 4, 1) >> at % 4 * 2 & 3;
            strip[at / 2 * 4 + at % 2 + lesser(index, 2)][column] += right.line(first + column)[at];
        }
    }
}

void accumulate(uint8_t* result, bool integers, const float* row, const Strip* strip, int64_t k)
{
    for (int64_t first = 0; first < k; first += EXACT_RUN) {
        Strip sum = {};
        for (int64_t at = first, last = lesser(k, first + EXACT_RUN); at < last; ++at) sum += row[at] * strip[at];
        if (!integers) *reinterpret_cast<Strip*>(result) += sum;
        else
            for (int column = 0; column < ROWS; ++column)
                reinterpret_cast<int32_t*>(result)[column] += int32_t(sum[column]);
    }
}

void compute(Form form, Ref c, Ref a, Ref b, Ref table, bool has_bias, const AscendC::MmadParams& params)
{
    int64_t k = params.k;
    Operand left = unpack_left(a, params, params.m == 1 && !params.disableGemv && form != Form::Sparse);
    Operand right = unpack(1, b, params.n, form == Form::Sparse ? round_up(k, 4) / 2 : k, 1, ceil_div(params.n, ROWS));
    if (form == Form::Scaled) apply_scales(left, k, Space::ScaleA, a), apply_scales(right, k, Space::ScaleB, b);
    if (a.type == DType::F32 && issued().hf32) round_to_hf32(left), round_to_hf32(right);

    bool from_zero = params.cmatrixInitVal && !params.isBias, from_bias = has_bias || params.cmatrixSource;
    Strip* strip = static_cast<Strip*>(scratch(2, round_up(k, 4) * sizeof(Strip)));
    for (int64_t first = 0; first < params.n; first += ROWS) {
        if (form == Form::Sparse) scatter_strip(strip, right, first, k, b);
        else gather_strip(strip, right, first, k);
        uint8_t* result = write(c, first * round_up(params.m, ROWS) * sizeof(float), left.lines * sizeof(Strip));
        for (int64_t row = 0; row < left.lines; ++row, result += sizeof(Strip)) {
            if (from_zero) memset(result, 0, sizeof(Strip));
            else if (from_bias) memcpy(result, read(table, first * sizeof(float), sizeof(Strip)), sizeof(Strip));
            accumulate(result, c.type == DType::I32, left.line(row), strip, k);
        }
    }
}

} // namespace

void multiply(const Call& call, Form form, Ref c, Ref a, Ref b, const Ref* bias, const AscendC::MmadParams& params)
{
    if (!issue(call, CUBE)) return;
    require_product(c.type, a.type, b.type, form == Form::Scaled);
    if (form == Form::Sparse && a.type != DType::I8) fault("takes only int8_t, not %s", name_of(a.type));
    if (form == Form::Scaled) require_multiple("k", params.k, 2 * SCALE_GROUP);
    require_space(a, Space::L0A, FRACTAL), require_space(b, Space::L0B, FRACTAL), require_space(c, Space::L0C, 1024);
    require_range("m", params.m, 0, LARGEST_SIDE);
    require_range("n", params.n, 0, LARGEST_SIDE);
    require_range("k", params.k, 0, LARGEST_SIDE);
    if (params.unitFlag) require_range("unitFlag", params.unitFlag, 2, 3);
    if (params.m == 0 || params.n == 0 || params.k == 0) return;

    Ref table = bias ? *bias : Ref{Space::BT, c.type, 0};
    if (bias && bias->space == Space::L0C) unmodelled("a bias in L0C");
    if (bias) require_space(table, Space::BT, 64);
    if (table.type != c.type)
        fault("needs a bias of the result's type %s, not %s", name_of(c.type), name_of(table.type));

    int64_t fractals = ceil_div(params.m, ROWS) * ceil_div(params.n, ROWS);
    Work work = {c, a, fractals, ROWS * sizeof(Strip), int64_t(params.m) * params.n * params.k, .depth = params.k};
    work.unit_flag = core().registers.unit_flag = params.unitFlag;
    if (params.unitFlag) work.guard(c.address, fractals * work.piece_bytes);
    submit(PIPE_M, work, [=, has_bias = bias != nullptr] { compute(form, c, a, b, table, has_bias, params); });
}

} // namespace cpu_model::mmad
