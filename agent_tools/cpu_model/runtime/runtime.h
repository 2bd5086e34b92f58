// The state of the modelled chip, and the helpers that instructions are written with.
// The runtime is compiled on the user's machine, so it keeps to C headers, which compile quickly.
#pragma once

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cpu_model/harness.h"
#include "cpu_model/launch.h"
#include "cpu_model/system.h"

namespace cpu_model {

constexpr int64_t BLOCK = 32, FRACTAL = 512, ROWS = 16; // a fractal is 16 rows of one block
constexpr int SPACES = int(Space::Unset), PIPES = 8, EVENT_IDS = 8, FLAG_IDS = 32;

// Local memory starts as all ones: NaN in every float type, so that a result that depends on it shows.
constexpr int POISON = 0xff;

enum Unit { CUBE = 1, VECTOR = 2, EITHER = CUBE | VECTOR };

struct Signal {
    int pending;
    Call sender;
};

// An instruction that stands behind a wait in the pipe that loads from GM.
struct Postponed {
    void (*run)(Postponed* self);
    Postponed* next;
};

struct Core {
    int units;
    char name[32];
    Core* cube;       // of the same block; null in a kernel that has none
    Core* vectors[2]; // likewise
    uint8_t* memory[SPACES];
    int64_t reserved[SPACES];
    Registers registers;
    Call call; // the instruction now running, or the last one

    Signal events[PIPES][PIPES][EVENT_IDS];
    Signal* stalled_on; // the event that the loading pipe waits for, if the program sets it only later
    Call stalled_at;
    Postponed* postponed;
    int flags[2][FLAG_IDS];    // signals to be consumed; [1] is for mode 4
    int arrivals[3][FLAG_IDS]; // signals of each mode that still wait for the other cores' signals
    int lock_holders[FLAG_IDS];
    const int* awaited;
    int awaited_id;
    bool finished;
};

struct Chip {
    int arch = 2201;
    Core* cores;
    int count;
    Core* running;
    bool foreign_memory; // memory that nobody declared is used unchecked
    AccessHook hook;
};

extern Chip chip;

inline Core& core() { return *chip.running; }
constexpr int64_t ceil_div(int64_t value, int64_t unit) { return (value + unit - 1) / unit; }
constexpr int64_t round_up(int64_t value, int64_t unit) { return ceil_div(value, unit) * unit; }
constexpr int64_t lesser(int64_t a, int64_t b) { return a < b ? a : b; }
constexpr int64_t per_block(DType type) { return BLOCK * 8 / bits_of(type); }
constexpr int route(Space from, Space to) { return int(from) * 16 + int(to); }

const char* name_of(Space space);
const char* name_of(DType type);

// Begins an instruction. As on the device, a core skips what is meant for the other kind of core: false says so.
bool issue(const Call& call, int units);

// While the loading pipe is stalled, keeps `instruction` for later and returns true.
template <class Instruction>
bool postpone(Instruction instruction)
{
    struct Kept {
        Postponed link;
        Instruction instruction;
    };
    if (!core().stalled_on) return false;
    Kept kept = {{[](Postponed* self) { reinterpret_cast<Kept*>(self)->instruction(); }, nullptr}, instruction};
    Postponed** last = &core().postponed;
    while (*last) last = &(*last)->next;
    *last = static_cast<Postponed*>(memcpy(malloc(sizeof kept), (void*)&kept, sizeof kept));
    return true;
}

[[noreturn]] __attribute__((format(printf, 1, 2))) void fault(const char* format, ...);
[[noreturn]] void unmodelled(const char* form);
[[noreturn]] void no_route(Space from, Space to);
void require_arch(int arch, const char* what);
void require_range(const char* parameter, int64_t value, int64_t low, int64_t high);
void require_multiple(const char* parameter, int64_t value, int64_t unit);
void require_space(const Ref& tensor, Space space, int64_t alignment);
void require_aligned(const Ref& tensor, int64_t alignment);

// Every access to memory goes through these, which check it. Offsets are in bytes from the tensor's address.
const uint8_t* read(const Ref& tensor, int64_t offset, int64_t bytes);
uint8_t* write(const Ref& tensor, int64_t offset, int64_t bytes, Core* owner = nullptr);
void store(const Ref& tensor, int64_t offset, const void* data, int64_t bytes, Core* owner = nullptr);

bool is_signed(DType type);
uint64_t get_bits(const void* elements, int64_t index, int bits);
void set_bits(void* elements, int64_t index, int bits, uint64_t value);
void copy_element(void* dst, int64_t to, const void* src, int64_t from, int bits);
void fill_elements(void* dst, int64_t bytes, uint64_t value, int bits);
void decode_all(DType type, const void* elements, int64_t count, float* values);
double round_whole(double value, Round round);

// Whether a conversion to `type` turns overflow into the largest value when the instruction does not say.
bool saturates(DType type);

// Working memory that lasts until the next use of the same slot.
void* scratch(int slot, int64_t bytes);

} // namespace cpu_model
