// Something that watches a run, and may skip the instructions' bodies. It is the library that CPU_MODEL_OBSERVER
// names, so a program is built in the same way with and without one.
#pragma once

#include "pipes.h"

namespace cpu_model {

struct Buffer;

struct Observer {
    virtual bool keeps_data(int64_t bytes) const = 0; // whether the host's copies of this size matter
    virtual void launch() = 0;
    virtual void end_launch() = 0;
    virtual void copy_to_host() = 0;
    virtual void* issue(const Record& record) = 0; // in the order of the program; returns the record's note
    virtual bool begin(const Record& record) = 0;  // of one with a note; false skips its body
    virtual void end() = 0;
    virtual void need_values() = 0; // the program is about to see a result that is not in memory
};

// For the library's function `Observer* cpu_model_observer(const Services&)`.
struct Services {
    Chip* chip;
    Buffer* (*find_buffer)(int64_t address);
    int64_t (*capacity)(Space space);
};

extern Observer* observer; // null in a plain run
void load_observer();

} // namespace cpu_model
