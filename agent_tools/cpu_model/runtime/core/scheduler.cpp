// Runs the cores of a launch. Each is a coroutine that runs until it waits, so a run repeats exactly,
// and a wait that nothing will signal is known at once. The queues of a core that waits run from here.
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <ucontext.h>

#include "core.h"
#include "races.h"

namespace cpu_model {
namespace {

constexpr int64_t GUARD_BYTES = 1 << 16, MOST_BLOCKS = 1024;
constexpr int FAULT_EXIT_STATUS = 70;

struct Entry {
    const char* name;
    bool for_vector_cores;
    void (*enter)(void*);
    Entry* next;
};

Entry* entries;
Pipes host_pipes;
Core host = {EITHER, "host", nullptr, {}, {}, {}, {"host code", {}}, &host_pipes};
ucontext_t scheduler_context, *contexts;
char* stacks[3 * MOST_BLOCKS];
sigjmp_buf kernel_exit;
void (*enter_cube)(void*), (*enter_vector)(void*);
void* closure;
bool fault_reported;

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
    end_instruction();
    pipes().finished = true;
}

void on_signal(int number, siginfo_t* info, void* context)
{
    if (number == SIGFPE) return skip_division(number, info, context);
    if (number == SIGVTALRM && !stands_still()) return;
    const char* where = stand_where_stopped(context) ? "here" : "after this instruction";
    if (number == SIGVTALRM) fault("the kernel loops for ever %s: it has issued no instruction for seconds", where);
    if (number == SIGILL || number == SIGTRAP) fault("the kernel trapped %s", where);
    if (!info->si_addr) fault("the kernel used a pointer that is null or was never set %s", where);
    fault("the kernel touched the invalid address %p %s", info->si_addr, where);
}

// A library and a test program leave the timer to their owner.
bool owns_timer() { return chip.checks_order && !chip.foreign_memory; }

void tick_every(time_t seconds)
{
    itimerval timer = {{seconds, 0}, {seconds, 0}};
    if (owns_timer()) setitimer(ITIMER_VIRTUAL, &timer, nullptr);
}

// Turns a crash in `body` into a fault. Returns whether `body` ran to its end.
bool guarded(void (*body)())
{
    static char signal_stack[1 << 16];
    static constexpr int SIGNALS[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGVTALRM};
    int signals = 5 + owns_timer();
    stack_t stack = {signal_stack, 0, sizeof signal_stack}, old_stack;
    struct sigaction action = {}, old_actions[6];
    action.sa_sigaction = on_signal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART;
    sigaltstack(&stack, &old_stack);
    for (int i = 0; i < signals; ++i) sigaction(SIGNALS[i], &action, &old_actions[i]);
    volatile bool finished = false;
    tick_every(1);
    if (sigsetjmp(kernel_exit, 0) == 0) body(), finished = true;
    tick_every(0);
    for (int i = 0; i < signals; ++i) sigaction(SIGNALS[i], &old_actions[i], nullptr);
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

// Gives a core's queues their turn, and then its program, unless that waits for them.
bool take_turn(int index, bool insist)
{
    chip.running = &chip.cores[index];
    Pipes& self = pipes();
    bool ran = self.queued && advance();
    if (self.finished || !(has_emptied(self, self.awaited_pipes) || (insist && self.may_go_on))) return ran;
    swapcontext(&scheduler_context, &contexts[index]);
    return true;
}

// A random order favours one core for a while, since an even one would keep all cores in step.
bool take_turns(bool insist)
{
    bool ran = false;
    int first = order_seed ? random_below(chip.count) : 0;
    for (int i = 0; i < chip.count && !(ran && (insist || order_seed)); ++i)
        for (int turns = order_seed && !insist ? 1 << random_below(8) : 1;
             turns-- && take_turn((first + i) % chip.count, insist);)
            ran = true;
    return ran;
}

void run_cores()
{
    errors_found = 0, ran_out_of_order = false;
    for (int i = 0; i < chip.count; ++i)
        if (!chip.cores[i].pipes->finished) start_coroutine(i);
    while (take_turns(false) || take_turns(true)) {
    }
    report_postponed_conflicts();
    check_for_hang();
    if (chip.checks_order) check_signals_taken();
}

// Returns whether the kernel ran to its end.
bool run_kernel()
{
    contexts = static_cast<ucontext_t*>(calloc(chip.count, sizeof(ucontext_t)));
    bool finished = guarded(run_cores);
    running_record = nullptr;
    forget_reference();
    if (chip.checks_order) forget_accesses();
    for (int i = 0; i < chip.count; ++i) forget(*chip.cores[i].pipes), free(chip.cores[i].pipes);
    free(contexts);
    return finished;
}

void reset(Core& core, int units, const Call& call, Registers identity)
{
    core.units = units;
    core.call = call;
    core.registers = identity;
    core.registers.control = uint64_t(1) << 60;
    core.registers.mask[0] = core.registers.mask[1] = ~uint64_t(0);
    core.pipes = static_cast<Pipes*>(calloc(1, sizeof(Pipes)));
    core.pipes->block = identity.block;
    snprintf(core.name, sizeof core.name, "%s core %d", units == VECTOR ? "vector" : "cube",
             identity.block * identity.sub_blocks + identity.sub_block);
}

void lay_out_block(Core* first, bool has_cube, int vectors, const Call& call, int block, int blocks)
{
    if (has_cube) reset(*first, CUBE, call, {block, blocks, 0, 1});
    for (int i = 0; i < vectors; ++i) reset(first[has_cube + i], VECTOR, call, {block, blocks, i, vectors});
    for (Core* member = first; member < first + has_cube + vectors; ++member) {
        member->pipes->first_lane = (member - first) * PIPES;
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

void abandon(bool reported)
{
    fault_reported = reported;
    // A race may be what led to the fault.
    Fault stop = last_fault;
    if (chip.count && chip.checks_order && (reported || !stop.not_modelled)) report_postponed_conflicts();
    last_fault = stop;
    if (chip.count) siglongjmp(kernel_exit, 1);
    if (!reported) report(last_fault);
    _Exit(FAULT_EXIT_STATUS);
}

void let_others_run() { swapcontext(&contexts[&core() - chip.cores], &scheduler_context); }

const char* top_of_stack() { return stacks[&core() - chip.cores] + STACK_BYTES; }

const Core& core_of(uint32_t lane)
{
    int per_block = chip.count / chip.cores->registers.blocks;
    return chip.cores[lane / BLOCK_LANES * per_block + lane % BLOCK_LANES / PIPES];
}

uint64_t order_seed;

uint32_t random_below(uint32_t limit)
{
    order_seed = order_seed * 6364136223846793005 + 1442695040888963407;
    order_seed += !order_seed;
    return (order_seed >> 33) % limit;
}

void launch(const Call& call, const Launch& launch)
{
    host.call = call;
    // This shows whether the program's comparison can fail at all.
    if (getenv("CPU_MODEL_SKIP_KERNELS")) return;
    require_range("the number of blocks", launch.blocks, 1, MOST_BLOCKS);
    require_range("the number of vector cores in a block", launch.vectors, !launch.cubes, 2);
    bool has_cube = launch.cubes;
    int vectors = launch.vectors, per_block = has_cube + vectors;
    if (has_cube) enter_cube = find_entry(launch.name, false);
    if (vectors) enter_vector = find_entry(launch.name, true);
    closure = launch.closure;
    chip.arch = launch.arch;
    chip.has_flags = launch.has_flags;
    chip.foreign_memory = launch.in_library;
    chip.checks_order = chip.watches_accesses = true, chip.auto_sync = launch.auto_sync;
    const char* seed = getenv("CPU_MODEL_ORDER");
    order_seed = seed ? strtoull(seed, nullptr, 10) : 0;
    chip.count = launch.blocks * per_block;
    chip.cores = static_cast<Core*>(calloc(chip.count, sizeof(Core)));
    for (int block = 0; block < launch.blocks; ++block)
        lay_out_block(chip.cores + block * per_block, has_cube, vectors, call, block, launch.blocks);

    begin_reach();
    load_observer();
    if (observer) observer->launch();
    // Whoever calls a library has its own streams.
    if (!launch.in_library) begin_on_stream(launch.stream, call);
    bool finished = run_kernel();
    end_on_stream();
    if (observer && finished) observer->end_launch();
    report_reach(call, launch.blocks);

    for (int i = 0; i < chip.count; ++i)
        for (uint8_t* memory : chip.cores[i].memory) free(memory);
    free(chip.cores);
    chip.count = 0;
    if (!finished && !launch.in_library) abandon(fault_reported);
    if (!finished && !fault_reported) report(last_fault);
    if (launch.in_library) fault_pending |= !finished || errors_found;
    else report("ran", call, "", "");
}

const Fault* run_alone(int arch, void (*body)(void*), void* context, bool as_vector_core)
{
    Core *cores = lone_block(), *worker = cores + as_vector_core;
    lay_out_block(cores, true, 2, {"start", {}}, 0, 1);
    cores->units = as_vector_core ? CUBE : EITHER;
    for (Core* other = cores; other < cores + 3; ++other) other->pipes->finished = other != worker;
    chip.checks_order = chip.watches_accesses = chip.auto_sync = as_vector_core, order_seed = 0;
    chip.arch = arch, chip.cores = cores, chip.running = worker, chip.count = 3;
    enter_cube = enter_vector = body, closure = context;
    bool finished = run_kernel();
    host.registers = worker->registers;
    chip.count = 0;
    return finished && !(as_vector_core && errors_found) ? nullptr : &last_fault;
}

uint8_t* local_memory(Space space, int vector_core)
{
    return local_base(lone_block()[space == Space::UB ? 1 + vector_core : 0], space);
}

void set_access_hook(AccessHook hook) { chip.hook = hook; }

} // namespace cpu_model
