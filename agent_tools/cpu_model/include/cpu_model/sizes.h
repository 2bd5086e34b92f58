// The part of the table of chips that host code asks for, with or without the runtime. The rest is runtime/chips.h.
#pragma once

#include "model.h"

namespace cpu_model::chips {

struct Sizes {
    int arch, cube_cores;
    int16_t kib[int(Space::Unset) + 1]; // in the order of Space
};
constexpr Sizes SIZES[] = {
    //      GM  L1  L0A L0B L0C  UB   BT FB  ScaleA ScaleB SparseIndex
    {2201, 24, {0, 512, 64, 64, 128, 192, 1, 7, 0, 0, 16}},
    {3510, 32, {0, 512, 64, 64, 256, 248, 4, 16, 4, 4, 0}},
};

constexpr const Sizes& sizes_of(int arch) { return SIZES[arch != SIZES[0].arch]; }

} // namespace cpu_model::chips
