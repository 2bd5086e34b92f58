// Each instruction is a record in the queue of its pipe. It runs as soon as it can, which is mostly at once.
#include "core.h"
#include "races.h"

namespace cpu_model {
namespace {

constexpr int ALL_PIPES = (1 << PIPES) - 1, ISSUES_IN_A_TURN = 1 << 18;
// A core that is this far ahead of its pipes lets them catch up. No device has queues as long as the second limit.
constexpr int QUEUE_STEP = 128, LONGEST_QUEUE = 1 << 16;

// A record in a queue, with copies of all that it points to. The body follows.
struct alignas(16) Kept : Record {
    Work kept_work;
    Registers kept_registers;
    Clock kept_issuer;
};

Kept in_place;

void copy_to(Kept& kept, const Record& record)
{
    static_cast<Record&>(kept) = record;
    if (record.work) kept.kept_work = *record.work, kept.work = &kept.kept_work;
    kept.kept_registers = *record.registers, kept.registers = &kept.kept_registers;
    kept.kept_issuer = *record.issuer, kept.issuer = &kept.kept_issuer;
}

Record* keep(const Record& record, size_t body_bytes)
{
    Kept* kept = static_cast<Kept*>(calloc(1, sizeof(Kept) + body_bytes));
    if (!kept) fault("out of memory");
    copy_to(*kept, record);
    if (body_bytes) kept->body = memcpy((void*)(kept + 1), record.body, body_bytes);
    return kept;
}

Record* take_first(Pipes& pipes, Pipe& pipe)
{
    Record* record = pipe.first;
    pipe.first = record->next;
    --pipes.queued;
    return record;
}

void discard(Record* record) { static_cast<Kept*>(record)->~Kept(), free(record); }

void complete(Record& record)
{
    Pipes& self = pipes();
    record.origin = self.issuing, record.registers = &core().registers, record.serial = self.serial++;
    // Whatever the core has done so far, but for its scalar writes, is before what it issues now.
    Clock& issuer = self.of[PIPE_S].known;
    issuer.near[self.first_lane + ISSUING] = self.of[ISSUING].time;
    record.issuer = &issuer, record.scalar_time = self.of[PIPE_S].time;
    if (observer) record.note = observer->issue(record);
}

void take_signal(const Record& wait)
{
    Channel& channel = *wait.awaited;
    Pipe& pipe = pipes().of[wait.pipe];
    if (pipe.overtaken > wait.serial)
        unmodelled("a Reg instruction behind a wait whose signal comes later in the program");
    // A mutex does not hold up the pipe that released it.
    if (wait.kind != Kind::MutexWait || channel.first->sender.lane != lane_of(core(), wait.pipe))
        pipe.known.join(channel.first->clock);
    if (wait.kind == Kind::FlagWait)
        static_cast<Counter&>(channel).takers[channel.taken % FLAG_LIMIT] = running_stamp();
    if (wait.kind == Kind::FlagWait) pipe.last_flag_wait = running_place("waits");
    channel.last_taker = running_stamp();
    channel.drop_first();
}

// The one place where an instruction begins, and where it ends. False: an observer skips its body.
bool begin(const Record& record)
{
    running_record = &record;
    core().call = record.origin->call;
    Pipes& self = pipes();
    ++self.of[record.pipe == PIPE_S ? ISSUING : record.pipe].time;
    if (record.pipe != PIPE_S) self.of[record.pipe].known.join(*record.issuer);
    if (record.awaited) take_signal(record);
    note_reach(record);
    if (record.work && record.work->unit_flag && chip.checks_order) pass_unit_flags(record);
    return !record.note || observer->begin(record);
}

void execute(const Record& record)
{
    Call issuing = core().call;
    if (begin(record) && record.run) record.run(record.body);
    end_instruction();
    core().call = issuing;
}

bool step(Pipe& pipe)
{
    if (!pipe.first || !is_ready(*pipe.first)) return false;
    Record* record = take_first(pipes(), pipe);
    execute(*record);
    discard(record);
    return true;
}

// A core that polls memory must not starve the core that it waits for. But the model's memory has no cache to hold
// back a scalar write, so the others should not see it before it is written back.
bool turn_is_over(Pipes& self)
{
    static unsigned issues;
    if (self.polling.gives_way) return self.polling.gives_way = false, true;
    if (order_seed && !self.dirty_lines && !self.polling.repeats) return random_below(8) == 0;
    return ++issues % ISSUES_IN_A_TURN == 0;
}

} // namespace

void before_small_write()
{
    if (chip.watches_accesses && !pipes().dirty_lines) let_others_run();
}

const Record* running_record;

const Registers& issued() { return running_record ? *running_record->registers : core().registers; }

void end_instruction()
{
    if (!running_record) return;
    settle_reference();
    if (chip.watches_accesses && running_record->kind == Kind::Data) finish_watching();
    if (running_record->note) observer->end();
    running_record = nullptr;
}

void Channel::send(const Clock& clock, const Place& sender)
{
    Signal* signal = static_cast<Signal*>(calloc(1, sizeof(Signal)));
    signal->clock = clock, signal->sender = sender;
    last = (first ? last->next : first) = signal;
    ++sent;
}

void Channel::drop_first()
{
    Signal* signal = first;
    first = signal->next;
    signal->~Signal(), free(signal);
    ++taken;
}

Stamp running_stamp()
{
    int pipe = running_record->pipe == PIPE_S ? ISSUING : running_record->pipe;
    return {lane_of(core(), pipe), pipes().of[pipe].time};
}

Place running_place(const char* verb) { return {running_record->origin, lane_of(core(), running_record->pipe), verb}; }

Clock released(int pipe)
{
    Pipes& self = pipes();
    Clock clock = self.of[pipe].known;
    clock.near[self.first_lane + pipe] = self.of[pipe].time;
    if (pipe == PIPE_S) clock.near[self.first_lane + ISSUING] = self.of[ISSUING].time;
    return clock;
}

bool is_ready(const Record& record)
{
    if (record.awaited) return record.awaited->first && record.awaited->taken == record.ticket;
    return !record.work || !record.work->unit_flag || !chip.checks_order || unit_flags_allow(record);
}

bool has_emptied(const Pipes& pipes, int which)
{
    for (int pipe = 0; pipe < PIPES && pipes.queued; ++pipe)
        if (which >> pipe & 1 && pipes.of[pipe].first) return false;
    return true;
}

bool advance()
{
    Pipes& self = pipes();
    bool ran = false;
    if (order_seed) {
        for (int i = 0, first = random_below(PIPES); i < PIPES && !ran; ++i)
            for (int steps = 1 << random_below(5); steps-- && step(self.of[(first + i) % PIPES]);) ran = true;
        return ran;
    }
    while (self.queued) {
        Pipe* oldest = nullptr;
        for (Pipe& pipe : self.of)
            if (pipe.first && is_ready(*pipe.first) && (!oldest || pipe.first->serial < oldest->first->serial))
                oldest = &pipe;
        if (!oldest) break;
        ran = step(*oldest);
    }
    return ran;
}

void stall(int which, bool may_go_on)
{
    Pipes& self = pipes();
    if (has_emptied(self, which)) return;
    self.awaited_pipes = which, self.may_go_on = may_go_on;
    let_others_run();
    self.awaited_pipes = 0, self.may_go_on = false;
}

bool issue(const Call& call, int units)
{
    if (!(core().units & units)) return false;
    end_instruction();
    core().call = call;
    if (!chip.count) fault("is an instruction of the device, and no kernel is running");
    Pipes& self = pipes();
    self.issuing = origin_of(call);
    core().call.origin = self.issuing;
    if (second_has_passed && getenv("CPU_MODEL_LOG"))
        second_has_passed = false, report("busy", core().call, core().name, "the kernel was last seen here");
    if (turn_is_over(self)) let_others_run();
    return true;
}

void enter(Record record, size_t body_bytes)
{
    complete(record);
    Pipes& self = pipes();
    Pipe& pipe = self.of[record.pipe];
    if (!pipe.first && is_ready(record) && (!order_seed || record.pipe == PIPE_S)) {
        execute(record);
        if (self.queued && !order_seed) advance();
        return;
    }
    Record* kept = keep(record, body_bytes);
    pipe.last = (pipe.first ? pipe.last->next : pipe.first) = kept;
    ++self.queued;
    if (record.pipe == PIPE_S) stall(1 << PIPE_S, false);
    else if (self.queued % QUEUE_STEP == 0) stall(ALL_PIPES, self.queued < LONGEST_QUEUE);
}

void submit(pipe_t pipe, const Work& work, void (*run)(void*), void* body, size_t body_bytes)
{
    if (work.dst.space == Space::GM && work.pieces == 1 && work.piece_bytes <= LARGEST_SIGNAL) before_small_write();
    enter({Kind::Data, pipe, .work = &work, .run = run, .body = body}, body_bytes);
}

void await(Kind kind, int pipe, Channel& channel, int id)
{
    enter({kind, pipe_t(pipe), .awaited = &channel, .ticket = channel.waits_issued++, .id = id}, 0);
}

bool issue_in_place(const Call& call, pipe_t pipe, const Work& work)
{
    if (!issue(call, pipe == PIPE_V ? VECTOR : EITHER)) return false;
    // A scalar access may need what the other pipes have yet to do.
    stall(pipe == PIPE_S ? ALL_PIPES : 1 << pipe, true);
    // If nothing else could run, this either hangs, or waits for a signal that the core has yet to issue.
    // Going on shows which.
    Pipe& own = pipes().of[pipe];
    if (own.first) own.overtaken = pipes().serial, ran_out_of_order = true;
    Record record = {Kind::Data, pipe, .work = &work};
    complete(record);
    copy_to(in_place, record);
    return begin(in_place);
}

void forget(Pipes& pipes)
{
    auto empty = [](Channel& channel) {
        while (channel.first) channel.drop_first();
    };
    for (Pipe& pipe : pipes.of)
        while (pipe.first) discard(take_first(pipes, pipe));
    for (int i = 0; i < PIPES * PIPES * EVENT_IDS; ++i) empty((&pipes.events[0][0][0])[i]);
    for (int id = 0; id < FLAG_IDS; ++id) {
        empty(pipes.mutexes[id]);
        for (auto& flags : pipes.flags) empty(flags[id]);
        for (auto& arrivals : pipes.arrivals) empty(arrivals[id]);
    }
    if (pipes.unit_flags) pipes.unit_flags->~UnitFlags(), free(pipes.unit_flags);
    pipes.cache.clear();
    free(pipes.function.steps);
    pipes.~Pipes();
}

} // namespace cpu_model
