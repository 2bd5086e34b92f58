// Two accesses to a byte race if one changes it, and no chain of waits puts the end of one before the other's start.
#include "races.h"
#include "flow.h"

namespace cpu_model {
namespace {

// An instruction's accesses are checked in runs that are as long as they can be made.
struct Run {
    Space space;
    Use use;
    bool changes_nothing; // it writes what is there already
    const uint8_t *first, *end;
    flow::StepId step;
} runs[2];

// What is being checked.
Run checked;
Access current;
const Clock* cached_since;

int pipe_of(const Access& access)
{
    int lane = access.stamp.lane % PIPES;
    return lane == ISSUING ? PIPE_S : lane;
}

bool commute(Use one, Use other)
{
    auto keeps_value = [](Use use) { return use == Use::Read || use == Use::WriteBack; };
    return (keeps_value(one) && keeps_value(other)) || (one == other && one != Use::Write);
}

// An instruction may begin before the one before it in its pipe has ended.
Hazard hazard_in_pipe(const Access& earlier)
{
    switch (pipe_of(earlier)) {
        case PIPE_V:
            if (chip.arch == 2201) return Hazard::VectorBarrier;
            return flow::hazard_between(earlier.step, current.step);
        case PIPE_M: return earlier.slow_mmad ? Hazard::None : Hazard::PipeBarrier;
        case PIPE_MTE1: return Hazard::None;
        case PIPE_FIX:
            // Ascend C's Fixpipe begins with a barrier, on both chips. Its DataCopy and the builtins have none.
            if (!strcmp(current.origin->call.instruction, "Fixpipe")) return Hazard::None;
            if (pipes().unit_flags && earlier.stamp.time <= pipes().unit_flags->drained) return Hazard::OnlyUnitFlag;
            [[fallthrough]];
        default: return Hazard::PipeBarrier;
    }
}

// On a vector core the compiler puts flags between the scalar unit and the other pipes. They order more than this pair.
bool is_synchronized_by_compiler(const Access& earlier)
{
    Pipes& self = pipes();
    if (!earlier.automatic || !current.automatic) return false;
    if (pipe_of(current) == PIPE_S) return self.of[PIPE_S].known.join(released(pipe_of(earlier))), true;
    if (earlier.stamp.lane % PIPES != PIPE_S || earlier.stamp.time > running_record->scalar_time) return false;
    self.of[pipe_of(current)].known.near[self.first_lane + PIPE_S] = running_record->scalar_time;
    return true;
}

Hazard hazard_after(const Access& earlier)
{
    const Pipes& self = pipes();
    bool same_core = earlier.stamp.lane / PIPES == current.stamp.lane / PIPES;
    bool same_pipe = same_core && pipe_of(earlier) == pipe_of(current);
    if (same_pipe && (pipe_of(current) == PIPE_S || earlier.stamp.time == current.stamp.time)) return Hazard::None;
    if (earlier.in_cache) return Hazard::NotWrittenBack;
    if (!self.of[pipe_of(current)].known.covers(earlier.stamp, self.block)) {
        if (same_pipe) return hazard_in_pipe(earlier);
        if (!same_core) return Hazard::Race;
        if (!(earlier.unit_flag && current.unit_flag) && !is_synchronized_by_compiler(earlier)) return Hazard::Race;
    }
    bool stale = cached_since && current.use != Use::Write && !cached_since->covers(earlier.stamp, self.block);
    return stale ? Hazard::StaleCache : Hazard::None;
}

// A lane's newer access stands for its older one of the same kind: what comes after the one comes after both.
History without_own(History history)
{
    int depth = 0;
    History own = history;
    for (; own && !(latest(own).stamp.lane == current.stamp.lane && latest(own).use == current.use); ++depth)
        own = latest(own).earlier;
    if (!own) return history;
    History rest = latest(own).earlier;
    for (; depth--; history = latest(history).earlier) rest = extend(rest, latest(history));
    return rest;
}

bool hides_earlier(History history) { return history && latest(history).hides_earlier; }

// A write is harmless in any order if it stores what the last one did: the same constant, or in GM the same values.
// But it must also come after the accesses that the last write has made us forget.
bool repeats_last_write(History history)
{
    while (history && latest(history).use != Use::Write) history = latest(history).earlier;
    if (!history || current.use != Use::Write) return false;
    const Access& write = latest(history);
    bool same = checked.changes_nothing || (current.constant && write.constant == current.constant);
    return same && (!write.hides_earlier || write.stamp.lane == current.stamp.lane);
}

// Two cores may write the same values, which is why a history keeps both writes. A read then needs only one of them.
bool has_twin_write(History history, const Access& earlier)
{
    bool reads = current.use == Use::Read;
    if (!reads && (earlier.use != Use::Read || !repeats_last_write(history))) return false;
    for (; history; history = latest(history).earlier) {
        const Access& write = latest(history);
        if (write.use == Use::Write && (hazard_after(write) == Hazard::None) == reads)
            return earlier.use == (reads ? Use::Write : Use::Read);
    }
    return false;
}

History check(History history, const uint8_t* byte)
{
    bool replaces = current.use == Use::Write;
    if (!history && current.use == Use::Read && checked.space != Space::GM) note_blind_read(checked.space);
    for (History at = history; at; at = latest(at).earlier) {
        const Access& earlier = latest(at);
        if (commute(earlier.use, current.use)) continue;
        Hazard hazard = hazard_after(earlier);
        if (hazard == Hazard::None) continue;
        if (((earlier.use == Use::Write || current.constant) && repeats_last_write(history)) ||
            (checked.space == Space::GM && has_twin_write(history, earlier)))
            hazard = Hazard::SameValue, replaces = false;
        report_conflict({hazard, earlier, current, checked.space, byte, checked.end, history});
        if (hazard == Hazard::Race && earlier.maybe_flag && current.maybe_flag && current.use == Use::Read)
            acquire_through(byte);
    }
    current.hides_earlier = replaces ? history != 0 : hides_earlier(history);
    return extend(replaces ? 0 : without_own(history), current);
}

void check_run(const Run& run)
{
    const Record& record = *running_record;
    const Work& work = *record.work;
    checked = run;
    current.origin = record.origin, current.use = run.use, current.stamp = running_stamp();
    if (record.pipe == PIPE_S && run.use != Use::Read)
        current.stamp = {lane_of(core(), PIPE_S), pipes().of[PIPE_S].time};
    current.step = run.step;
    current.constant = work.constant;
    current.in_cache = record.pipe == PIPE_S && run.space == Space::GM && run.use != Use::Read && !work.past_cache;
    // The compiler follows tensors, and Reg code has pointers. The vendor's own Reg code is called with tensors.
    bool in_reg_code = flow::in_users_function() || (work.vector_register && record.origin->call.site.line);
    bool by_pointer = work.through_pointer || (in_reg_code && record.pipe == PIPE_V);
    current.automatic = chip.auto_sync && core().units == VECTOR && !by_pointer;
    current.unit_flag = work.unit_flag && run.space == Space::L0C;
    current.slow_mmad = record.pipe == PIPE_M && work.pieces >= 10;
    current.maybe_flag = run.space == Space::GM && work.pieces == 1 &&
                         work.piece_bytes <= (run.use == Use::Read ? LARGEST_POLL : LARGEST_SIGNAL);
    // What was learnt of a history holds only for the same kind of access.
    static int kinds[2];
    int writes = run.use != Use::Read, kind = (int(run.use) * SPACES + int(run.space)) * 2 + run.changes_nothing;
    if (kinds[writes] != kind) kinds[writes] = kind, next_change();
    change_histories(run.first, run.end - run.first, writes, check);
    if (writes && run.space == Space::GM) pipes().polling = {};
    if (writes && (run.space == Space::GM || (record.pipe != PIPE_S && !pipes().polling.repeats))) note_progress();
    if (run.use >= Use::Add && run.use <= Use::Min) pipes().atomic_writer = running_place("writes");
    if (!current.maybe_flag) return;
    if (!writes) note_read(run.first);
    else if (!current.in_cache) release_through(run.first, run.end - run.first);
}

void check_cached(const Run& run)
{
    CacheLine& line = pipes().cache[uint64_t(run.first) / CACHE_LINE];
    cached_since = line.valid ? &line.filled : nullptr;
    if (run.use != Use::Read && !line.dirty) {
        const uint8_t* start = run.first - uint64_t(run.first) % CACHE_LINE;
        check_run({run.space, Use::WriteBack, false, start, run.first});
        check_run({run.space, Use::WriteBack, false, run.end, start + CACHE_LINE});
        line.dirty = true, ++pipes().dirty_lines;
    }
    check_run(run);
    cached_since = nullptr;
    if (!line.valid) line.valid = true, line.filled = pipes().of[PIPE_S].known;
}

void watch_scalar(Run run)
{
    if (run.use != Use::Read) ++pipes().of[PIPE_S].time;
    if (run.space != Space::GM || running_record->work->past_cache) return check_run(run);
    for (const uint8_t* end = run.end; run.first < end; run.first = run.end) {
        run.end = run.first + lesser(end - run.first, CACHE_LINE - uint64_t(run.first) % CACHE_LINE);
        check_cached(run);
    }
}

} // namespace

void watch_access(Space space, const uint8_t* memory, int64_t bytes, Use use, bool changes_nothing)
{
    if (running_record->pipe == PIPE_S) return watch_scalar({space, use, changes_nothing, memory, memory + bytes});
    Run& run = runs[use != Use::Read];
    if (run.end == memory && run.space == space && run.use == use && run.changes_nothing == changes_nothing)
        return void(run.end += bytes);
    if (run.first != run.end) check_run(run);
    run = {space, use, changes_nothing, memory, memory + bytes, flow::running_step()};
}

void watch_late(const Origin* origin, uint32_t step, const uint8_t* memory, int64_t bytes)
{
    const Record* store = running_record;
    Record load = *store;
    load.origin = origin, running_record = &load;
    check_run({Space::UB, Use::Read, false, memory, memory + bytes, step});
    running_record = store;
    next_change();
}

void finish_watching()
{
    for (Run& run : runs) {
        if (run.first != run.end) check_run(run);
        run = {};
    }
    next_change();
    collect_histories();
}

void forget_accesses()
{
    runs[0] = runs[1] = {}, cached_since = nullptr;
    forget_histories(), forget_releases(), forget_postponed_conflicts();
}

} // namespace cpu_model
