// The cache between a core's scalar unit and GM, and the signals that cores send through GM.
// The model's memory is always current. This only keeps what the race checker needs to say when a device's is not.
#include "cpu_model/sync.h"
#include "races.h"

namespace cpu_model {
namespace {

constexpr int READS_THAT_MAKE_A_POLL = 1 << 13;

struct Release {
    Clock clock;
    int block;
};
Table<Release> releases; // the last small write to each block of GM

History as_written_back(History history, const uint8_t*)
{
    Stamp now = {lane_of(core(), PIPE_S), pipes().of[PIPE_S].time};
    History result = 0;
    for (; history; history = latest(history).earlier) {
        Access access = latest(history);
        if (access.in_cache && access.stamp.lane == now.lane) access.in_cache = false, access.stamp = now;
        result = extend(result, access);
    }
    return result;
}

void flush_line(uint64_t number, CacheLine& line)
{
    const uint8_t* start = reinterpret_cast<const uint8_t*>(number * CACHE_LINE);
    if (line.dirty) change_histories(start, CACHE_LINE, 1, as_written_back), release_through(start, CACHE_LINE);
    pipes().dirty_lines -= line.dirty;
    line.valid = line.dirty = false;
}

} // namespace

void sync::flush_cache(const Call& call, const void* address, bool whole)
{
    issue(call, EITHER);
    submit_order(PIPE_S, [=] {
        Pipes& self = pipes();
        ++self.of[PIPE_S].time;
        self.of[PIPE_S].known = released(PIPE_S);
        next_change();
        uint64_t number = uint64_t(address) / CACHE_LINE;
        if (whole) self.cache.each(flush_line), self.cache.clear();
        else if (CacheLine* line = self.cache.find(number)) flush_line(number, *line);
    });
}

// A core polls when it reads the same few places over and over, and writes nothing to GM.
void note_read(const uint8_t* memory)
{
    Polling& polling = pipes().polling;
    int at = 0;
    while (at < polling.count &&
           (polling.reads[at].origin != running_record->origin || polling.reads[at].byte != memory))
        ++at;
    if (at == Polling::MOST) at = polling.count = 0;
    if (at == polling.count) polling.reads[polling.count++] = {running_record->origin, memory, 0};
    int times = ++polling.reads[at].times;
    if (times == READS_THAT_MAKE_A_POLL || running_record->work->past_cache) running_record->origin->polls = true;
    polling.repeats = times > 1;
    polling.gives_way |= polling.repeats && running_record->origin->polls;
}

void release_through(const uint8_t* memory, int64_t bytes)
{
    Clock clock = released(running_record->pipe);
    for (uint64_t block = uint64_t(memory) / BLOCK; block * BLOCK < uint64_t(memory + bytes); ++block)
        releases[block] = {clock, pipes().block};
}

void acquire_through(const uint8_t* byte)
{
    const Release* release = releases.find(uint64_t(byte) / BLOCK);
    if (!release) return;
    Clock& known = pipes().of[running_record->pipe].known;
    known.join(release->clock.seen_from(release->block, pipes().block, core().registers.blocks));
}

void forget_releases() { releases.clear(); }

} // namespace cpu_model
