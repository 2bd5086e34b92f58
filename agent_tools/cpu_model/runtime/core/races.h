// The race checker, which watches the accesses of each instruction record.
#pragma once

#include "shadow.h"

namespace cpu_model {

void watch_access(Space space, const uint8_t* memory, int64_t bytes, Use use, bool changes_nothing);
// A read of UB that an earlier load of the running Reg function has made.
void read_late(const Origin* origin, uint32_t step, int64_t address, int64_t bytes);
void watch_late(const Origin* origin, uint32_t step, const uint8_t* memory, int64_t bytes);
void finish_watching(); // at the end of an instruction
void forget_accesses(); // at the end of a launch, which orders everything

enum class Hazard : uint8_t {
    None,
    Race,
    SameValue,
    VectorBarrier,
    PipeBarrier,
    OnlyUnitFlag,
    MemoryBarrier,
    StoreAfterUsedLoad,
    OnlySameRegister,
    NotWrittenBack,
    StaleCache
};

struct Conflict {
    Hazard hazard;
    Access earlier, later;
    Space space;
    const uint8_t *first, *end; // the later access goes on to `end`
    History history;
    Place wait_of_other_pipe;
};
void report_conflict(const Conflict& conflict);
void report_postponed_conflicts();
void forget_postponed_conflicts();

// Cores may also signal through GM: one writes a few bytes, and another reads them again and again.
constexpr int64_t LARGEST_POLL = 4096, LARGEST_SIGNAL = 256;
void note_read(const uint8_t* memory);
void note_progress();
void keep_overwritten(const uint8_t* memory, int64_t bytes);
uint8_t* as_seen_early(uint8_t* memory, int64_t bytes);
void release_through(const uint8_t* memory, int64_t bytes);
void acquire_through(const uint8_t* byte);
void forget_releases();

} // namespace cpu_model
