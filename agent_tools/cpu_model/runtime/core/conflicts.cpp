// Puts a conflict between two accesses into words.
#include "races.h"

namespace cpu_model {
namespace {

constexpr int MOST_POSTPONED = 128;

// Conflicts that are none if one of their instructions turns out to poll.
Conflict postponed[MOST_POSTPONED];
int postponed_count;

Place place_of(const Access& access)
{
    static const char* const verbs[] = {"reads", "adds to", "updates", "updates", "writes back", "writes"};
    return {access.origin, access.stamp.lane, verbs[int(access.use)]};
}

bool on_one_core(const Conflict& conflict)
{
    return conflict.earlier.stamp.lane / PIPES == conflict.later.stamp.lane / PIPES;
}

struct Wording {
    const char *rule, *why;
    bool is_error;
};

Wording wording_of(const Conflict& conflict)
{
    const char* unordered = "and nothing orders the two";
    if (conflict.earlier.use == Use::WriteBack || conflict.later.use == Use::WriteBack)
        return {"shared-cache-line", "and a cache line is written back whole", true};
    switch (conflict.hazard) {
        case Hazard::SameValue: return {"same-value", "in no fixed order, but the values do not change", false};
        case Hazard::VectorBarrier: return {"vector-barrier", "with no barrier between them", !chip.auto_sync};
        // The docs give no rule for the Fixpipe buffer, and the vendor's own example fills and uses it with no barrier.
        case Hazard::PipeBarrier: return {"pipe-barrier", "with no barrier between them", conflict.space != Space::FB};
        case Hazard::OnlyUnitFlag: return {"unit-flag-order", "with only the unit flag of L0C between them", false};
        case Hazard::MemoryBarrier: return {"reg-barrier", unordered, true};
        case Hazard::StoreAfterUsedLoad: return {"reg-barrier", "with only another store between them", false};
        case Hazard::OnlySameRegister: return {"reg-barrier", "with only the reuse of a register between them", false};
        case Hazard::NotWrittenBack: return {"cache-not-written-back", "but only into that core's cache", true};
        case Hazard::StaleCache: return {"stale-cache", "after this core's cache took its copy", true};
        default: return {on_one_core(conflict) ? "pipe-race" : "core-race", unordered, true};
    }
}

Finding finding_of(const Conflict& conflict)
{
    Wording wording = wording_of(conflict);
    return {wording.rule,
            wording.is_error,
            {place_of(conflict.later), place_of(conflict.earlier), conflict.wait_of_other_pipe}};
}

// Names the memory, and returns its start.
const uint8_t* name_memory(const Conflict& conflict, char* name, size_t room)
{
    snprintf(name, room, "%s", name_of(conflict.space));
    for (const Core* owner = chip.cores; owner < chip.cores + chip.count && conflict.space != Space::GM; ++owner) {
        const uint8_t* start = owner->memory[int(conflict.space)];
        if (start && uint64_t(conflict.first - start) < uint64_t(room_in(conflict.space))) return start;
    }
    const Buffer* buffer = find_buffer(int64_t(conflict.first));
    if (buffer && buffer->allocated.line)
        snprintf(name, room, "the GM buffer of %ld bytes from %s:%d", buffer->bytes, buffer->allocated.file,
                 buffer->allocated.line);
    else if (buffer) snprintf(name, room, "a GM buffer of %ld bytes", buffer->bytes);
    return buffer ? buffer->start : nullptr;
}

void describe(const Conflict& conflict)
{
    Finding finding = finding_of(conflict);
    char memory[320], core[48] = "";
    finding.memory = memory;
    finding.first = conflict.first - name_memory(conflict, memory, sizeof memory);
    finding.last = finding.first + (conflict.end - conflict.first) - 1;
    const GivenBuffer* given = given_buffer(core_of(conflict.later.stamp.lane), finding.first);
    finding.in_queue = conflict.space == Space::UB && given && given->of_queue;
    const Place &later = finding.places[0], &earlier = finding.places[1];
    if (!on_one_core(conflict)) snprintf(core, sizeof core, " of %s", core_of(earlier.lane).name);
    report_finding(finding, "%s bytes %ld..%ld of %s on %s, which %s %s on %s%s, %s", later.verb, finding.first,
                   finding.last, memory, PIPE_NAMES[later.lane % PIPES], earlier.origin->call.instruction, earlier.verb,
                   PIPE_NAMES[earlier.lane % PIPES], core, wording_of(conflict).why);
}

// Which of two cores runs first is chance. A read that found nothing written was meant to come second.
bool reads_too_early(const Conflict& conflict)
{
    if (on_one_core(conflict)) return false;
    for (History at = conflict.history; at; at = latest(at).earlier)
        if (latest(at).use != Use::Read) return false;
    return true;
}

// On 3510 a wait holds only the pipe that it names, and it is easy to name the wrong one.
Place wait_of_other_pipe(const Conflict& conflict)
{
    if (on_one_core(conflict) || conflict.hazard != Hazard::Race) return {};
    for (const Pipe& pipe : pipes().of)
        if (pipe.last_flag_wait.origin && pipe.known.covers(conflict.earlier.stamp, pipes().block))
            return pipe.last_flag_wait;
    return {};
}

} // namespace

void report_conflict(const Conflict& found)
{
    Conflict conflict = found;
    conflict.wait_of_other_pipe = wait_of_other_pipe(found);
    bool found_late = (found.hazard == Hazard::MemoryBarrier || found.hazard == Hazard::StoreAfterUsedLoad) &&
                      found.later.step < found.earlier.step;
    if (found_late || (!conflict.wait_of_other_pipe.origin && reads_too_early(found)))
        conflict.earlier = found.later, conflict.later = found.earlier;
    // The vendor's own functions count on the compiler's barriers, and a user can do nothing about that.
    if (found.hazard == Hazard::VectorBarrier && chip.auto_sync && !found.later.origin->call.site.line) return;
    if (is_known(finding_of(conflict))) return;
    bool may_be_signal =
        found.earlier.maybe_flag && found.later.maybe_flag && found.hazard == Hazard::Race && !on_one_core(found);
    for (int i = 0; i < postponed_count && may_be_signal; ++i)
        if (postponed[i].earlier.origin == conflict.earlier.origin &&
            postponed[i].later.origin == conflict.later.origin)
            return;
    conflict.end = conflict.first + 1;
    while (conflict.end < found.end && history_at(conflict.end) == found.history) ++conflict.end;
    if (may_be_signal && postponed_count < MOST_POSTPONED) postponed[postponed_count++] = conflict;
    else describe(conflict);
}

void report_postponed_conflicts()
{
    for (int i = 0; i < postponed_count; ++i)
        if (!postponed[i].earlier.origin->polls && !postponed[i].later.origin->polls) describe(postponed[i]);
    postponed_count = 0;
}

void forget_postponed_conflicts() { postponed_count = 0; }

} // namespace cpu_model
