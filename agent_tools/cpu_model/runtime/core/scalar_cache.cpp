// The cache between a core's scalar unit and GM, and the signals that cores send through GM.
// The model's memory is always current. This only keeps what the race checker needs to say when a device's is not.
#include "cpu_model/sync.h"
#include "races.h"

namespace cpu_model {
namespace {

constexpr int READS_THAT_MAKE_A_POLL = 1 << 13, POLLS_THAT_MAKE_A_HANG = 1 << 20;

struct Release {
    Clock clock;
    int block;
};
Table<Release> releases; // the last small write to each block of GM

struct Block {
    uint8_t bytes[BLOCK];
};
Table<Block> overwritten; // what each byte of GM held before its last small write
int polls_in_vain;        // by all cores, since one of them did anything else

// A read that came early has taken the signal all the same, so the clocks cannot tell that it is repeated.
Table<bool> early_reads;

bool is_signal_in_flight(History history, bool was_early)
{
    while (history && latest(history).use == Use::Read) history = latest(history).earlier;
    if (!history) return false;
    const Access& write = latest(history);
    bool is_own = write.stamp.lane / PIPES == lane_of(core(), PIPE_S) / PIPES;
    return write.maybe_flag && !write.in_cache && write.use != Use::WriteBack && !is_own &&
           (was_early || !pipes().of[running_record->pipe].known.covers(write.stamp, pipes().block));
}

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
    if (!polling.gives_way) polls_in_vain = 0;
    else if (++polls_in_vain > POLLS_THAT_MAKE_A_HANG)
        stop_at({"hang", true, {running_place("reads")}}, "waits for a value in GM that no core will write");
}

void note_progress() { polls_in_vain = 0; }

void keep_overwritten(const uint8_t* memory, int64_t bytes)
{
    const Work& work = *running_record->work;
    if (work.pieces != 1 || work.piece_bytes > LARGEST_SIGNAL) return;
    for (const uint8_t* byte = memory; byte < memory + bytes; ++byte)
        overwritten[uint64_t(byte) / BLOCK].bytes[uint64_t(byte) % BLOCK] = *byte;
}

// A poll whose signal is there at once looks like any other read. On a device it may as well come too early, so
// here it does, until it has shown that it polls. A read that does not is a race whatever it gets.
uint8_t* as_seen_early(uint8_t* memory, int64_t bytes)
{
    static uint8_t early[LARGEST_POLL];
    const Work& work = *running_record->work;
    if (!overwritten.count() || running_record->origin->polls || work.pieces != 1 || work.piece_bytes > LARGEST_POLL ||
        bytes > LARGEST_POLL)
        return memory;
    uint8_t* seen = memory;
    uint64_t key = (uint64_t(running_record->origin) * 65599 + uint64_t(memory)) * 65599 + lane_of(core(), PIPE_S);
    for (int64_t at = 0; at < bytes; ++at) {
        const Block* block = overwritten.find(uint64_t(memory + at) / BLOCK);
        if (!block) at += BLOCK - 1 - uint64_t(memory + at) % BLOCK;
        if (!block || !is_signal_in_flight(history_at(memory + at), early_reads.find(key))) continue;
        if (seen == memory) seen = static_cast<uint8_t*>(memcpy(early, memory, bytes)), early_reads[key] = true;
        seen[at] = block->bytes[uint64_t(memory + at) % BLOCK];
    }
    return seen;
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

void forget_releases() { releases.clear(), overwritten.clear(), early_reads.clear(), note_progress(); }

} // namespace cpu_model
