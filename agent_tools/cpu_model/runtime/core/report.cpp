// Faults, and the checks that raise them.
#include <stdarg.h>

#include "core.h"

namespace cpu_model {

Fault last_fault;
bool fault_pending;
static const Origin* fault_origin;

void report(const char* kind, const Call& call, const char* core, const char* message)
{
    fflush(stdout);
    const char* path = getenv("CPU_MODEL_LOG");
    FILE* log = path ? fopen(path, "a") : nullptr;
    fprintf(log ? log : stderr, "cpu-model\t%s\t%s\t%d\t%s\t%s\t%s\n", kind, call.site.file, call.site.line, core,
            call.instruction, message);
    if (log && call.origin && !call.site.line) fputs("cpu-model-calls", log), write_frames(log, *call.origin);
    if (log) fclose(log);
}

void report(const Fault& fault)
{
    report(fault.not_modelled ? "not-modelled" : "fail",
           {fault.instruction, Site(fault.file, fault.line), fault_origin}, fault.core, fault.message);
}

void warn(const Call& call, const char* message)
{
    static Table<bool> warned;
    bool& known =
        warned[call.site.line ? uint64_t(call.site.file) * 65599 + call.site.line : uint64_t(call.origin) + 1];
    if (!known) known = true, report("warning", call, core().name, message);
}

[[noreturn]] static void raise_fault(bool not_modelled, const char* message)
{
    const Call& call = core().call;
    fault_origin = call.origin;
    last_fault = {not_modelled, "", "", call.instruction, call.site.file, call.site.line};
    snprintf(last_fault.message, sizeof last_fault.message, "%s", message);
    strcpy(last_fault.core, core().name);
    abandon();
}

void fault(const char* format, ...)
{
    char message[sizeof last_fault.message];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    raise_fault(false, message);
}

void unmodelled(const char* form) { raise_fault(true, form); }

static void stand_at(const Call& call)
{
    core().call = call;
    if (chip.count && !call.site.line && !call.origin) core().call.origin = origin_of(call);
}

void fail(const Call& call, const char* message)
{
    stand_at(call);
    raise_fault(false, message);
}

void not_modelled(const Call& call, const char* form)
{
    stand_at(call);
    raise_fault(true, form);
}

const char* name_of(Space space)
{
    static const char* const names[] = {"GM",
                                        "L1",
                                        "L0A",
                                        "L0B",
                                        "L0C",
                                        "UB",
                                        "the bias table",
                                        "the Fixpipe buffer",
                                        "L0A's scales",
                                        "L0B's scales",
                                        "the sparse index",
                                        "a tensor that was never given memory"};
    return names[int(space)];
}

void no_route(Space from, Space to)
{
    fault("there is no path from %s to %s for this instruction on architecture %d", name_of(from), name_of(to),
          chip.arch);
}

void require_arch(int arch, const char* what)
{
    if (chip.arch != arch) fault("%s exists only on architecture %d, not on %d", what, arch, chip.arch);
}

void require_range(const char* parameter, int64_t value, int64_t low, int64_t high)
{
    if (value < low || value > high) fault("%s is %ld, outside its range %ld..%ld", parameter, value, low, high);
}

void require_multiple(const char* parameter, int64_t value, int64_t unit)
{
    if (value % unit) fault("%s is %ld, which must be a multiple of %ld", parameter, value, unit);
}

void require_aligned(const Ref& tensor, int64_t alignment)
{
    if (tensor.space != Space::GM && tensor.address % alignment)
        fault("address %ld in %s must be a multiple of %ld bytes", tensor.address, name_of(tensor.space), alignment);
}

void require_space(const Ref& tensor, Space space, int64_t alignment)
{
    if (tensor.space != space) fault("an operand that must be in %s is in %s", name_of(space), name_of(tensor.space));
    require_aligned(tensor, alignment);
}

} // namespace cpu_model
