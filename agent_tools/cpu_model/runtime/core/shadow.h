// The history of each byte: its last write, and each lane's last read since then.
//
// A history is a list that never changes, so all bytes with the same past share one, and an instruction checks each
// history that it meets once. A block of 32 bytes keeps a single history until its bytes differ.
#pragma once

#include "pipes.h"

namespace cpu_model {

// WriteBack is what a scalar write does to the rest of its cache line: it stores again what was there.
enum class Use : uint8_t { Read, Add, Max, Min, WriteBack, Write };

using History = uint32_t; // 0 is the empty one

struct Access {
    const Origin* origin;
    Stamp stamp;
    History earlier;
    uint32_t step;     // in a Reg function; see flow.h
    uint32_t constant; // see Work
    Use use;
    bool in_cache;      // a scalar write to GM that has not been written back
    bool automatic;     // the compiler can add the flags between this and the scalar unit
    bool unit_flag;     // to L0C, by an instruction that waits for the unit flag
    bool slow_mmad;     // the next Mmad cannot overtake this one
    bool maybe_flag;    // a small access to GM, such as cores signal one another with
    bool hides_earlier; // this or a write in its history took the place of other accesses
    bool alive;
};

const Access& latest(History history);
History extend(History history, const Access& access);
History history_at(const uint8_t* byte);

// Gives each byte what `change` makes of its history. It is asked about a history once between calls of next_change,
// with the first byte that has it.
using Change = History (*)(History history, const uint8_t* byte);
void next_change();
void change_histories(const uint8_t* memory, int64_t bytes, int channel, Change change);

// Frees the accesses that no byte remembers, if there are enough of them to pay for the search.
void collect_histories();
void forget_histories();

} // namespace cpu_model
