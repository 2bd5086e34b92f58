// Synchronization inside a core: events, barriers and mutexes.
#include "cpu_model/sync.h"
#include "core.h"
#include "flow.h"

namespace cpu_model {
namespace {

int event_id(int id)
{
    // An id that was computed is small. One that was never given a value is the same at its set and its wait.
    if (id >= EVENT_IDS && id < 8 * EVENT_IDS) require_range("the event id", id, 0, EVENT_IDS - 1);
    if (id < 0 || id >= EVENT_IDS)
        warn(core().call, "the event id is outside 0..7, or uninitialised; the model takes its low three bits");
    return id & (EVENT_IDS - 1);
}

void signal_after(int pipe, Channel& channel)
{
    ++channel.sets_issued;
    submit_order(pipe, [pipe, channel = &channel] { channel->send(released(pipe), running_place("sets")); },
                 {Effect::Signal, .channel = &channel});
}

// Two sets with no wait between them in the program are sound if the second stands behind a wait of its own pipe,
// which lets the first be taken.
void check_second_set(int from, int to, int id, const Origin* earlier)
{
    const Channel& event = pipes().events[from][to][id];
    if (!event.first && pipes().of[from].known.covers(event.last_taker, pipes().block)) return;
    Place here = running_place("sets");
    report_finding({"event-set-twice", true, {here, {earlier, here.lane, "sets"}}},
                   "sets event %s_%s %d again, with no WaitFlag since the last SetFlag; an event is one bit",
                   PIPE_NAMES[from], PIPE_NAMES[to], id);
}

} // namespace

int units_with(int pipe)
{
    if (pipe == PIPE_V || (pipe == PIPE_MTE3 && chip.arch == 3510)) return VECTOR;
    return pipe == PIPE_M || pipe == PIPE_MTE1 || pipe == PIPE_FIX ? CUBE : EITHER;
}

void sync::set_event(const Call& call, int from, int to, int id)
{
    if (!issue(call, units_with(from) & units_with(to))) return;
    id = event_id(id);
    Channel& event = pipes().events[from][to][id];
    const Origin*& last_set = pipes().last_sets[from][to][id];
    if (event.sets_issued > event.waits_issued)
        submit_order(from, [=, earlier = last_set] { check_second_set(from, to, id, earlier); });
    last_set = pipes().issuing;
    signal_after(from, event);
}

// A wait holds up only its own pipe, so its SetFlag may come later in the program.
void sync::wait_event(const Call& call, int from, int to, int id)
{
    if (!issue(call, units_with(from) & units_with(to))) return;
    id = event_id(id);
    await(Kind::EventWait, to, pipes().events[from][to][id], from * EVENT_IDS + id);
}

void sync::barrier(const Call& call, int pipe)
{
    if (!issue(call, units_with(pipe))) return;
    if (pipe == PIPE_S && chip.arch == 3510) fault("there is no barrier for PIPE_S, which keeps its own order");
    if (pipe == PIPE_S) return;
    if (pipe != PIPE_ALL)
        return submit_order(pipe, [pipe] { pipes().of[pipe].known = released(pipe); }, {Effect::Barrier});
    stall(-1, false);
    auto join_all = [] {
        for (int each = 0; each < PIPES; ++each) pipes().of[PIPE_S].known.join(released(each));
    };
    submit_order(PIPE_S, join_all, {Effect::Barrier});
}

void sync::vector_function(const Call& call, bool begins, bool is_vendors)
{
    if (!issue(call, VECTOR)) return;
    submit_order(PIPE_V, [] {});
    if (begins) flow::enter_function(is_vendors);
    else flow::leave_function();
}

void sync::memory_barrier(const Call& call, int earlier, int later)
{
    if (!issue(call, VECTOR)) return;
    submit_order(PIPE_V, [] {});
    flow::barrier(earlier, later);
}

void sync::lock(const Call& call, int pipe, int id, bool take)
{
    if (!issue(call, units_with(pipe))) return;
    require_arch(3510, "Mutex");
    require_range("the mutex id", id, 0, FLAG_IDS - 1);
    Place& held = pipes().locks[id];
    if (take && held.origin) fault("mutex %d is still held by pipe %s", id, PIPE_NAMES[held.lane % PIPES]);
    if (!take && (!held.origin || held.lane % PIPES != pipe))
        fault("mutex %d is not held by pipe %s", id, PIPE_NAMES[pipe]);
    held = {take ? pipes().issuing : nullptr, lane_of(core(), pipe), "locks"};
    Channel& mutex = pipes().mutexes[id];
    if (!take) signal_after(pipe, mutex);
    else if (mutex.sets_issued) await(Kind::MutexWait, pipe, mutex, id);
}

} // namespace cpu_model
