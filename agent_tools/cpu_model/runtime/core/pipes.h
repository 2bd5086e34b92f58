// Instruction records, the queues that they wait in, and the signals between those queues.
#pragma once

#include "clock.h"
#include "table.h"

namespace cpu_model {

constexpr int EVENT_IDS = 8, FLAG_IDS = 32, FLAG_LIMIT = 15, L0C_FRACTAL = 1024, L0C_FRACTALS = 256, MOST_FRAMES = 64;
constexpr const char* PIPE_NAMES[] = {"S", "V", "M", "MTE1", "MTE2", "MTE3", "S", "FIX"};

// An instruction's place in the program, with the calls that led there. Each is kept once, and so has an identity.
struct Origin {
    Call call;
    int depth;
    const void* frames[MOST_FRAMES];
    Origin* next;
    mutable bool polls; // it has been seen to wait for a value in GM
};
const Origin* origin_of(const Call& call);
const Origin* origin_at(const Call& call, void* frame, const void* innermost);

// Who did something, for a report.
struct Place {
    const Origin* origin;
    uint32_t lane;
    const char* verb;
};

struct Signal {
    Clock clock;
    Place sender;
    Signal* next;
};

// An event, a mutex or a flag's counter. The nth wait that the program issues takes the nth signal.
struct Channel {
    Signal *first, *last;
    uint32_t sets_issued, waits_issued, sent, taken;
    Stamp last_taker;

    void send(const Clock& clock, const Place& sender);
    void drop_first();
};

struct Counter : Channel {
    Stamp takers[FLAG_LIMIT]; // the latest waits
};

enum class Kind : uint8_t { Data, Order, EventWait, MutexWait, FlagWait };

// What an Order record means for time.
struct Effect {
    enum : uint8_t { None, Barrier, Signal, Flag } kind;
    uint8_t mode, id; // of a flag
    const Channel* channel;
};

struct Record {
    Kind kind;
    pipe_t pipe;
    const Origin* origin;
    const Work* work;
    const Registers* registers;
    const Clock* issuer;  // what the core had waited for when it issued this
    uint32_t scalar_time; // and how many scalar writes it had made
    void (*run)(void*);
    void* body;
    Channel* awaited;
    uint32_t ticket;
    int id; // of the awaited event, mutex or flag
    uint64_t serial;
    Record* next;
    Effect effect;
    void* note; // the observer's
};

struct Pipe {
    Record *first, *last;
    Clock known;   // what has ended before the next instruction begins
    uint32_t time; // the number of instructions begun
    Place last_flag_wait;
    uint64_t overtaken; // the serial of an instruction that ran ahead of this queue; see issue_in_place
};

struct UnitFlags {
    uint64_t set[4];
    Clock changed[L0C_FRACTALS];
    Place setter;
    uint32_t cleared[L0C_FRACTALS]; // the time of the Fixpipe that did it
    uint32_t drained;               // the latest of those that a later Fixpipe has had to wait for
};

// Scalar accesses to GM go through a cache of the core.
constexpr int64_t CACHE_LINE = 64;
struct CacheLine {
    Clock filled; // what had ended when the line was read
    bool valid, dirty;
};

// The small reads of GM since the core last wrote there.
struct Polling {
    static constexpr int MOST = 8;
    struct {
        const Origin* origin;
        const uint8_t* byte;
        int times;
    } reads[MOST];
    int count;
    bool repeats, gives_way;
};

// The Reg function that a core is in. See flow.h.
namespace flow {
struct Step;
}
struct RegFunction {
    int depth;
    bool is_users;
    flow::Step* steps;
    uint32_t before, count, room; // `before` counts the steps of earlier functions
    uint32_t running;
    uint32_t ended[4][3]; // what the barriers so far put before each kind of access
};

constexpr int MOST_BUFFERS = 64;
struct GivenBuffer {
    int32_t first, end;
    bool of_queue;
};
const GivenBuffer* given_buffer(const Core& core, int64_t address);

// A core's part of the schedule. All zeros is its state at the start.
struct Pipes {
    int blind_reads;
    int block, first_lane; // the lane counts from the block's first
    Pipe of[PIPES];
    int queued;
    uint64_t serial;
    const Origin* issuing;

    int awaited_pipes; // a bit for each queue that must empty before the core goes on
    bool may_go_on;    // it only prefers to wait
    bool finished;

    Channel events[PIPES][PIPES][EVENT_IDS];
    const Origin* last_sets[PIPES][PIPES][EVENT_IDS];
    Channel mutexes[FLAG_IDS];
    Place locks[FLAG_IDS];         // of those that are held
    Counter flags[2][FLAG_IDS];    // [1] is for mode 4
    Channel arrivals[3][FLAG_IDS]; // signals of each mode that still wait for the other cores' signals
    UnitFlags* unit_flags;

    Table<CacheLine> cache;
    int dirty_lines;
    Polling polling;
    Place atomic_writer;
    RegFunction function;

    int64_t reserved[SPACES];
    GivenBuffer given[MOST_BUFFERS]; // in UB, by address
    int given_count;
    uint8_t computed[(256 << 10) / BLOCK]; // for each block of UB, 1 + the type that a vector instruction left there
    uint8_t events_in_use[PIPES * PIPES], buffers_freed[PIPES * PIPES]; // TPipe's pool: a bit for each id
};

extern const Record* running_record;

inline Pipes& pipes() { return *core().pipes; }
inline uint32_t lane_of(const Core& core, int pipe)
{
    return core.pipes->block * BLOCK_LANES + core.pipes->first_lane + pipe;
}
const Core& core_of(uint32_t lane);

// The running instruction's end, its place, and what a signal tells that its pipe sends after it.
Stamp running_stamp();
Place running_place(const char* verb);
Clock released(int pipe);

void enter(Record record, size_t body_bytes);
void await(Kind kind, int pipe, Channel& channel, int id);

// A record that touches no memory. Unlike the others, it runs even when the arithmetic does not.
template <class Body>
void submit_order(int pipe, Body body, Effect effect = {})
{
    void (*run)(void*) = [](void* kept) { (*static_cast<Body*>(kept))(); };
    enter({Kind::Order, pipe_t(pipe), .run = run, .body = &body, .effect = effect}, sizeof body);
}

// Runs the running core's queues as far as they can go, or a random part of that. False: nothing could run.
bool advance();
bool is_ready(const Record& record);
bool has_emptied(const Pipes& pipes, int which);

// Stops the core until those queues are empty. With `may_go_on`, it also goes on when nothing else can.
void stall(int which, bool may_go_on);
void forget(Pipes& pipes);

// Nonzero when the pipes and cores run in a random legal order, and not as nearly in the program's as they can.
extern uint64_t order_seed;
uint32_t random_below(uint32_t limit);

bool unit_flags_allow(const Record& record);
void pass_unit_flags(const Record& record);

} // namespace cpu_model
