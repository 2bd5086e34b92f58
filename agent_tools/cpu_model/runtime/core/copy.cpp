// DataCopy and DataCopyPad.
#include "cpu_model/copy.h"
#include "../chips.h"
#include "../runtime.h"

namespace cpu_model::copy {
namespace {

constexpr int64_t MOST_BLOCKS = 4095, MOST_ROWS = 16384, SMALL_C0 = 4, LONGEST_PADDED_BLOCK = 2097151;
constexpr int64_t LONGEST_GM_GAP = (int64_t(1) << 40) - 1;

bool begin(const Call& call, const Ref& dst, const Ref& src)
{
    bool on_vector = src.space == Space::UB || (src.space == Space::GM && dst.space == Space::UB);
    if (!issue(call, on_vector ? VECTOR : CUBE)) return false;
    require_route(src.space, dst.space);
    require_aligned(dst, dst.space == Space::BT ? 64 : dst.space == Space::FB ? 128 : BLOCK);
    require_aligned(src, BLOCK);
    return true;
}

// The bytes in one unit of blockLen and of dstGap.
int64_t length_unit(const Ref& dst, const Ref& src)
{
    switch (route(src.space, dst.space)) {
        case route(Space::GM, Space::L1):
        case route(Space::GM, Space::UB):
        case route(Space::UB, Space::GM):
        case route(Space::L1, Space::GM):
        case route(Space::L1, Space::UB):
        case route(Space::UB, Space::UB): return BLOCK;
        case route(Space::UB, Space::L1):
            if (chip.arch == 2201) unmodelled("a copy from UB to L1, which 2201 emulates through GM");
            return BLOCK;
        case route(Space::L1, Space::BT): return chip.arch == 2201 ? 64 : 32;
        case route(Space::L1, Space::FB): return chip.arch == 2201 ? 128 : 64;
        default: no_route(src.space, dst.space);
    }
}

void widen_bias(const Ref& dst, int64_t to, const Ref& src, int64_t from, int64_t bytes)
{
    decode_all(src.type, read(src, from, bytes), bytes / 2, reinterpret_cast<float*>(write(dst, to, 2 * bytes)));
}

// With no value given, the value is arbitrary.
uint64_t padding_value(const Padding& padding)
{
    return padding.fill ? padding.value : issued().copy_padding_set ? issued().copy_padding : ~0ull;
}

void pad_in(const Ref& dst, const Ref& src, const Blocks& blocks, Padding padding)
{
    int bits = round_up(bits_of(src.type), 8);
    int64_t left = padding.left * bits / 8, right = padding.right * bits / 8;
    require_range("leftPadding in bytes", left, 0, BLOCK);
    require_range("rightPadding in bytes", right, 0, BLOCK);
    int64_t width = round_up(left + blocks.length + right, BLOCK);
    for (int64_t i = 0; i < blocks.count; ++i) {
        const uint8_t* data = read(src, i * (blocks.length + blocks.src_gap), blocks.length);
        if (width == blocks.length) {
            store(dst, i * (width + blocks.dst_gap * BLOCK), data, width);
            continue;
        }
        uint8_t* row = write(dst, i * (width + blocks.dst_gap * BLOCK), width);
        // With no padding asked for, the first element is repeated, unless 3510 is given a value.
        uint64_t value = padding_value(padding);
        if (left + right == 0 && !(chip.arch == 3510 && padding.fill)) copy_element(&value, 0, data, 0, bits);
        fill_elements(row, left, value, bits);
        fill_elements(row + left + blocks.length, width - left - blocks.length, value, bits);
        memcpy(row + left, data, blocks.length);
    }
}

// A negative `from` is outside the source, where the padding's value is taken.
void copy_dimension(const Ref& dst, int64_t to, const Ref& src, int64_t from, const Dimensions& shape, int dimension)
{
    int64_t size = bits_of(dst.type) / 8;
    if (dimension < 0)
        return store(dst, to * size, from < 0 ? (const void*)&shape.padding : read(src, from * size, size), size);
    const auto& one = shape.of[dimension];
    for (int64_t i = -one.left; i < one.size + one.right; ++i) {
        int64_t nearest = i < 0 ? 0 : lesser(i, one.size - 1);
        bool outside = from < 0 || (i != nearest && !shape.pads_with_nearest);
        copy_dimension(dst, to + (i + one.left) * one.dst_stride, src, outside ? -1 : from + nearest * one.src_stride,
                       shape, dimension - 1);
    }
}

void pack_small_rows(const Ref& dst, int64_t to, const Ref& src, int64_t from, const Fractals& shape, bool column_major)
{
    int64_t size = ceil_div(bits_of(src.type), 8), bytes = round_up(shape.rows * SMALL_C0 * size, BLOCK);
    uint8_t* packed = static_cast<uint8_t*>(memset(write(dst, to, bytes), 0, bytes));
    for (int64_t row = 0; row < shape.rows; ++row) {
        for (int64_t column = 0; column < shape.columns; ++column) {
            int64_t at = column_major ? column * shape.src_stride + row : row * shape.src_stride + column;
            memcpy(packed + (row * SMALL_C0 + column) * size, read(src, from + at * size, size), size);
        }
    }
}

} // namespace

void in_dimensions(const Call& call, Ref dst, Ref src, const Dimensions& shape)
{
    if (!issue(call, VECTOR)) return;
    require_space(dst, Space::UB, bits_of(dst.type) / 8);
    int64_t rows = 1;
    for (const auto& one : shape.of) {
        require_range("loopSize", one.size, 0, (1 << 20) - 1);
        if (!one.size) return;
        if (&one != shape.of) rows = lesser(rows * one.size, 1 << 30);
    }
    Work work = {dst, src, rows, shape.of[0].size * bits_of(dst.type) / 8, .stride = shape.of[1].src_stride};
    submit(PIPE_MTE2, work, [=] { copy_dimension(dst, 0, src, 0, shape, 4); });
}

void blocks(const Call& call, Ref dst, Ref src, Blocks blocks)
{
    if (!begin(call, dst, src)) return;
    int64_t unit = length_unit(dst, src), bytes = blocks.length * unit;
    require_range("blockCount", blocks.count, 0, MOST_BLOCKS);
    if (dst.type != src.type && (dst.space != Space::BT || dst.type != DType::F32 || bits_of(src.type) != 16))
        fault("cannot convert %s to %s on this path", name_of(src.type), name_of(dst.type));
    if (dst.space == Space::BT && dst.type != src.type) require_type(chips::BIAS, src.type);
    if (dst.space == Space::BT && chip.arch == 3510 && bits_of(src.type) == 32)
        require_multiple("blockLen", blocks.length, 2);
    Work work = {dst, src, blocks.count, bytes, .stride = src.space == Space::GM ? blocks.src_gap : blocks.dst_gap};
    submit(pipe_between(src.space, dst.space), work, [=] {
        for (int64_t i = 0; i < blocks.count && bytes; ++i) {
            int64_t from = i * (bytes + blocks.src_gap * BLOCK);
            if (dst.type == src.type) store(dst, i * (bytes + blocks.dst_gap * unit), read(src, from, bytes), bytes);
            else widen_bias(dst, i * (2 * bytes + blocks.dst_gap * unit), src, from, bytes);
        }
    });
}

void contiguous(const Call& call, Ref dst, Ref src, int64_t elements)
{
    if (!begin(call, dst, src)) return;
    int64_t bytes = elements * bits_of(src.type) / 8, unit = length_unit(dst, src);
    if (bytes % unit) warn(call, "the count is no whole number of blocks, so its tail is not copied; use DataCopyPad");
    blocks(call, dst, src, {1, uint16_t(bytes / unit), 0, 0});
}

void padded(const Call& call, Ref dst, Ref src, Blocks blocks, Padding padding, bool compact)
{
    if (!begin(call, dst, src)) return;
    bool inward = src.space == Space::GM;
    if (inward && dst.space == Space::L1) require_arch(3510, "DataCopyPad from GM to L1");
    else if ((inward ? dst : src).space != Space::UB) no_route(src.space, dst.space);
    if (compact) require_arch(3510, "PaddingMode::Compact");
    require_range("blockCount", blocks.count, 0, MOST_BLOCKS);
    require_range("blockLen", blocks.length, 0, LONGEST_PADDED_BLOCK);
    require_multiple("blockLen", blocks.length, ceil_div(bits_of(src.type), 8));
    if (chip.arch == 3510) {
        require_range("srcStride", blocks.src_gap, inward ? -blocks.length : 0, inward ? LONGEST_GM_GAP : UINT16_MAX);
        require_range("dstStride", blocks.dst_gap, 0, inward ? UINT16_MAX : LONGEST_GM_GAP);
    }
    if (padding.fill && padding.value && bits_of(src.type) == 64) fault("pads 64-bit elements only with 0");
    if (blocks.length == 0) return;
    Work work = {dst, src, blocks.count, blocks.length, .stride = inward ? blocks.src_gap : blocks.dst_gap};
    if (inward && !compact) return submit(PIPE_MTE2, work, [=] { pad_in(dst, src, blocks, padding); });
    int64_t local_step = compact ? blocks.length : round_up(blocks.length, BLOCK) + blocks.src_gap * BLOCK;
    int64_t src_step = inward ? blocks.length + blocks.src_gap : local_step;
    int64_t dst_step = inward ? local_step : blocks.length + blocks.dst_gap;
    submit(pipe_between(src.space, dst.space), work, [=] {
        for (int64_t i = 0; i < blocks.count; ++i)
            store(dst, i * dst_step, read(src, i * src_step, blocks.length), blocks.length);
        int64_t end = blocks.count * blocks.length, rest = round_up(end, BLOCK) - end;
        if (inward && rest)
            fill_elements(write(dst, end, rest), rest, padding_value(padding), round_up(bits_of(src.type), 8));
    });
}

void to_fractals(const Call& call, Ref dst, Ref src, Fractals shape, bool column_major)
{
    if (!begin(call, dst, src)) return;
    if (src.space == Space::UB) unmodelled("ND to NZ from UB");
    if (src.space != Space::GM) no_route(src.space, dst.space);
    if (dst.space != Space::L1 && dst.space != Space::UB) no_route(src.space, dst.space);
    require_range("the number of matrices", shape.matrices, 0, MOST_BLOCKS);
    require_range("nValue", shape.rows, 0, MOST_ROWS);
    require_range("dstNzC0Stride", shape.dst_c0_stride, 0, MOST_ROWS);
    require_range("dstNzNStride", shape.dst_row_stride, 0, MOST_ROWS);
    // Four-bit elements are moved, and counted, as bytes.
    int64_t size = ceil_div(bits_of(src.type), 8), row_bytes = shape.columns * size;
    int64_t stride = shape.src_stride + (int64_t(shape.src_matrix_stride) << 24) * (shape.matrices > 1);
    submit(PIPE_MTE2, {dst, src, shape.matrices * shape.rows, row_bytes, .stride = stride}, [=] {
        for (int64_t matrix = 0; matrix < shape.matrices && row_bytes; ++matrix) {
            int64_t from = matrix * shape.src_matrix_stride * size, to = matrix * shape.dst_matrix_stride * size;
            if (shape.small_c0 && shape.columns <= SMALL_C0) {
                pack_small_rows(dst, to, src, from, shape, column_major);
                continue;
            }
            for (int64_t row = 0; row < shape.rows; ++row) {
                const uint8_t* data =
                    column_major ? nullptr : read(src, from + row * shape.src_stride * size, row_bytes);
                for (int64_t done = 0; done < row_bytes; done += BLOCK) {
                    uint8_t block[BLOCK] = {};
                    int64_t bytes = lesser(BLOCK, row_bytes - done);
                    if (data) memcpy(block, data + done, bytes);
                    else
                        for (int64_t at = 0; at < bytes; at += size)
                            memcpy(block + at, read(src, from + (done + at) * shape.src_stride + row * size, size),
                                   size);
                    memcpy(write(dst, to + done * shape.dst_c0_stride + row * shape.dst_row_stride * BLOCK, BLOCK),
                           block, BLOCK);
                }
            }
        }
    });
}

} // namespace cpu_model::copy
