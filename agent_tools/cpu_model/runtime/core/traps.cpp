// What the C++ in a kernel can do wrong by itself: fail an assertion, divide by zero, crash, or loop for ever.
#include <signal.h>
#include <ucontext.h>

#include "core.h"

namespace cpu_model {

// Only x86 traps on a division by zero. This steps over the `div`, leaving -1 as quotient and remainder.
void skip_division(int number, siginfo_t* info, void* context)
{
#ifdef __x86_64__
    if (info->si_code == FPE_INTDIV) {
        greg_t* registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
        const uint8_t* code = reinterpret_cast<const uint8_t*>(registers[REG_RIP]);
        while ((*code++ & 0xfe) != 0xf6) {
        } // prefixes, then the opcode
        int mode = *code >> 6, base = *code++ & 7;
        if (mode != 3 && base == 4) base = *code++ & 7;
        code += mode == 1 ? 1 : mode == 2 || (mode == 0 && base == 5) ? 4 : 0;
        registers[REG_RIP] = reinterpret_cast<greg_t>(code);
        registers[REG_RAX] = registers[REG_RDX] = -1;
        return;
    }
#endif
    signal(number, SIG_DFL), raise(number);
}

volatile bool second_has_passed;

bool stands_still()
{
    second_has_passed = true;
    constexpr int MOST_SECONDS = 3;
    static uint64_t last;
    static int seconds;
    uint64_t issued = 0;
    for (const Core* one = chip.cores; one < chip.cores + chip.count; ++one) issued += one->pipes->serial;
    seconds = issued == last && core().units != EITHER && !pipes().finished ? seconds + 1 : 0;
    last = issued;
    return seconds >= MOST_SECONDS;
}

bool stand_where_stopped(void* context)
{
    const mcontext_t& machine = static_cast<ucontext_t*>(context)->uc_mcontext;
#ifdef __x86_64__
    uint64_t next = machine.gregs[REG_RIP], frame = machine.gregs[REG_RBP];
#else
    uint64_t next = machine.pc, frame = machine.regs[29];
#endif
    if (core().units == EITHER) return false;
    bool in_kernel = uint64_t(top_of_stack() - frame) < STACK_BYTES && !(running_record && running_record->run);
    // Only the reader of the log can turn calls into lines.
    if (!in_kernel || chip.foreign_memory || !getenv("CPU_MODEL_LOG")) return false;
    return core().call = origin_at({"code", {}}, (void*)frame, (void*)(next + 1))->call, true;
}

} // namespace cpu_model

struct DivisionSite {
    const char* file;
    uint32_t line;
};

// The compiler calls this just before an integer is divided by zero. Neither the device nor an Arm host stops there,
// and working kernels compute such values and then ignore them. One that is used shows in the result.
extern "C" CPU_MODEL_API void __ubsan_handle_divrem_overflow(const DivisionSite* where, void*, void*)
{
    cpu_model::warn({"division", cpu_model::Site(where->file, where->line)}, "an integer is divided by zero");
    struct sigaction action = {};
    action.sa_sigaction = cpu_model::skip_division;
    action.sa_flags = SA_SIGINFO;
    sigaction(SIGFPE, &action, nullptr);
}

extern "C" CPU_MODEL_API void __assert_fail(const char* condition, const char* file, unsigned line,
                                            const char*) noexcept
{
    cpu_model::core().call = {"assert", cpu_model::Site(file, line)};
    cpu_model::fault("%s does not hold", condition);
}
