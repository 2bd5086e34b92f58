// Runs the cores of a launch. Each is a coroutine that runs until it waits, so a run repeats exactly,
// and a wait that nothing will signal is known at once.
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "core.h"

namespace cpu_model {
namespace {

constexpr int64_t STACK_BYTES = 1 << 20, GUARD_BYTES = 1 << 16, MOST_BLOCKS = 1024;
constexpr int FAULT_EXIT_STATUS = 70;

struct Entry {
    const char* name;
    bool for_vector_cores;
    void (*enter)(void*);
    Entry* next;
};

Entry* entries;
Core host = {EITHER, "host", nullptr, {}, {}, {}, {}, {"host code", {}}};
ucontext_t scheduler_context, *contexts;
char* stacks[3 * MOST_BLOCKS];
sigjmp_buf kernel_exit;
void (*enter_cube)(void*), (*enter_vector)(void*);
void* closure;

// The two halves of a kernel number their lambdas on their own ("3$_0"), so those numbers are left out.
bool same_kernel(const char* a, const char* b)
{
    auto skip_number = [](const char*& name) {
        const char* mark = name + strspn(name, "0123456789");
        if (mark[0] == '$' && mark[1] == '_') name = mark + 2 + strspn(mark + 2, "0123456789");
    };
    for (;; ++a, ++b) {
        skip_number(a), skip_number(b);
        if (*a != *b || !*a) return *a == *b;
    }
}

auto find_entry(const char* name, bool for_vector_cores)
{
    for (Entry* entry = entries; entry; entry = entry->next)
        if (entry->for_vector_cores == for_vector_cores && same_kernel(entry->name, name)) return entry->enter;
    unmodelled("a launch that is compiled for only one kind of core");
}

void run_core()
{
    (core().units & CUBE ? enter_cube : enter_vector)(closure);
    check_events_consumed();
    core().finished = true;
}

void on_signal(int number, siginfo_t* info, void* context)
{
    if (number == SIGFPE) return skip_division(number, info, context);
    if (number == SIGILL || number == SIGTRAP) fault("the kernel trapped after this instruction");
    fault("the kernel touched the invalid address %p after this instruction", info->si_addr);
}

// Turns a crash in `body` into a fault. Returns whether `body` ran to its end.
bool guarded(void (*body)())
{
    static char signal_stack[1 << 16];
    static constexpr int SIGNALS[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
    stack_t stack = {signal_stack, 0, sizeof signal_stack}, old_stack;
    struct sigaction action = {}, old_actions[5];
    action.sa_sigaction = on_signal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
    sigaltstack(&stack, &old_stack);
    for (int i = 0; i < 5; ++i) sigaction(SIGNALS[i], &action, &old_actions[i]);
    volatile bool finished = false;
    if (sigsetjmp(kernel_exit, 0) == 0) body(), finished = true;
    for (int i = 0; i < 5; ++i) sigaction(SIGNALS[i], &old_actions[i], nullptr);
    sigaltstack(&old_stack, nullptr);
    chip.running = &host;
    return finished;
}

void start_coroutine(int index)
{
    if (!stacks[index]) {
        stacks[index] = (char*)mmap(nullptr, STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (stacks[index] == MAP_FAILED) fault("out of memory");
        mprotect(stacks[index], GUARD_BYTES, PROT_NONE);
    }
    getcontext(&contexts[index]);
    contexts[index].uc_stack = {stacks[index], 0, STACK_BYTES};
    contexts[index].uc_link = &scheduler_context;
    makecontext(&contexts[index], run_core, 0);
}

[[noreturn]] void report_deadlock()
{
    int waiting = 0;
    for (int i = chip.count; i-- > 0;)
        if (!chip.cores[i].finished) chip.running = &chip.cores[i], ++waiting;
    char other[256] = "";
    for (int i = 0; i < chip.count && !other[0]; ++i) {
        const Core& peer = chip.cores[i];
        if (!peer.finished && peer.units != core().units)
            snprintf(other, sizeof other, "; %s waits for flag %d at %s:%d", peer.name, peer.awaited_id,
                     peer.call.site.file, peer.call.site.line);
    }
    fault("waits for flag %d, which nothing will signal (%d of %d cores wait, the rest have finished%s)",
          core().awaited_id, waiting, chip.count, other);
}

void run_cores()
{
    for (int i = 0; i < chip.count; ++i) start_coroutine(i);
    for (int left = chip.count; left > 0;) {
        bool ran = false;
        for (int i = 0; i < chip.count; ++i) {
            Core& next = chip.cores[i];
            if (next.finished || (next.awaited && *next.awaited == 0)) continue;
            chip.running = &next;
            swapcontext(&scheduler_context, &contexts[i]);
            left -= next.finished;
            ran = true;
        }
        if (!ran) report_deadlock();
    }
}

void reset(Core& core, int units, const Call& call, Registers identity)
{
    uint8_t* memory[SPACES];
    memcpy(memory, core.memory, sizeof memory);
    memset((void*)&core, 0, sizeof core);
    memcpy(core.memory, memory, sizeof memory);
    core.units = units;
    core.call = call;
    core.registers = identity;
    core.registers.control = uint64_t(1) << 60;
    core.registers.mask[0] = core.registers.mask[1] = ~uint64_t(0);
    snprintf(core.name, sizeof core.name, "%s core %d", units == VECTOR ? "vector" : "cube",
             identity.block * identity.sub_blocks + identity.sub_block);
}

void lay_out_block(Core* first, bool has_cube, int vectors, const Call& call, int block, int blocks)
{
    if (has_cube) reset(*first, CUBE, call, {block, blocks, 0, 1});
    for (int i = 0; i < vectors; ++i) reset(first[has_cube + i], VECTOR, call, {block, blocks, i, vectors});
    for (Core* member = first; member < first + has_cube + vectors; ++member) {
        member->cube = has_cube ? first : nullptr;
        for (int i = 0; i < vectors; ++i) member->vectors[i] = first + has_cube + i;
    }
}

Core* lone_block()
{
    static Core* cores = static_cast<Core*>(calloc(3, sizeof(Core)));
    return cores;
}

} // namespace

Chip chip = {2201, nullptr, 0, &host};

Registers& registers() { return core().registers; }

bool register_kernel(const char* name, bool for_vector_cores, void (*enter)(void*))
{
    Entry* entry = static_cast<Entry*>(malloc(sizeof(Entry)));
    *entry = {name, for_vector_cores, enter, entries};
    entries = entry;
    return true;
}

void abandon()
{
    if (chip.count) siglongjmp(kernel_exit, 1);
    report(last_fault);
    _Exit(FAULT_EXIT_STATUS);
}

void let_others_run()
{
    if (contexts) swapcontext(&contexts[&core() - chip.cores], &scheduler_context);
}

void block_until_signalled(const int* signals, int id)
{
    core().awaited = signals;
    core().awaited_id = id;
    if (!contexts && *signals == 0) fault("waits for flag %d, which nothing will signal", id);
    while (*signals == 0) let_others_run();
    core().awaited = nullptr;
}

void launch(const Call& call, const Launch& launch)
{
    host.call = call;
    require_range("the number of blocks", launch.blocks, 1, MOST_BLOCKS);
    require_range("the number of vector cores in a block", launch.vectors, !launch.cubes, 2);
    bool has_cube = launch.cubes;
    int vectors = launch.vectors, per_block = has_cube + vectors;
    if (has_cube) enter_cube = find_entry(launch.name, false);
    if (vectors) enter_vector = find_entry(launch.name, true);
    closure = launch.closure;
    chip.arch = launch.arch;
    chip.foreign_memory = launch.in_library;
    chip.count = launch.blocks * per_block;
    chip.cores = static_cast<Core*>(calloc(chip.count, sizeof(Core)));
    contexts = static_cast<ucontext_t*>(calloc(chip.count, sizeof(ucontext_t)));
    for (int block = 0; block < launch.blocks; ++block)
        lay_out_block(chip.cores + block * per_block, has_cube, vectors, call, block, launch.blocks);

    bool finished = guarded(run_cores);

    for (int i = 0; i < chip.count; ++i)
        for (uint8_t* memory : chip.cores[i].memory) free(memory);
    free(chip.cores), free(contexts);
    chip.count = 0, contexts = nullptr;
    if (!finished && !launch.in_library) abandon();
    if (!finished) report(last_fault), fault_pending = true;
    else if (!launch.in_library) report("ran", call, "", "");
}

const Fault* run_alone(int arch, void (*body)(void*), void* context)
{
    Core* cores = lone_block();
    lay_out_block(cores, true, 2, {"start", {}}, 0, 1);
    cores->units = EITHER;
    chip.arch = arch, chip.cores = chip.running = cores, chip.count = 3;
    enter_cube = body, closure = context;
    bool finished = guarded([] { enter_cube(closure); });
    host.registers = cores->registers;
    chip.count = 0;
    return finished ? nullptr : &last_fault;
}

uint8_t* local_memory(Space space, int vector_core)
{
    return local_base(lone_block()[space == Space::UB ? 1 + vector_core : 0], space);
}

void set_access_hook(AccessHook hook) { chip.hook = hook; }

} // namespace cpu_model
