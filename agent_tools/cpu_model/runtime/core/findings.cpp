// Reports of wrong synchronization. After its line in the log, a finding has one with its rule and one for each place.
#include <dlfcn.h>
#include <stdarg.h>

#include "core.h"

namespace cpu_model {
namespace {

constexpr size_t MOST_FINDINGS = 2048; // of errors, and of warnings

Table<bool> known[2];

uint64_t key_of(const Finding& finding)
{
    constexpr uint64_t ODD = 0x9e3779b97f4a7c15;
    return ((uint64_t(finding.places[0].origin) * ODD + uint64_t(finding.places[1].origin)) * ODD +
            uint64_t(finding.rule)) *
           ODD;
}

void write_place(FILE* log, const Place& place)
{
    const Call& call = place.origin->call;
    fprintf(log, "cpu-model-place\t%s\t%s\t%s\t%s\t%u\t%s\t%d", call.instruction, place.verb,
            PIPE_NAMES[place.lane % PIPES], core_of(place.lane).name, place.lane / BLOCK_LANES, call.site.file,
            call.site.line);
    write_frames(log, *place.origin);
}

void write_finding(const Finding& finding, const char* format, va_list values)
{
    const Call& call = finding.places[0].origin->call;
    Fault found = {false, "", "", call.instruction, call.site.file, call.site.line};
    vsnprintf(found.message, sizeof found.message, format, values);
    strcpy(found.core, core_of(finding.places[0].lane).name);
    const char* path = getenv("CPU_MODEL_LOG");
    if (path && chip.checks_order)
        report(finding.is_error ? "fail" : "warning", {call.instruction, call.site}, found.core, found.message);
    // Who reads no log gets the other place in the message.
    if (const Origin* other = finding.places[1].origin) {
        size_t length = strlen(found.message);
        snprintf(found.message + length, sizeof found.message - length, " (the other is at %s:%d)",
                 other->call.site.file, other->call.site.line);
    }
    if (!path && chip.checks_order)
        report(finding.is_error ? "fail" : "warning", {call.instruction, call.site}, found.core, found.message);
    if (finding.is_error && !errors_found++) last_fault = found;
    FILE* log = path && chip.checks_order ? fopen(path, "a") : nullptr;
    if (!log) return;
    fprintf(log, "cpu-model-rule\t%s\t%s\t%ld\t%ld\t%d\n", finding.rule, finding.memory ? finding.memory : "",
            finding.first, finding.last, finding.in_queue);
    for (const Place& place : finding.places)
        if (place.origin) write_place(log, place);
    fclose(log);
}

} // namespace

int errors_found;
bool ran_out_of_order;

// A frame is a file of the program and an address in it, from which its debug information gives the line.
void write_frames(FILE* log, const Origin& origin)
{
    for (int i = 0; i < origin.depth; ++i) {
        Dl_info module;
        if (dladdr(origin.frames[i], &module) && module.dli_fname)
            fprintf(log, "\t%s\t%lx", module.dli_fname, (char*)origin.frames[i] - (char*)module.dli_fbase);
    }
    fputc('\n', log);
}

bool is_known(const Finding& finding)
{
    if (ran_out_of_order) return true;
    // A library launches the same kernel again, and each launch must fail.
    if (finding.is_error && !errors_found) return false;
    const Table<bool>& table = known[finding.is_error];
    return table.count() >= MOST_FINDINGS || table.find(key_of(finding));
}

void report_finding(const Finding& finding, const char* format, ...)
{
    if (!chip.checks_order || is_known(finding)) return;
    known[finding.is_error][key_of(finding)] = true;
    va_list values;
    va_start(values, format);
    write_finding(finding, format, values);
    va_end(values);
}

void stop_at(const Finding& finding, const char* format, ...)
{
    va_list values;
    va_start(values, format);
    write_finding(finding, format, values);
    va_end(values);
    abandon(chip.checks_order);
}

} // namespace cpu_model
