// Synchronization between cores. Each flag is a counter in the core that waits for it.
#include "core.h"
#include "cpu_model/sync.h"

namespace cpu_model {
namespace {

constexpr int ALL_OF_A_KIND = 0, BOTH_VECTORS = 1, CUBE_AND_VECTORS = 2, CUBE_AND_ONE_VECTOR = 4;
constexpr int SECOND_VECTOR = 16; // added to a flag's id in mode 4

int checked_id(int mode, int id)
{
    if (mode != CUBE_AND_ONE_VECTOR) return id % 16; // the instruction has four bits for it
    require_arch(3510, "cross-core mode 4");
    require_range("flagId", id, 0, FLAG_IDS - 1);
    return id;
}

// The counter stays in its range in every order only if this signal comes after the wait for the fifteenth before it.
void count_up(Core& receiver, bool mode_4, int id, const Clock& clock)
{
    Counter& counter = receiver.pipes->flags[mode_4][id];
    bool may_overflow =
        counter.sent >= FLAG_LIMIT && (counter.sent - counter.taken >= FLAG_LIMIT ||
                                       !clock.covers(counter.takers[counter.sent % FLAG_LIMIT], receiver.pipes->block));
    if (may_overflow && !chip.has_server)
        report_finding({"flag-overflow", true, {running_place("sets")}},
                       "can set flag %d for the 16th time before %s has waited for it once, and its counter holds only "
                       "15; wait for a flag in the other direction at least every 15 times",
                       id, receiver.name);
    counter.send(clock, running_place("sets"));
}

// When every core of the running core's kind in [first, last) has signalled, takes one signal from each.
bool all_arrived(Core* first, Core* last, int mode, int id, Clock& clock)
{
    pipes().arrivals[mode][id].send(clock, running_place("sets"));
    for (Core* peer = first; peer < last; ++peer)
        if (peer->units == core().units && !peer->pipes->arrivals[mode][id].first) return false;
    clock = Clock();
    for (Core* peer = first; peer < last; ++peer) {
        if (peer->units != core().units) continue;
        Channel& arrived = peer->pipes->arrivals[mode][id];
        if (mode == ALL_OF_A_KIND) clock.gather(arrived.first->clock, peer->pipes->block, peer->registers.blocks);
        else clock.join(arrived.first->clock);
        arrived.drop_first();
    }
    return true;
}

void deliver(int mode, int id, Clock clock)
{
    Core &self = core(), *cube = self.cube, **vectors = self.vectors;
    int vector_count = !!vectors[0] + !!vectors[1];
    if (mode == ALL_OF_A_KIND || mode == BOTH_VECTORS) {
        Core* first = mode == ALL_OF_A_KIND ? chip.cores : vectors[0];
        Core* last = first + (mode == ALL_OF_A_KIND ? chip.count : vector_count);
        if (!all_arrived(first, last, mode, id, clock)) return;
        for (Core* peer = first; peer < last; ++peer) {
            if (mode == ALL_OF_A_KIND) clock.move_to(peer->pipes->block);
            if (peer->units == self.units) count_up(*peer, false, id, clock);
        }
    } else if (mode == CUBE_AND_ONE_VECTOR) {
        if (&self == cube) count_up(*vectors[id / SECOND_VECTOR], true, id % SECOND_VECTOR, clock);
        else count_up(*cube, true, id % SECOND_VECTOR + SECOND_VECTOR * self.registers.sub_block, clock);
    } else if (&self == cube) {
        for (int i = 0; i < vector_count; ++i) count_up(*vectors[i], false, id, clock);
    } else if (cube && all_arrived(vectors[0], vectors[0] + vector_count, mode, id, clock)) {
        count_up(*cube, false, id, clock);
    }
}

void check_cores(int mode)
{
    if (mode < 0 || mode == 3 || mode > CUBE_AND_ONE_VECTOR) fault("there is no cross-core mode %d", mode);
    if (!chip.has_flags)
        fault("cores cannot signal one another in a kernel declared __vector__ or __cube__; use __mix__");
    if (mode == CUBE_AND_ONE_VECTOR && !(core().cube && core().vectors[1]))
        fault("mode 4 needs a kernel with one cube core and two vector cores a block");
    int blocks = core().registers.blocks, most = cube_cores(chip.arch) * (core().cube ? 1 : 2);
    if (mode == ALL_OF_A_KIND && blocks > most)
        fault("waits for all %d blocks, but the chip runs only %d at a time, so the kernel hangs", blocks, most);
}

} // namespace

void sync::set_flag(const Call& call, int mode, int pipe, int id)
{
    issue(call, EITHER);
    id = checked_id(mode, id);
    check_cores(mode);
    if (pipe == PIPE_ALL || (pipe == PIPE_S && mode != CUBE_AND_ONE_VECTOR))
        fault("cannot set a flag of mode %d on %s", mode, pipe == PIPE_S ? "PIPE_S" : "PIPE_ALL");
    submit_order(pipe, [=] { deliver(mode, id, released(pipe)); }, {Effect::Flag, uint8_t(mode), uint8_t(id)});
}

// On 2201 the wait stops the whole core, whichever pipe it names.
void sync::wait_flag(const Call& call, int mode, int pipe, int id)
{
    issue(call, EITHER);
    if (chip.arch == 2201) mode = ALL_OF_A_KIND, pipe = PIPE_S;
    if (pipe == PIPE_ALL) fault("cannot wait for a flag on PIPE_ALL");
    id = checked_id(mode, id);
    await(Kind::FlagWait, pipe, pipes().flags[mode == CUBE_AND_ONE_VECTOR][id], id);
    // The other pipes may go on, but the order that the author had in mind gives the clearest report.
    if (!order_seed) stall(1 << pipe, true);
}

// Built from the same flags as on the device, where it reserves ids 11 to 14.
void sync::all_cores(const Call& call, bool vectors_only)
{
    constexpr int CUBES = 11, VECTORS_ARRIVED = 12, CUBES_ARRIVED = 13, VECTORS = 14;
    if (!issue(call, vectors_only ? VECTOR : EITHER)) return;
    auto set = [&](int mode, int id) { set_flag(call, mode, core().units == VECTOR ? PIPE_MTE3 : PIPE_FIX, id); };
    auto wait = [&](int id) { wait_flag(call, ALL_OF_A_KIND, PIPE_S, id); };
    barrier(call, PIPE_ALL);
    if (vectors_only) set(ALL_OF_A_KIND, VECTORS), wait(VECTORS);
    else if (core().units == VECTOR) set(CUBE_AND_VECTORS, VECTORS_ARRIVED), wait(CUBES_ARRIVED);
    else wait(VECTORS_ARRIVED), set(ALL_OF_A_KIND, CUBES), wait(CUBES), set(CUBE_AND_VECTORS, CUBES_ARRIVED);
}

} // namespace cpu_model
