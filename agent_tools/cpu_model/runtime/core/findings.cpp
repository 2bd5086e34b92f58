// Reports of wrong synchronization. After its line in the log, a finding has one with its rule and one for each place.
#include <dlfcn.h>
#include <stdarg.h>

#include "core.h"

namespace cpu_model {
namespace {

constexpr int MOST_FINDINGS = 256; // of errors, and of warnings

struct Key {
    const char* rule;
    const Origin *one, *other;
};

// Where to note a finding; null if it is known, or if there is no room for more.
Key* key_of(const Finding& finding)
{
    static Key seen[2][MOST_FINDINGS], again;
    for (Key& key : seen[finding.is_error]) {
        if (!key.rule) return &key;
        if (key.rule == finding.rule && key.one == finding.places[0].origin && key.other == finding.places[1].origin)
            break;
    }
    // A library launches the same kernel again, and each launch must fail.
    return finding.is_error && !errors_found ? &again : nullptr;
}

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
    const char* path = getenv("CPU_MODEL_LOG");
    if (path && chip.checks_order) report(finding.is_error ? "fail" : "warning", call, found.core, found.message);
    // Who reads no log gets the other place in the message.
    if (const Origin* other = finding.places[1].origin) {
        size_t length = strlen(found.message);
        snprintf(found.message + length, sizeof found.message - length, " (the other is at %s:%d)",
                 other->call.site.file, other->call.site.line);
    }
    if (!path && chip.checks_order) report(finding.is_error ? "fail" : "warning", call, found.core, found.message);
    if (finding.is_error && !errors_found++) last_fault = found;
    FILE* log = path && chip.checks_order ? fopen(path, "a") : nullptr;
    if (!log) return;
    fprintf(log, "cpu-model-rule\t%s\t%s\t%ld\t%ld\n", finding.rule, finding.memory ? finding.memory : "",
            finding.first, finding.last);
    for (const Place& place : finding.places)
        if (place.origin) write_place(log, place);
    fclose(log);
}

} // namespace

int errors_found;

bool is_known(const Finding& finding) { return key_of(finding) == nullptr; }

void report_finding(const Finding& finding, const char* format, ...)
{
    Key* key = chip.checks_order ? key_of(finding) : nullptr;
    if (!key) return;
    *key = {finding.rule, finding.places[0].origin, finding.places[1].origin};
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
