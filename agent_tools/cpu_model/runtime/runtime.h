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
constexpr int SPACES = int(Space::Unset);

// Local memory starts as all ones: NaN in every float type, so that a result that depends on it shows.
constexpr int POISON = 0xff;

enum Unit { CUBE = 1, VECTOR = 2, EITHER = CUBE | VECTOR };

struct Pipes;

struct Core {
    int units;
    char name[32];
    Core* cube;       // of the same block; null in a kernel that has none
    Core* vectors[2]; // likewise
    uint8_t* memory[SPACES];
    Registers registers; // as the program has set them so far; an instruction's body uses issued()
    Call call;           // the instruction now issued or running, or the last one
    Pipes* pipes;
};

struct Chip {
    int arch = 2201;
    Core* cores;
    int count;
    Core* running;
    bool foreign_memory;   // memory that nobody declared is used unchecked
    bool checks_order;     // not for a piece of a kernel, whose caller would do the synchronization
    bool auto_sync;        // whether the device compiler would add the synchronization that it can
    bool has_server;       // the vendor's Matmul server, which signals both vector cores when it means one
    int64_t more_ub;       // bytes of UB that the build's options free for the user
    int64_t reserved_ub;   // bytes above the user's UB, which the vendor's headers use
    bool has_flags = true; // between cores
    AccessHook hook;
    bool watches_accesses; // for races; an observer may do without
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

// What an instruction moves or computes, for those who watch it and do not run it.
struct Work {
    Ref dst, src;
    int64_t pieces, piece_bytes; // rows, fractals or repeats
    int64_t operations;
    int64_t stride, depth; // from one piece to the next in GM, in any unit; Mmad's k
    int unit_flag;
    uint64_t guarded[4];         // the fractals of L0C that the unit flag applies to
    uint32_t constant;           // not 0 if it only writes one value; equal for equal values
    const void* vector_register; // that a Reg instruction loads or stores
    bool through_pointer;        // a scalar access for which the compiler adds no synchronization
    bool past_cache;             // a scalar access that goes straight to GM
    const void* message;         // where cores pass one on in memory that is not watched
    bool sends;                  // or else it looks for one there

    void guard(int64_t address, int64_t bytes);
    Work& filling(uint64_t bits)
    {
        return constant = (bits * 64 + int(dst.type)) * 0x9e3779b97f4a7c15 >> 32 | 1, *this;
    }
};

// Begins an instruction. As on the device, a core skips what is meant for the other kind of core: false says so.
bool issue(const Call& call, int units);

// Ends it: `body` gets its turn in the pipe. That may be later, so it holds copies, and changes nothing but memory.
void submit(pipe_t pipe, const Work& work, void (*run)(void*), void* body, size_t body_bytes);
template <class Body>
void submit(pipe_t pipe, const Work& work, Body body)
{
    static_assert(__is_trivially_copyable(Body) && alignof(Body) <= 16);
    submit(pipe, work, [](void* kept) { (*static_cast<Body*>(kept))(); }, &body, sizeof body);
}

// For an instruction whose operands are the program's own objects, and so cannot be kept for later. It returns when
// the instruction's turn has come. The accesses up to the next instruction belong to it.
bool issue_in_place(const Call& call, pipe_t pipe, const Work& work);

// The registers as they were when the running instruction was issued.
const Registers& issued();

pipe_t pipe_between(Space from, Space to);

void warn(const Call& call, const char* message); // once for each line
[[noreturn]] __attribute__((format(printf, 1, 2))) void fault(const char* format, ...);
[[noreturn]] void unmodelled(const char* form);
[[noreturn]] void no_route(Space from, Space to);
void require_arch(int arch, const char* what);
void require_range(const char* parameter, int64_t value, int64_t low, int64_t high);
void require_multiple(const char* parameter, int64_t value, int64_t unit);
void require_space(const Ref& tensor, Space space, int64_t alignment);
void require_aligned(const Ref& tensor, int64_t alignment);

// Every access to memory goes through these, which check it. Offsets are in bytes from the tensor's address.
// The race checker takes them at their word, so they name no byte that the instruction leaves alone.
const uint8_t* read(const Ref& tensor, int64_t offset, int64_t bytes);
uint8_t* write(const Ref& tensor, int64_t offset, int64_t bytes, Core* owner = nullptr);
uint8_t* update(const Ref& tensor, int64_t bytes); // atomically
void store(const Ref& tensor, int64_t offset, const void* data, int64_t bytes, Core* owner = nullptr);

inline uint64_t get_bits(const void* elements, int64_t index, int bits)
{
    switch (bits) {
        case 4: return static_cast<const uint8_t*>(elements)[index / 2] >> index % 2 * 4 & 0xf;
        case 8: return static_cast<const uint8_t*>(elements)[index];
        case 16: return static_cast<const uint16_t*>(elements)[index];
        case 32: return static_cast<const uint32_t*>(elements)[index];
        default: return static_cast<const uint64_t*>(elements)[index];
    }
}

inline void set_bits(void* elements, int64_t index, int bits, uint64_t value)
{
    uint8_t* bytes = static_cast<uint8_t*>(elements);
    switch (bits) {
        case 4: bytes[index / 2] = (bytes[index / 2] & 0xf0 >> index % 2 * 4) | (value & 0xf) << index % 2 * 4; break;
        case 8: bytes[index] = value; break;
        case 16: static_cast<uint16_t*>(elements)[index] = value; break;
        case 32: static_cast<uint32_t*>(elements)[index] = value; break;
        default: static_cast<uint64_t*>(elements)[index] = value;
    }
}

bool is_signed(DType type);
void copy_element(void* dst, int64_t to, const void* src, int64_t from, int bits);
void fill_elements(void* dst, int64_t bytes, uint64_t value, int bits);
void decode_all(DType type, const void* elements, int64_t count, float* values);
double quantize(double value, uint64_t parameter, DType from, DType to);
double round_whole(double value, Round round);

// Whether a conversion to `type` turns overflow into the largest value when the instruction does not say.
bool saturates(DType type);

// Working memory that lasts until the next use of the same slot.
void* scratch(int slot, int64_t bytes);

} // namespace cpu_model
