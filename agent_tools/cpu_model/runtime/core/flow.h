// How values flow through the registers of one Reg function.
//
// A load fills a whole register, and correct code often masks most of it later. So a byte counts as read only when a
// store turns out to need it. The same graph says whether a store waits for a load, and so needs no barrier.
#pragma once

#include <initializer_list>

#include "cpu_model/reg.h"
#include "../runtime.h"

namespace cpu_model {
enum class Hazard : uint8_t;
}

namespace cpu_model::flow {

// The number of an instruction in its function. A register holds that of the one that made its value; 0 is none.
using StepId = uint32_t;

// One bit for each byte of a register.
struct ByteSet {
    uint64_t words[4];
};
constexpr ByteSet EVERY_BYTE = {{~0ull, ~0ull, ~0ull, ~0ull}};
ByteSet lanes_on(const reg::Predicate& mask, int size);
ByteSet lanes_off(const reg::Predicate& mask, int size);
ByteSet first_bytes(int count);

// Lane n of a result has `out` bytes, and comes from the `in` bytes at n * in + shift.
struct Shape {
    int16_t out, in, shift;
    Shape(int out = 1, int in = 0, int shift = 0) : out(out), in(in ? in : out), shift(shift) {}
};

struct Input {
    StepId step;
    Shape shape;
    ByteSet live = EVERY_BYTE; // its other bytes never matter
};
using Inputs = std::initializer_list<Input>;

StepId computed(Inputs inputs);
// Says which variable holds the value. Accesses through one register keep their order.
void assign(reg::Register& variable, const reg::Register& value);

// With `offsets`, lane n comes from offsets[n], or from nowhere if that is negative.
StepId loaded(const void* variable, StepId replaced, const Ref& place, Shape shape, Inputs inputs = {},
              const int32_t* offsets = nullptr);
// The writes of the running instruction belong to this store. It needs all live bytes of its inputs.
StepId stored(const void* variable, Inputs inputs);
void scalar_access(bool writes);

// For a load: the bytes, which are checked once they are needed.
const uint8_t* read_ahead(const Ref& place, int64_t offset, int64_t bytes);

// The accesses are numbered as in MemType.
void barrier(int earlier, int later);
void enter_function(bool is_vendors);
void leave_function();
bool in_function();
bool in_users_function();

StepId running_step();
Hazard hazard_between(StepId one, StepId other);

} // namespace cpu_model::flow
