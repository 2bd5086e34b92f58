// What a kernel prints. Values come with their types, so a format need not say how wide they are.
#pragma once

#include "model.h"

namespace cpu_model {

struct Value {
    Space space;   // where a pointer points; Unset for a number
    DType type;    // of the number, or of what the pointer points to
    int64_t value; // a pointer's address, an integer, or the bits of a float
};

namespace printing {
// The caller frees the text.
CPU_MODEL_API char* formatted(const char* format, const Value* values, int count);
// Writes the text and frees it. In a kernel, each line gets its core's name.
CPU_MODEL_API int show(char* text);
// It waits for all pipes, as it does on the device. `columns` may be 0.
CPU_MODEL_API void show_values(const uint8_t* memory, DType type, uint32_t label, int64_t count, int64_t columns,
                               const char* where);
CPU_MODEL_API void dump(const Call& call, Ref tensor, uint32_t label, int64_t count, int64_t columns);
} // namespace printing

} // namespace cpu_model
