// Instructions on 3510's registers that choose, count, or move elements by an index.
#pragma once

#include "cpu_model/reg.h"

namespace cpu_model::lanes {

using reg::Predicate;
using reg::Register;

// Each returns a register whose lanes that are off hold zeros. `size` is that of an element, in bytes.
Register select(int size, const Register& a, const Register& b, const Predicate& mask);
Register permute(int size, const Register& src, const Register& indices);
Register count_from(DType type, uint64_t first, bool downwards);
Register round_to_whole(DType type, const Register& src, Round round, const Predicate& mask);
Register widen(DType narrow, const Register& src, bool high_half);
Register add_pairs(DType type, const Register& src, const Predicate& mask);
Register squeeze(int size, const Register& src, const Predicate& mask, int64_t* kept);
Register count_earlier(int size, const Predicate& mask);
// The register is cut in parts that have a bit for each lane. One of them becomes a mask.
Predicate spread_bits(int size, const Register& src, int part);
// Adds to 128 counts of 16 bits, which are for the low or the high half of the values of a byte.
Register histogram(const Register& counts, const Register& bytes, const Predicate& mask, bool high, bool cumulative);

// On 32-bit integers. A subtraction adds the complement, so its carry says that nothing was borrowed.
void add_with_carry(Predicate& carry, Register& dst, Register a, Register b, const Predicate* carried, bool subtracts,
                    Predicate mask);
void multiply_wide(DType type, Register& low, Register& high, Register a, Register b, const Predicate& mask);

// A lane has the size of its index or of the element, whichever is larger.
void gather(const Call& call, int lane_size, Register& dst, Ref base, DType index, Register indices,
            const Predicate& mask);
void scatter(const Call& call, const Register& src, Ref base, DType index, const Register& indices,
             const Predicate& mask);
// The offsets of the eight blocks count in bytes.
void load_blocks(const Call& call, Register& dst, Ref base, const int64_t* offsets, const Predicate& mask);
void store_mask(const Call& call, Ref dst, const Predicate& mask, int step);

} // namespace cpu_model::lanes
