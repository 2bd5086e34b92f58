// How far the destination of a vector instruction may share memory with a source.
#pragma once

#include "walk.h"

namespace cpu_model::vector {

// In one repeat, operands of one width are the same blocks or apart. No repeat reads what an earlier one wrote, but
// for a sum that is gathered in place. Returns whether the instruction gathers so.
inline bool check_overlap(Walk walk, const Operand& dst, const Operand& src)
{
    constexpr int MOST_BLOCKS = 256 * 1024 / BLOCK;
    if (src.is_scalar || walk.end(dst) <= src.tensor.address || walk.end(src) <= dst.tensor.address) return false;
    bool same_width = bits_of(dst.tensor.type) == bits_of(src.tensor.type), gathers = false;
    bool written[MOST_BLOCKS] = {};
    while (walk.next()) {
        int64_t to[8], from[8];
        int outputs = walk.blocks(dst, to), inputs = walk.blocks(src, from);
        for (int i = 0; i < inputs; ++i) {
            if (from[i] < 0 || from[i] >= MOST_BLOCKS) continue; // the access itself reports that
            bool in_place = same_width && from[i] == to[i];
            if (written[from[i]] && !(in_place && dst.repeat_stride == 0))
                fault("reads byte %ld of UB in repeat %ld, after an earlier repeat has written it", from[i] * BLOCK,
                      walk.repeat);
            gathers |= written[from[i]];
            for (int j = 0; j < outputs && same_width && !in_place; ++j)
                if (from[i] == to[j])
                    fault(
                        "has a source and a destination that overlap in part, at byte %ld of UB; they must be the "
                        "same or apart",
                        from[i] * BLOCK);
        }
        for (int j = 0; j < outputs; ++j)
            if (to[j] >= 0 && to[j] < MOST_BLOCKS) written[to[j]] = true;
    }
    return gathers;
}

} // namespace cpu_model::vector
