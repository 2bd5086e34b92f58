// The state of one core while it is played.
#pragma once

#include "history.h"

namespace player {

struct Instruction {
    uint32_t form;
    int64_t operand; // an address in GM, a number of times, a message, or which of its channel's signals a wait takes
    Moment issued;
};

struct Lane {
    std::deque<Instruction> queue;
    Moment free[4], done; // the pipe, then each of its ports, can take the next instruction; all results are there
    bool in_memory = false;
    Activity activity;
};

struct Channel {
    std::deque<Moment> signals;
    int64_t waits = 0, taken = 0;
};

// The last instruction that turned a unit flag over.
struct Turn {
    uint64_t fractals[4];
    Moment start;
    double end;
};

struct Core {
    const uint32_t *next, *end;
    int block;
    bool is_cube, started = false, finished = false;
    int64_t spans_left = 0;
    double pictured_until = -1;
    Lane lanes[PIPES];
    std::vector<Channel> channels;
    std::deque<Moment> arrivals[3][16];
    uint64_t unit_flags[4] = {};
    std::vector<Turn> turns;
};

struct Message {
    bool is_sent = false;
    Moment seen;
    std::vector<Core*> waiting;
};

} // namespace player
