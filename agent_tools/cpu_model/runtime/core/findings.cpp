// Reports of wrong synchronization. After its line in the log, a finding has one with its rule and one for each place.
#include <dlfcn.h>
#include <stdarg.h>

#include "core.h"

namespace cpu_model {
namespace {

constexpr int MOST_FINDINGS = 256; // of errors, and of warnings

// A frame is a file of the program and an address in it, from which its debug information gives the line.
void write_place(FILE* log, const Place& place)
{
    const Call& call = place.origin->call;
    fprintf(log, "cpu-model-place\t%s\t%s\t%s\t%s\t%s\t%d", call.instruction, place.verb,
            PIPE_NAMES[place.lane % PIPES], core_of(place.lane).name, call.site.file, call.site.line);
    for (int i = 0; i < place.origin->depth; ++i) {
        Dl_info module;
        if (dladdr(place.origin->frames[i], &module) && module.dli_fname)
            fprintf(log, "\t%s\t%lx", module.dli_fname, (char*)place.origin->frames[i] - (char*)module.dli_fbase);
    }
    fputc('\n', log);
}

void write_finding(const Finding& finding, const char* format, va_list values)
{
    const Call& call = finding.places[0].origin->call;
    Fault found = {false, "", "", call.instruction, call.site.file, call.site.line};
    vsnprintf(found.message, sizeof found.message, format, values);
    strcpy(found.core, core_of(finding.places[0].lane).name);
    if (finding.is_error && !errors_found++) last_fault = found;
    if (!chip.checks_order) return void(last_fault = found);
    report(finding.is_error ? "fail" : "warning", call, found.core, found.message);
    const char* path = getenv("CPU_MODEL_LOG");
    FILE* log = path ? fopen(path, "a") : nullptr;
    if (!log) return;
    fprintf(log, "cpu-model-rule\t%s\t%s\t%ld\t%ld\n", finding.rule, finding.memory ? finding.memory : "",
            finding.first, finding.last);
    for (const Place& place : finding.places)
        if (place.origin) write_place(log, place);
    fclose(log);
}

} // namespace

int errors_found;

static bool is_new(const Finding& finding)
{
    struct Key {
        const char* rule;
        const Origin *one, *other;
    };
    static Key seen[2][MOST_FINDINGS];
    const Origin *one = finding.places[0].origin, *other = finding.places[1].origin;
    for (Key& key : seen[finding.is_error]) {
        if (!key.rule) return key = {finding.rule, one, other}, true;
        if (key.rule == finding.rule && key.one == one && key.other == other) break;
    }
    // A library launches the same kernel again, and each launch must fail.
    return finding.is_error && !errors_found;
}

void report_finding(const Finding& finding, const char* format, ...)
{
    if (!chip.checks_order || !is_new(finding)) return;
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
