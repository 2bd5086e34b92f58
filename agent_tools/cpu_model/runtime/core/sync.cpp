// Events and flags. They order nothing here, but each wait must have its signal.
#include "cpu_model/sync.h"
#include "core.h"

namespace cpu_model {
namespace {

const char* const PIPE_NAMES[] = {"S", "V", "M", "MTE1", "MTE2", "MTE3", "ALL", "FIX"};
constexpr int ALL_OF_A_KIND = 0, BOTH_VECTORS = 1, CUBE_AND_VECTORS = 2, CUBE_AND_ONE_VECTOR = 4;
constexpr int SECOND_VECTOR = 16; // added to a flag's id in mode 4

int units_with(int pipe)
{
    return pipe == PIPE_V ? VECTOR : pipe == PIPE_M || pipe == PIPE_MTE1 || pipe == PIPE_FIX ? CUBE : EITHER;
}

// When every core of the running core's kind in [first, last) has signalled, takes one signal from each.
bool all_arrived(Core* first, Core* last, int mode, int id)
{
    ++core().arrivals[mode][id];
    for (Core* peer = first; peer < last; ++peer)
        if (peer->units == core().units && peer->arrivals[mode][id] == 0) return false;
    for (Core* peer = first; peer < last; ++peer) peer->arrivals[mode][id] -= peer->units == core().units;
    return true;
}

int checked_id(int mode, int id)
{
    if (mode != CUBE_AND_ONE_VECTOR) return id % 16; // the instruction has four bits for it
    require_arch(3510, "cross-core mode 4");
    require_range("flagId", id, 0, FLAG_IDS - 1);
    return id;
}

Signal& event_of(int from, int to, int id)
{
    if (id < 0 || id >= EVENT_IDS)
        warn(core().call, "the event id is outside 0..7, or uninitialised; the model takes its low three bits");
    return core().events[from][to][id & (EVENT_IDS - 1)];
}

[[noreturn]] void never_set(const Call& wait, const Signal& event)
{
    int index = &event - &core().events[0][0][0];
    core().call = wait;
    fault("waits for event %s_%s %d, which no SetFlag has set", PIPE_NAMES[index / EVENT_IDS / PIPES],
          PIPE_NAMES[index / EVENT_IDS % PIPES], index % EVENT_IDS);
}

void resume_loading()
{
    Postponed* next = core().postponed;
    core().stalled_on = nullptr, core().postponed = nullptr;
    while (Postponed* instruction = next) {
        next = instruction->next;
        instruction->run(instruction);
        free(instruction);
    }
}

} // namespace

void check_events_consumed()
{
    if (core().stalled_on) never_set(core().stalled_at, *core().stalled_on);
    for (int from = 0; from < PIPES; ++from)
        for (int to = 0; to < PIPES; ++to)
            for (int id = 0; id < EVENT_IDS; ++id) {
                const Signal& event = core().events[from][to][id];
                if (event.pending == 0) continue;
                core().call = event.sender;
                fault("event %s_%s %d is still set when the kernel ends: no WaitFlag takes it", PIPE_NAMES[from],
                      PIPE_NAMES[to], id);
            }
}

void sync::set_event(const Call& call, int from, int to, int id)
{
    if (!issue(call, units_with(from) & units_with(to))) return;
    if (from == PIPE_MTE2 && postpone([=] { set_event(call, from, to, id); })) return;
    Signal& event = event_of(from, to, id);
    if (core().stalled_on == &event) resume_loading();
    else event = {event.pending + 1, call};
}

// A wait holds up only its own pipe, so its SetFlag may come later in the program. Kernels with a single buffer do
// that to the loading pipe, whose instructions the model can therefore put off.
void sync::wait_event(const Call& call, int from, int to, int id)
{
    if (!issue(call, units_with(from) & units_with(to))) return;
    if (to == PIPE_MTE2 && postpone([=] { wait_event(call, from, to, id); })) return;
    Signal& event = event_of(from, to, id);
    if (event.pending) --event.pending;
    else if (to == PIPE_MTE2) core().stalled_on = &event, core().stalled_at = call;
    else if (from == PIPE_MTE2 && core().stalled_on) never_set(core().stalled_at, *core().stalled_on);
    else never_set(call, event);
}

void sync::set_flag(const Call& call, int mode, int id)
{
    issue(call, EITHER);
    id = checked_id(mode, id);
    Core &self = core(), *cube = self.cube, **vectors = self.vectors;
    int vector_count = !!vectors[0] + !!vectors[1];
    if (mode == ALL_OF_A_KIND || mode == BOTH_VECTORS) {
        Core* first = mode == ALL_OF_A_KIND ? chip.cores : vectors[0];
        Core* last = first + (mode == ALL_OF_A_KIND ? chip.count : vector_count);
        if (all_arrived(first, last, mode, id))
            for (Core* peer = first; peer < last; ++peer) peer->flags[0][id] += peer->units == self.units;
    } else if (mode == CUBE_AND_VECTORS) {
        if (&self == cube)
            for (int i = 0; i < vector_count; ++i) ++vectors[i]->flags[0][id];
        else if (cube && all_arrived(vectors[0], vectors[0] + vector_count, mode, id)) ++cube->flags[0][id];
    } else if (mode == CUBE_AND_ONE_VECTOR) {
        if (vector_count != 2) fault("mode 4 needs a kernel with one cube core and two vector cores a block");
        if (&self == cube) ++vectors[id / SECOND_VECTOR]->flags[1][id % SECOND_VECTOR];
        else ++cube->flags[1][id % SECOND_VECTOR + SECOND_VECTOR * self.registers.sub_block];
    } else {
        fault("there is no cross-core mode %d", mode);
    }
}

void sync::wait_flag(const Call& call, int mode, int id)
{
    issue(call, EITHER);
    int& signals = core().flags[mode == CUBE_AND_ONE_VECTOR][checked_id(mode, id)];
    block_until_signalled(&signals, id);
    --signals;
}

// Built from the same flags as on the device, where it reserves ids 11 to 14.
void sync::all_cores(const Call& call, bool vectors_only)
{
    constexpr int CUBES = 11, VECTORS_ARRIVED = 12, CUBES_ARRIVED = 13, VECTORS = 14;
    if (vectors_only) {
        if (issue(call, VECTOR)) set_flag(call, ALL_OF_A_KIND, VECTORS), wait_flag(call, ALL_OF_A_KIND, VECTORS);
    } else if (core().units == VECTOR) {
        set_flag(call, CUBE_AND_VECTORS, VECTORS_ARRIVED), wait_flag(call, CUBE_AND_VECTORS, CUBES_ARRIVED);
    } else {
        wait_flag(call, CUBE_AND_VECTORS, VECTORS_ARRIVED);
        set_flag(call, ALL_OF_A_KIND, CUBES), wait_flag(call, ALL_OF_A_KIND, CUBES);
        set_flag(call, CUBE_AND_VECTORS, CUBES_ARRIVED);
    }
}

void sync::lock(const Call& call, int pipe, int id, bool take)
{
    if (!issue(call, units_with(pipe))) return;
    require_arch(3510, "Mutex");
    require_range("the mutex id", id, 0, FLAG_IDS - 1);
    int& holder = core().lock_holders[id];
    if (take && holder) fault("mutex %d is still held by pipe %s", id, PIPE_NAMES[holder - 1]);
    if (!take && holder != pipe + 1) fault("mutex %d is not held by pipe %s", id, PIPE_NAMES[pipe]);
    holder = take ? pipe + 1 : 0;
}

} // namespace cpu_model
