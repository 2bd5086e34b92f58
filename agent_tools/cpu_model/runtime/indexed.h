// Vector instructions in which the data say where an element goes: gathering, compressing and sorting.
#pragma once

#include "cpu_model/vector.h"
#include "vector_results.h"

namespace cpu_model::indexed {

using vector::Extent;
using vector::Operand;
using vector::Results;

// The offsets count in bytes from `base`.
void gather(const Call& call, const Operand& dst, int64_t base, Ref offsets, const Extent& extent);
void gather_blocks(const Call& call, const Operand& dst, int64_t base, Ref offsets, int64_t repeats);

// Keeps the elements that a pattern picks: 1 and 2 one in two, 3 to 6 one in four, 7 all, and 0 those of `choices`.
// With a mask that counts, each repeat covers that many elements.
void compress(const Call& call, Results* results, Ref dst, const Operand& src, int pattern, const Operand& choices,
              int64_t repeats);

// A sorted element takes eight bytes: its score, and at byte four its index. The largest comes first.
void sort(const Call& call, Ref dst, Ref scores, Ref indices, int64_t repeats);

struct Merge {
    int64_t addresses[4], lengths[4];
    int repeats;
    bool stops_when_one_ends;
};
void merge(const Call& call, Results* results, Ref dst, const Merge& lists);

} // namespace cpu_model::indexed
