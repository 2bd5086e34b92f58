// Counts how far a launch goes on its busiest core, so that a verdict can say what it covered.
#include "core.h"

namespace cpu_model {
namespace {

struct Reach {
    int tiles, steps, stores, signals[2 * FLAG_IDS];
    int most_steps;
};

Reach* reaches;

void raise_to(int& most, int value) { most = value > most ? value : most; }

} // namespace

void begin_reach() { reaches = static_cast<Reach*>(calloc(chip.count, sizeof(Reach))); }

void note_reach(const Record& record)
{
    if (!reaches) return;
    Reach& reach = reaches[&core() - chip.cores];
    if (record.kind == Kind::FlagWait) ++reach.signals[record.id % (2 * FLAG_IDS)];
    if (!record.work) return;
    if (record.pipe == PIPE_M) raise_to(reach.most_steps, ++reach.steps);
    if (record.pipe == PIPE_FIX && record.work->src.space == Space::L0C)
        reach.tiles += reach.steps > 0, reach.steps = 0;
    if (record.pipe == PIPE_MTE3 && record.work->src.space == Space::UB && record.work->dst.space == Space::GM)
        ++reach.stores;
}

void report_reach(const Call& call, int blocks)
{
    int tiles = 0, steps = 0, stores = 0, signals = 0;
    for (const Reach* reach = reaches; reach < reaches + chip.count; ++reach) {
        raise_to(tiles, reach->tiles), raise_to(steps, reach->most_steps), raise_to(stores, reach->stores);
        for (int count : reach->signals) raise_to(signals, count);
    }
    free(reaches), reaches = nullptr;
    char counts[128];
    snprintf(counts, sizeof counts, "blocks=%d tiles=%d steps=%d stores=%d signals=%d", blocks, tiles, steps, stores,
             signals);
    if (getenv("CPU_MODEL_LOG")) report("reach", call, "", counts);
}

// A small input, such as a scale or a list of groups, may well be all one number.
void note_input(const void* data, int64_t bytes)
{
    constexpr int64_t LEAST_BYTES = 4096, WORD = 8;
    if (bytes < LEAST_BYTES || !getenv("CPU_MODEL_LOG")) return;
    const uint8_t *first = static_cast<const uint8_t*>(data), zeros[WORD] = {};
    static int varied, constant, zero;
    ++(memcmp(first, first + WORD, bytes - WORD) ? varied : memcmp(first, zeros, WORD) ? constant : zero);
    char counts[96];
    snprintf(counts, sizeof counts, "varied_inputs=%d constant_inputs=%d zero_inputs=%d", varied, constant, zero);
    report("reach", {"", {}}, "", counts);
}

int cores_on_offer(int arch)
{
    if (getenv("CPU_MODEL_LOG")) report("reach", {"", {}}, "", "asked_for_cores=1");
    const char* chosen = getenv("CPU_MODEL_CUBE_CORES");
    return chosen && *chosen ? atoi(chosen) : cube_cores(arch);
}

} // namespace cpu_model

// `low + rand() / RAND_MAX * (high - low)` in integers is always `low`. Asked to, this makes it `high` half the time.
// Otherwise it is the C library's own sequence, which rand() shares with random().
extern "C" __attribute__((weak)) int rand() noexcept
{
    static const bool reaches_its_limit = getenv("CPU_MODEL_RAND_MAX");
    long number = random();
    return reaches_its_limit && number >> 15 & 1 ? RAND_MAX : number;
}
