#pragma once

// Examples count on CANN's header to include these.
#include <algorithm>
#include <cmath>

#include "../cpu_model/small_float.h"

namespace op {
// The host's half type turns what is too large into its largest value.
using fp16_t = cpu_model::SmallFloat<cpu_model::DType::F16, uint16_t, true>;
} // namespace op
