// The part of the runtime that every program needs, as one translation unit.
#include "core/core.h"

// These take no time to speak of when they run, and compile far quicker unoptimised.
#pragma clang optimize off
#include "core/report.cpp"
#include "core/scheduler.cpp"
#include "core/findings.cpp"
#include "core/hangs.cpp"
#include "core/conflicts.cpp"
#include "core/buffers.cpp"
#include "core/sync.cpp"
#include "core/flags.cpp"
#include "core/traps.cpp"
#include "core/observer.cpp"
#pragma clang optimize on

#include "core/origins.cpp"
#include "core/pipes.cpp"
#include "core/unit_flags.cpp"
#include "core/chips.cpp"
#include "core/reach.cpp"
#include "core/shadow.cpp"
#include "core/races.cpp"
#include "core/flow.cpp"
#include "core/scalar_cache.cpp"
#include "core/numbers.cpp"
#include "core/global_memory.cpp"
#include "core/local_memory.cpp"
#include "core/acl.cpp"
#include "core/copy.cpp"
#include "core/load.cpp"
#include "core/mmad.cpp"
#include "core/fixpipe.cpp"
