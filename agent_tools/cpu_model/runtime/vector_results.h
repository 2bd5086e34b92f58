// The registers in which 2201's vector instructions leave a result, for a later one or for the scalar unit.
#pragma once

#include <stdint.h>

namespace cpu_model::vector {

struct Results {
    uint64_t choices[2]; // of a comparison, one bit a lane
    uint64_t sum;        // over all repeats
    uint64_t extreme;    // a maximum or minimum, and above it its index
    uint64_t kept;       // the number of elements that a compression kept
    uint64_t merged;     // 16 bits for each list: the elements taken from it before one ran out
};

} // namespace cpu_model::vector
