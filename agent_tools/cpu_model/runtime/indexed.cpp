#include "indexed.h"
#include "arithmetic.h"
#include "walk.h"

namespace cpu_model::indexed {
namespace {

using vector::MOST_LANES;
using vector::Walk;

constexpr int SORTED_AT_ONCE = 32, BLOCKS_IN_REPEAT = 8;

struct Scored {
    uint32_t score, index;
};

uint64_t element(const Ref& tensor, int64_t offset)
{
    uint64_t value = 0;
    int64_t size = bits_of(tensor.type) / 8;
    return memcpy(&value, read(tensor, offset, size), size), value;
}

bool is_picked(int pattern, const Ref& choices, int64_t start, int64_t lane)
{
    if (pattern == 0) return *read(choices, start + lane / 8, 1) >> lane % 8 & 1;
    return pattern == 7 || (pattern <= 2 ? lane % 2 == pattern - 1 : lane % 4 == pattern - 3);
}

// Returns how many it took from each list, in sixteen bits each.
uint64_t merge_once(const Ref& dst, const Merge& lists, int64_t skipped)
{
    const Scored* heads[4];
    int64_t taken[4] = {}, count = 0;
    for (int i = 0; i < 4; ++i) {
        Ref list = {Space::UB, dst.type, lists.addresses[i]};
        heads[i] = lists.lengths[i] ? (const Scored*)read(list, skipped, lists.lengths[i] * sizeof(Scored)) : nullptr;
    }
    int64_t total = lists.lengths[0] + lists.lengths[1] + lists.lengths[2] + lists.lengths[3];
    auto* merged = static_cast<Scored*>(scratch(0, total * sizeof(Scored)));
    auto score = [&](int list) { return value_of(dst.type, heads[list][taken[list]].score); };
    while (count < total) {
        int best = -1;
        for (int i = 0; i < 4; ++i)
            if (taken[i] < lists.lengths[i] && (best < 0 || score(i) > score(best))) best = i;
        merged[count++] = heads[best][taken[best]++];
        if (lists.stops_when_one_ends && taken[best] == lists.lengths[best]) break;
    }
    if (count) store(dst, skipped, merged, count * sizeof(Scored));
    return taken[0] | taken[1] << 16 | taken[2] << 32 | uint64_t(taken[3]) << 48;
}

} // namespace

void gather(const Call& call, const Operand& dst, int64_t base, Ref offsets, const Extent& extent)
{
    if (!issue(call, VECTOR)) return;
    require_space(offsets, Space::UB, BLOCK);
    Ref src = {Space::UB, dst.tensor.type, base};
    Walk walk(extent, src.type, src.type);
    submit(PIPE_V, walk.work(dst.tensor, src), [=]() mutable {
        uint64_t values[MOST_LANES];
        while (walk.next()) {
            for (int lane = 0; lane < walk.lanes; ++lane) {
                if (!walk.on[lane]) continue;
                int64_t offset = element(offsets, (walk.repeat * walk.lanes + lane) * sizeof(uint32_t));
                require_multiple("an element's address", base + offset, bits_of(src.type) / 8);
                values[lane] = element(src, offset);
            }
            walk.store(dst, values);
        }
    });
}

void gather_blocks(const Call& call, const Operand& dst, int64_t base, Ref offsets, int64_t repeats)
{
    if (!issue(call, VECTOR)) return;
    require_space(dst.tensor, Space::UB, BLOCK), require_space(offsets, Space::UB, BLOCK);
    Ref src = {Space::UB, dst.tensor.type, base};
    submit(PIPE_V, {dst.tensor, src, repeats, BLOCKS_IN_REPEAT * BLOCK}, [=] {
        for (int64_t repeat = 0; repeat < repeats; ++repeat) {
            uint8_t blocks[BLOCKS_IN_REPEAT][BLOCK];
            for (int i = 0; i < BLOCKS_IN_REPEAT; ++i) {
                int64_t offset = element(offsets, (repeat * BLOCKS_IN_REPEAT + i) * sizeof(uint32_t));
                require_multiple("a block's address", base + offset, BLOCK);
                memcpy(blocks[i], read(src, offset, BLOCK), BLOCK);
            }
            for (int i = 0; i < BLOCKS_IN_REPEAT; ++i)
                store(dst.tensor, (repeat * dst.repeat_stride + i * dst.block_stride) * BLOCK, blocks[i], BLOCK);
        }
    });
}

void compress(const Call& call, Results* results, Ref dst, const Operand& src, int pattern, const Operand& choices,
              int64_t repeats)
{
    if (!issue(call, VECTOR)) return;
    require_space(dst, Space::UB, BLOCK), require_space(src.tensor, Space::UB, BLOCK);
    require_range("src1Pattern", pattern, 0, 7);
    int64_t in_block = per_block(dst.type), size = BLOCK / in_block;
    int64_t lanes = core().registers.mask_counts ? uint32_t(core().registers.mask[0]) : BLOCKS_IN_REPEAT * in_block;
    submit(PIPE_V, {dst, src.tensor, repeats, lanes * size}, [=] {
        int64_t kept = 0;
        for (int64_t repeat = 0; repeat < repeats; ++repeat) {
            for (int64_t lane = 0; lane < lanes; ++lane) {
                if (!is_picked(pattern, choices.tensor, repeat * choices.repeat_stride * BLOCK, lane)) continue;
                int64_t block = repeat * src.repeat_stride + lane / in_block * src.block_stride;
                store(dst, kept++ * size, read(src.tensor, block * BLOCK + lane % in_block * size, size), size);
            }
        }
        results->kept = kept;
    });
}

void sort(const Call& call, Ref dst, Ref scores, Ref indices, int64_t repeats)
{
    if (!issue(call, VECTOR)) return;
    require_space(dst, Space::UB, BLOCK), require_space(scores, Space::UB, BLOCK);
    require_space(indices, Space::UB, BLOCK);
    submit(PIPE_V, {dst, scores, repeats, SORTED_AT_ONCE * sizeof(Scored)}, [=] {
        Scored sorted[SORTED_AT_ONCE];
        for (int64_t first = 0; first < repeats * SORTED_AT_ONCE; first += SORTED_AT_ONCE) {
            for (int i = 0; i < SORTED_AT_ONCE; ++i) {
                Scored next = {uint32_t(element(scores, (first + i) * bits_of(scores.type) / 8)),
                               uint32_t(element(indices, (first + i) * sizeof(uint32_t)))};
                int at = i;
                for (; at > 0 && value_of(dst.type, next.score) > value_of(dst.type, sorted[at - 1].score); --at)
                    sorted[at] = sorted[at - 1];
                sorted[at] = next;
            }
            store(dst, first * sizeof(Scored), sorted, sizeof sorted);
        }
    });
}

void merge(const Call& call, Results* results, Ref dst, const Merge& lists)
{
    if (!issue(call, VECTOR)) return;
    require_space(dst, Space::UB, BLOCK);
    int64_t bytes = (lists.lengths[0] + lists.lengths[1] + lists.lengths[2] + lists.lengths[3]) * sizeof(Scored);
    submit(PIPE_V, {dst, dst, lists.repeats, bytes}, [=] {
        for (int repeat = 0; repeat < lists.repeats; ++repeat) {
            uint64_t taken = merge_once(dst, lists, repeat * bytes);
            results->merged = lists.stops_when_one_ends ? taken : 0;
        }
    });
}

} // namespace cpu_model::indexed
