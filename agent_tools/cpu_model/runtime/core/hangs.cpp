// What is wrong when nothing can run any more: a wait that will never end, or a signal that nothing took.
#include "core.h"

namespace cpu_model {
namespace {

struct Stuck {
    Core* core;
    const Record* record;
    Place place() const { return {record->origin, lane_of(*core, record->pipe), "waits"}; }
};

// Lower is more likely to be the cause, and not an effect of another wait.
int suspicion(const Record& record)
{
    if (record.kind == Kind::FlagWait) return 1;
    return record.awaited && record.awaited->sets_issued > record.ticket ? 2 : 0;
}

Stuck cause_in(Core& core)
{
    const Record* best = nullptr;
    for (const Pipe& pipe : core.pipes->of) {
        const Record* head = pipe.first;
        if (!head) continue;
        bool earlier = best && head->serial < best->serial;
        // A wait behind which the signal may still be issued is no cause while an earlier one stops the core.
        if (!best || (suspicion(*head) == 2) < (suspicion(*best) == 2) ||
            ((suspicion(*head) == 2) == (suspicion(*best) == 2) && earlier))
            best = head;
    }
    return {&core, best};
}

[[noreturn]] void report_flag_wait(const Stuck& stuck)
{
    int waiting = 0;
    Stuck other = {};
    for (Core* peer = chip.cores; peer < chip.cores + chip.count; ++peer) {
        Stuck cause = cause_in(*peer);
        waiting += cause.record != nullptr;
        if (cause.record && !other.record && peer->units != stuck.core->units) other = cause;
    }
    char also[128] = "";
    if (other.record && other.record->kind == Kind::FlagWait)
        snprintf(also, sizeof also, "; %s waits for flag %d", other.core->name, other.record->id);
    stop_at({"hang", true, {stuck.place(), other.record ? other.place() : Place{}}},
            "waits for flag %d, which nothing will signal (%d of %d cores wait, the rest have finished%s)",
            stuck.record->id, waiting, chip.count, also);
}

[[noreturn]] void report_unit_flag_wait(const Stuck& stuck)
{
    if (stuck.record->pipe == PIPE_M)
        stop_at({"hang", true, {stuck.place(), stuck.core->pipes->unit_flags->setter}},
                "waits for the unit flag of L0C, which an earlier Mmad set and no Fixpipe will clear; only the last "
                "Mmad into a block takes unitFlag 3, and the last Fixpipe out of it must take 3 too");
    stop_at({"hang", true, {stuck.place()}},
            "waits for the unit flag of L0C, which no Mmad will set; the last Mmad into all that this reads must take "
            "unitFlag 3");
}

void check_events_taken(const Core& core)
{
    for (int from = 0; from < PIPES; ++from)
        for (int to = 0; to < PIPES; ++to)
            for (int id = 0; id < EVENT_IDS; ++id)
                if (const Signal* left = core.pipes->events[from][to][id].first)
                    stop_at({"flag-left-set", true, {left->sender}},
                            "event %s_%s %d is still set when the kernel ends: no WaitFlag takes it", PIPE_NAMES[from],
                            PIPE_NAMES[to], id);
}

void check_flags_taken(const Core& core)
{
    const Pipes& pipes = *core.pipes;
    for (int id = 0; id < FLAG_IDS; ++id) {
        for (const auto& flags : pipes.flags)
            if (flags[id].first && !chip.has_server)
                report_finding({"flag-left-set", true, {flags[id].first->sender}},
                               "flag %d is still set in %s when the kernel ends: %u of its %u signals are never waited "
                               "for, and the next kernel would find them",
                               id, core.name, flags[id].sent - flags[id].taken, flags[id].sent);
        for (const auto& arrivals : pipes.arrivals)
            if (arrivals[id].first)
                report_finding({"flag-left-set", true, {arrivals[id].first->sender}},
                               "flag %d is still set when the kernel ends: not all the cores that must set it do", id);
    }
    const UnitFlags* unit = pipes.unit_flags;
    if (unit && (unit->set[0] | unit->set[1] | unit->set[2] | unit->set[3]))
        report_finding({"flag-left-set", true, {unit->setter}},
                       "the unit flag of L0C is still set when the kernel ends, so the next Mmad there would hang; a "
                       "Fixpipe with unitFlag 3 must move out all that this wrote");
}

void check_state_restored(const Core& core)
{
    const Pipes& pipes = *core.pipes;
    for (int id = 0; id < FLAG_IDS; ++id)
        if (pipes.locks[id].origin)
            report_finding({"flag-left-set", true, {pipes.locks[id]}}, "mutex %d is still locked when the kernel ends", id);
    if (core.registers.atomic != Atomic::None && pipes.atomic_writer.origin)
        report_finding({"atomic-left-on", false, {pipes.atomic_writer}},
                       "the atomic mode of this write is still on when the kernel ends");
}

} // namespace

void check_for_hang()
{
    Stuck stuck = {};
    for (Core* core = chip.cores; core < chip.cores + chip.count; ++core) {
        Stuck cause = cause_in(*core);
        if (cause.record && (!stuck.record || suspicion(*cause.record) < suspicion(*stuck.record))) stuck = cause;
    }
    if (!stuck.record) return;
    const Record& wait = *stuck.record;
    if (wait.kind == Kind::FlagWait) report_flag_wait(stuck);
    if (wait.kind == Kind::Data) report_unit_flag_wait(stuck);
    if (wait.kind == Kind::MutexWait)
        stop_at({"hang", true, {stuck.place()}}, "waits for mutex %d, which nothing will unlock", wait.id);
    stop_at(
        {"hang", true, {stuck.place()}}, "waits for event %s_%s %d, %s", PIPE_NAMES[wait.id / EVENT_IDS],
        PIPE_NAMES[wait.pipe], wait.id % EVENT_IDS,
        suspicion(wait) ? "whose SetFlag stands behind a wait that depends on this one" : "which no SetFlag has set");
}

void check_signals_taken()
{
    for (const Core* core = chip.cores; core < chip.cores + chip.count; ++core)
        check_events_taken(*core), check_flags_taken(*core), check_state_restored(*core);
}

} // namespace cpu_model
