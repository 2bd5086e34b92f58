#pragma once

#include "../cpu_model/small_float.h"

namespace op {
using bfloat16 = cpu_model::SmallFloat<cpu_model::DType::BF16, uint16_t>;
} // namespace op
