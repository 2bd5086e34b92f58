"""The rules of synchronization that the model checks, and what to do when one is broken."""

from agent_tools.workspace.sarif import Rule

# In a remedy, `first` and `second` are the lines of the two instructions, and `pipe` and `other` their pipes.
RULES = {
    "pipe-race": Rule(
        "error",
        "Two pipes of a core use the same bytes in no fixed order",
        "Pipes run side by side. If one writes bytes that another reads or writes, an event must order them.",
        "add SetFlag<HardEvent::{pipe}_{other}> after {first}, and its WaitFlag before {second}",
    ),
    "core-race": Rule(
        "error",
        "Two cores use the same bytes in no fixed order",
        "If one core writes bytes that another reads or writes, a cross-core flag must order them. A flag covers "
        "only the pipe that sets it.",
        "add {set_flag} after {first}, and {wait_flag} before {second}",
    ),
    "same-value": Rule(
        "warning",
        "An unordered write stores the values that are there already",
        "The result is right with this data, but the work is done twice, and other data may differ.",
        "write these bytes once, or order {second} after {first}",
    ),
    "pipe-barrier": Rule(
        "error",
        "An instruction can overtake an earlier one in its pipe",
        "Copies to the same bytes, and a small Mmad followed by another into the same block, need a barrier.",
        "add PipeBarrier<PIPE_{pipe}> after {first}, before {second}",
    ),
    "vector-barrier": Rule(
        "warning",
        "Two vector instructions on the same bytes have no barrier between them",
        "On architecture 2201 the compiler adds this barrier, unless the build has --cce-auto-sync=off.",
        "add PipeBarrier<PIPE_V> after {first}, before {second}",
    ),
    "unit-flag-order": Rule(
        "warning",
        "Only the unit flag orders two Fixpipes to the same bytes",
        "The first has read all of L0C before the second starts. The manual does not say that its writes have ended.",
        "add PipeBarrier<PIPE_FIX> after {first}, before {second}",
    ),
    "reg-barrier": Rule(
        "error",
        "A load or store in a Reg function can overtake an earlier one",
        "Inside one Reg function, accesses to the same bytes through different registers need a barrier.",
        "add LocalMemBar after {first}, before {second}",
    ),
    "cache-not-written-back": Rule(
        "error",
        "A scalar write to GM is still in the core's cache",
        "Copies and other cores see a scalar write only after its cache line is written back.",
        "add DataCacheCleanAndInvalid after {first}",
    ),
    "stale-cache": Rule(
        "error",
        "A scalar read of GM may get an old copy from the core's cache",
        "The cache does not notice what copies and other cores write.",
        "add DataCacheCleanAndInvalid before {second}",
    ),
    "shared-cache-line": Rule(
        "error",
        "A scalar write to GM shares its cache line with another writer",
        "A cache line of 64 bytes is written back whole, which undoes what others wrote to the rest of it.",
        "keep the bytes of {first} and {second} in different lines of 64 bytes, or write them with DataCopy",
    ),
    "event-set-twice": Rule(
        "error",
        "An event is set twice with no wait between",
        "An event is one bit. What a second SetFlag does is undefined, and it can hang the core.",
        "wait for the event after {first}, or use another id at {second}",
    ),
    "flag-overflow": Rule(
        "error",
        "A cross-core flag can be set more than 15 times ahead of its waits",
        "A flag is a counter from 0 to 15. A core that never waits for its partner can take it past that.",
        "make this core wait for a flag from the other one at least once in 15 sets",
    ),
    "flag-left-set": Rule(
        "error",
        "An event or flag is still set when the kernel ends",
        "Each set needs its wait. The next kernel would find the flag and go on too early, or hang.",
        "wait once for each set, before the kernel ends",
    ),
    "atomic-left-on": Rule(
        "warning",
        "The kernel ends with an atomic mode on",
        "The mode lasts until it is switched off. The manual does not say that the next kernel starts without it.",
        "add DisableDmaAtomic after the last atomic write",
    ),
    "hang": Rule(
        "error",
        "A wait never ends",
        "Nothing that can still run will set the event, flag, mutex or unit flag.",
        "set it once for each wait, on every path through the kernel",
    ),
}
