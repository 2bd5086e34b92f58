#pragma once

#include "../cpu_model/numbers.h"

namespace op {
using bfloat16 = bfloat16_t;
} // namespace op
