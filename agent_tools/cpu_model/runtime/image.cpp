// The image-to-column load. The feature map lies in L1 as [C1][H][W][C0]. In the unfolded matrix, a row is one
// position of the filter, and the columns run over [C1][filter H][filter W][C0].
#include "cpu_model/load3d.h"
#include "runtime.h"

namespace cpu_model::image {
namespace {

struct Unfolded {
    const Ref& src;
    const Window& window;
    FeatureMap map;
    int64_t positions_across, positions;

    // The block at this row and group of C0 columns; null where the filter hangs over the edge.
    const uint8_t* block(int64_t row, int64_t group) const
    {
        int64_t taps = window.filter_h * window.filter_w, tap = group % taps;
        int64_t h = row / positions_across * window.stride_h + tap / window.filter_w * window.dilation_h - map.pad[2];
        int64_t w = row % positions_across * window.stride_w + tap % window.filter_w * window.dilation_w - map.pad[0];
        if (row >= positions || h < 0 || h >= map.height || w < 0 || w >= map.width) return nullptr;
        int64_t offset = ((group / taps * map.height + h) * map.width + w) * BLOCK;
        return read(src, window.boundary ? (src.address + offset) % window.boundary - src.address : offset, BLOCK);
    }

    // The same for a place in the matrix that the repeats make up.
    const uint8_t* joined_block(int64_t row, int64_t group, int64_t c0) const
    {
        int64_t rows = window.m_length, groups = ceil_div(window.k_length, c0);
        if (window.repeats > 1 && window.repeats_along_k)
            group = group / groups * window.repeat_stride + group % groups;
        else if (window.repeats > 1) row = row / rows * window.repeat_stride * ROWS + row % rows;
        return block(window.m_start + row, window.k_start / c0 + group);
    }
};

int64_t filter_positions(int64_t padded_size, int filter, int dilation, int stride)
{
    int64_t room = padded_size - (filter - 1) * dilation - 1;
    if (room < 0) fault("the filter is larger than the padded feature map");
    return stride ? room / stride + 1 : 1;
}

void check(const Ref& dst, const Ref& src, const Window& window, bool transposed)
{
    if (src.space != Space::L1 || (dst.space != Space::L0A && dst.space != Space::L0B)) no_route(src.space, dst.space);
    require_aligned(src, BLOCK), require_aligned(dst, FRACTAL);
    if (transposed && bits_of(src.type) < 16) require_arch(3510, "a transposing 3D load of 8-bit elements");
    if (window.channels % per_block(src.type)) unmodelled("a channelSize that is not a whole number of blocks");
    if (window.repeats > 1 && (window.repeats_along_k ? window.k_length % per_block(src.type) : window.m_length % ROWS))
        unmodelled("a repeated 3D load of a part of a fractal");
    require_multiple("kStartPt", window.k_start, per_block(src.type));
    require_range("strideW", window.stride_w, 0, 63), require_range("strideH", window.stride_h, 0, 63);
}

} // namespace

void to_columns(const Call& call, Ref dst, Ref src, const Window& window)
{
    if (!issue(call, CUBE)) return;
    bool right = dst.space == Space::L0B, transposed = right || window.transpose;
    check(dst, src, window, transposed);
    const Registers& registers = core().registers;
    FeatureMap map = registers.feature_map[window.right_map];
    if (!map.height || !map.width || !window.channels || !window.filter_h || !window.filter_w) return;
    int64_t across =
        filter_positions(map.width + map.pad[0] + map.pad[1], window.filter_w, window.dilation_w, window.stride_w);
    int64_t down =
        filter_positions(map.height + map.pad[2] + map.pad[3], window.filter_h, window.dilation_h, window.stride_h);

    int64_t m_length = window.m_length * (window.repeats_along_k ? 1 : window.repeats);
    int64_t k_length = window.k_length * (window.repeats_along_k ? window.repeats : 1);

    // In the destination, a line is a row of A or a column of B, and depth is the direction of the product's K.
    int64_t c0 = per_block(src.type), bits = bits_of(src.type), groups = ceil_div(k_length, c0);
    int64_t line_fractals = ceil_div(transposed ? k_length : m_length, ROWS);
    int64_t depth_fractals = transposed ? ceil_div(m_length, c0) : groups;
    int64_t line_step = 1, depth_step = window.strided ? registers.load_dst_stride : line_fractals;
    if (!right && chip.arch == 2201) line_step = transposed ? round_up(m_length, ROWS) / c0 : groups, depth_step = 1;

    submit(PIPE_MTE1, {dst, src, line_fractals * depth_fractals, FRACTAL}, [=] {
        Unfolded unfolded = {src, window, map, across, across * down};
        uint8_t padding[BLOCK];
        fill_elements(padding, BLOCK, issued().load_padding, bits);
        for (int64_t row = 0; row < (transposed ? depth_fractals * c0 : line_fractals * ROWS); ++row) {
            for (int64_t group = 0; group < groups; ++group) {
                const uint8_t* block = unfolded.joined_block(row, group, c0);
                if (!block) block = padding;
                if (!transposed) {
                    store(dst, (row / ROWS * line_step + group * depth_step) * FRACTAL + row % ROWS * BLOCK, block,
                          BLOCK);
                    continue;
                }
                for (int64_t i = 0, line = group * c0; i < c0 && line < line_fractals * ROWS; ++i, ++line) {
                    int64_t place = (line / ROWS * line_step + row / c0 * depth_step) * FRACTAL + line % ROWS * BLOCK;
                    copy_element(write(dst, place + row % c0 * bits / 8, bits / 8), 0, block, i, bits);
                }
            }
        }
    });
}

} // namespace cpu_model::image
