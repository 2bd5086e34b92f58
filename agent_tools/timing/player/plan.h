// What the player is told: the chip, and what each form of instruction costs on it. Times are in cycles.
// estimate.py writes these numbers in the order in which they are read here.
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include <vector>

namespace player {

enum Act { DATA, IN_PLACE, SIGNAL, WAIT, BARRIER, FLAG_SET, FLAG_WAIT, SEND, RECEIVE };
enum Pipe { SCALAR = 0, MAC = 2, PIPES = 8 };
enum Way { LOCAL, READS, WRITES };

[[noreturn]] inline void give_up(const char* why) { fprintf(stderr, "%s\n", why), exit(1); }

inline void scan(FILE* file, double& value)
{
    if (fscanf(file, "%lf", &value) != 1) give_up("the plan is cut short");
}

template <class Whole>
void scan(FILE* file, Whole& value)
{
    unsigned long long read;
    if (fscanf(file, "%llu", &read) != 1) give_up("the plan is cut short");
    value = Whole(read);
}

template <class... Values>
void scan_all(FILE* file, Values&... values)
{
    (scan(file, values), ...);
}

struct Run {
    int64_t offset, bytes, step, count;
};

struct Form {
    int act, pipe;
    int port;                    // parts of a pipe that work at the same time
    double issue, busy, latency; // of the scalar unit; of the pipe; from then until the result is there
    int channel, mode;           // the mode of a cross-core flag, or the unit flag
    int way, skips_l2;
    double line_cycles; // of the pipe, for each whole line of L2
    int line;           // the same for all forms of one source line
    uint64_t guarded[4];
    std::vector<Run> runs;
};

struct Plan {
    int cube_cores, channels;
    int64_t memory_bytes, l2_bytes, aligned_bytes;
    double launch, core_start, l2_rate, hbm_rate, write_back, transfer_start, miss_latency, shared_line;
    double share_of_a_request; // of those that a pipe can have under way
    int64_t most_spans;     // to keep for a picture
    int64_t most_transfers; // to play; 0 is all
    int explains;           // whether to find the critical path
    std::vector<Form> forms;

    explicit Plan(FILE* file)
    {
        size_t count;
        scan_all(file, cube_cores, channels, memory_bytes, l2_bytes, aligned_bytes, launch, core_start, l2_rate);
        scan_all(file, hbm_rate, write_back, transfer_start, share_of_a_request, miss_latency, shared_line);
        scan_all(file, most_spans, most_transfers, explains, count), forms.resize(count);
        for (Form& form : forms) {
            scan_all(file, form.act, form.pipe, form.port, form.issue, form.busy, form.latency, form.channel);
            scan_all(file, form.mode, form.way, form.skips_l2, form.line_cycles, form.line);
            for (uint64_t& word : form.guarded) scan(file, word);
            scan(file, count), form.runs.resize(count);
            for (Run& run : form.runs) scan_all(file, run.offset, run.bytes, run.step, run.count);
        }
    }
};

} // namespace player
