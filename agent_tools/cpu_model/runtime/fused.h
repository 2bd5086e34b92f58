// Vector instructions that do two things in one, or that work with the registers of results.
#pragma once

#include "cpu_model/vector.h"
#include "vector_results.h"

namespace cpu_model::fused {

using vector::Extent;
using vector::Operand;
using vector::Results;

// An operation, then perhaps a ReLU, then a conversion to the destination's type.
void then_convert(const Call& call, Op op, bool relu, const Operand& dst, const Operand& a, const Operand& b,
                  const Extent& extent);
void shift_and_round(const Call& call, const Operand& dst, const Operand& src, int64_t bits, const Extent& extent);
// Scales 16-bit integers to bytes, which fill one half of each block. A table has a parameter for each place in a
// block.
void to_bytes(const Call& call, const Operand& dst, const Operand& src, const Ref* table, uint64_t parameter,
              bool upper_half, const Extent& extent);
// `dst_stride` counts in the results of one repeat.
void add_pairs(const Call& call, Ref dst, int64_t dst_stride, const Operand& src, const Extent& extent);

void reduce_to_register(const Call& call, Op op, Results* results, const Operand& src, const Extent& extent);
void compare_to_register(const Call& call, Results* results, const Operand& a, const Operand& b, AscendC::CMPMODE mode,
                         const Extent& extent);
void select_by_register(const Call& call, Results* results, const Operand& dst, const Operand& a, const Operand& b,
                        const Extent& extent);
void load_choices(const Call& call, Results* results, Ref src);
void store_choices(const Call& call, Results* results, Ref dst);

} // namespace cpu_model::fused
