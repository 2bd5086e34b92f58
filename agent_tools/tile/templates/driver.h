// Makes the calls listed in a file and reports what each read and wrote. It judges nothing.
#pragma once

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>

#include "cpu_model/harness.h"

namespace tile_check {

using cpu_model::Space;
using Call = void (*)(const int64_t* numbers);

constexpr int64_t GM_BYTES = int64_t(1) << 30, MOST_ACCESSES = 1 << 19, MOST_MARKS = 1 << 16, SECONDS_A_CALL = 2;
constexpr int SECOND_UB = int(Space::Unset), SPACE_SHIFT = 40;

struct Access { int64_t start, end, line; };
struct Log { Access accesses[MOST_ACCESSES]; int64_t count; };
struct Request { int64_t call, table, l0c_table, shift, count, loads; };

inline uint8_t *bases[SECOND_UB + 1], *tables, reached[MOST_MARKS];
inline int64_t table_bytes, marks[MOST_MARKS], mark_count;
inline Log reads, writes, runs;
inline Request request;

inline void reach(int mark)
{
    if (!reached[mark]) reached[mark] = 1, marks[mark_count++] = mark;
}

inline bool decide(int mark, bool outcome)
{
    reach(mark + outcome);
    return outcome;
}

template <class T>
AscendC::GlobalTensor<T> in_gm(int64_t address)
{
    AscendC::GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(reinterpret_cast<T*>(bases[0] + address));
    return tensor;
}

// A source gets its data only when it is read, so a long stride costs nothing.
inline void fill(uint8_t* memory, int64_t offset, int64_t bytes, int64_t table)
{
    for (int64_t done = 0; done < bytes;) {
        int64_t from = (offset + done + 8 * request.shift) % table_bytes, count = table_bytes - from;
        if (count > bytes - done) count = bytes - done;
        memcpy(memory + done, tables + table * table_bytes + from, count);
        done += count;
    }
}

inline void observe(const cpu_model::Call& call, Space space, uint8_t* memory, int64_t bytes, bool write)
{
    if (!bytes) return;
    int64_t index = int(space);
    if (space == Space::UB && uint64_t(memory - bases[index]) >= uint64_t(cpu_model::capacity(space))) index = SECOND_UB;
    int64_t offset = memory - bases[index], start = index << SPACE_SHIFT | offset;
    if (!write && !request.loads) fill(memory, offset, bytes, space == Space::L0C ? request.l0c_table : request.table);
    Log& log = write ? writes : reads;
    Access* next = log.accesses + log.count;
    if (log.count && next[-1].end == start && next[-1].line == call.site.line) next[-1].end += bytes;
    else if (log.count == MOST_ACCESSES) cpu_model::fail(call, "makes far more accesses than the tile has blocks");
    else *next = {start, start + bytes, call.site.line}, ++log.count;
}

inline void merge_writes()
{
    memcpy(runs.accesses, writes.accesses, writes.count * sizeof(Access));
    qsort(runs.accesses, writes.count, sizeof(Access), [](const void* a, const void* b) {
        int64_t first = static_cast<const Access*>(a)->start, second = static_cast<const Access*>(b)->start;
        return (first > second) - (first < second);
    });
    runs.count = 0;
    for (Access *run = runs.accesses, *next = run; run < runs.accesses + writes.count; ++run) {
        if (!runs.count || next[-1].end < run->start) *next++ = *run, ++runs.count;
        else if (next[-1].end < run->end) next[-1].end = run->end;
    }
}

inline void report(const cpu_model::Fault* fault, FILE* out)
{
    if (fault) reads.count = writes.count = 0;
    merge_writes();
    auto first = [](const Access& run) { return run.start & ~7; };
    auto length = [&](const Access& run) { return (run.end + 7 & ~7) - first(run); };
    int64_t contents = 0;
    for (int64_t i = 0; i < runs.count; ++i) contents += length(runs.accesses[i]);
    char message[768] = "";
    if (fault) snprintf(message, sizeof message, "%s: %s", fault->instruction, fault->message);
    const auto& left = cpu_model::registers();
    int mode = left.atomic != cpu_model::Atomic::None ? 1 : left.mask_counts ? 2 : 0;
    int64_t head[] = {int64_t(strlen(message)), fault && fault->not_modelled, fault ? fault->line : 0,
                      left.unit_flag, mode, mark_count, reads.count, writes.count, runs.count, contents};
    fwrite(head, sizeof head, 1, out);
    fwrite(marks, sizeof *marks, mark_count, out);
    Log* logs[] = {&reads, &writes, &runs};
    for (Log* log : logs) fwrite(log->accesses, sizeof(Access), log->count, out);
    for (int64_t i = 0; i < runs.count; ++i) {
        int64_t start = first(runs.accesses[i]), index = start >> SPACE_SHIFT;
        fwrite(bases[index] + (start - (index << SPACE_SHIFT)), 1, length(runs.accesses[i]), out);
    }
    fwrite(message, 1, head[0] + 7 & ~7, out);
    fflush(out);
}

// Puts a request's own data in place. The rest of the chip's memory holds NaN, whatever ran before.
inline bool load(FILE* in)
{
    for (int space = int(Space::L1); space <= int(Space::UB); ++space)
        memset(bases[space], 0xff, cpu_model::capacity_on(__NPU_ARCH__, Space(space)));
    for (int64_t i = 0, place[2]; i < request.loads; ++i) {
        if (fread(place, sizeof place, 1, in) != 1) return false;
        int64_t index = place[0] >> SPACE_SHIFT;
        if (fread(bases[index] + (place[0] - (index << SPACE_SHIFT)), 1, place[1], in) != place[1]) return false;
    }
    return true;
}

// The arguments name the file of tables, that of requests, and the one to report to.
inline int serve(char** arguments, const Call* calls)
{
    FILE *data = fopen(arguments[1], "rb"), *in = fopen(arguments[2], "rb"), *out = fopen(arguments[3], "wb");
    int64_t sizes[2], numbers[256];
    if (!data || !in || !out || fread(sizes, sizeof sizes, 1, data) != 1) return 2;
    table_bytes = sizes[1];
    tables = static_cast<uint8_t*>(mmap(nullptr, sizeof sizes + sizes[0] * table_bytes, PROT_READ, MAP_PRIVATE, fileno(data), 0)) + sizeof sizes;
    bases[0] = static_cast<uint8_t*>(mmap(nullptr, GM_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
    if (bases[0] == MAP_FAILED) return 2;
    cpu_model_lend(bases[0], GM_BYTES);
    for (int space = 1; space < SECOND_UB; ++space) bases[space] = cpu_model::local_memory(Space(space));
    bases[SECOND_UB] = cpu_model::local_memory(Space::UB, 1);
    cpu_model::set_access_hook(observe);

    while (fread(&request, sizeof request, 1, in) == 1 && fread(numbers, 8, request.count, in) == request.count) {
        if (request.loads && !load(in)) return 2;
        while (mark_count) reached[marks[--mark_count]] = 0;
        reads.count = writes.count = 0;
        itimerval limit{{0, 0}, {SECONDS_A_CALL, 0}};
        setitimer(ITIMER_VIRTUAL, &limit, nullptr);
        auto call = [&] { calls[request.call](numbers); };
        report(g_coreType == AscendC::AIV ? cpu_model::run_on_vector_core(call) : cpu_model::run_on_core(call), out);
    }
    return 0;
}

} // namespace tile_check
