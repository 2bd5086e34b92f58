// What the files of the core share among themselves.
#pragma once

#include <signal.h>

#include "observer.h"

namespace cpu_model {

// Writes one line to the file that CPU_MODEL_LOG names, or else to standard error. Its fields are separated by tabs:
// "cpu-model", kind, file, line, core, instruction, message.
void report(const char* kind, const Call& call, const char* core, const char* message);
void report(const Fault& fault);

void begin_reach();
void note_input(const void* data, int64_t bytes);
void note_reach(const Record& record);
void report_reach(const Call& call, int blocks);
extern Fault last_fault;
extern bool fault_pending; // in a library: the next synchronisation returns it

// Leaves the running kernel, or ends the program if there is none.
[[noreturn]] void abandon(bool reported = false);

void skip_division(int number, siginfo_t* info, void* context);
extern volatile bool second_has_passed;
bool stands_still(); // asked once a second
bool stand_where_stopped(void* context); // false: the core stays at its last instruction
void let_others_run();
constexpr int64_t STACK_BYTES = 1 << 20;
const char* top_of_stack();
int units_with(int pipe);
void end_instruction();
void settle_reference();
void forget_reference();

// It may be a signal. Cores that poll for it get to their loops first, which is how they are known.
void before_small_write();

struct Finding {
    const char* rule;
    bool is_error;
    Place places[3]; // where it shows, the other instruction, and a wait that nearly orders the two
    const char* memory;
    int64_t first, last; // bytes of that
    bool in_queue;       // they are in a TQue's buffer
};
extern int errors_found;      // in this launch
extern bool ran_out_of_order; // the launch will hang or is not modelled, and what it does until then means nothing

// A finding lets the kernel go on, so that one run shows them all. One that is known already is left out.
__attribute__((format(printf, 2, 3))) void report_finding(const Finding& finding, const char* format, ...);
[[noreturn]] __attribute__((format(printf, 2, 3))) void stop_at(const Finding& finding, const char* format, ...);
void write_frames(FILE* log, const Origin& origin);
bool is_known(const Finding& finding);
void check_for_hang();
void check_signals_taken();

struct Writer {
    Call call;
    char core[32];
    DType type;
};

enum : uint16_t { NEVER_WRITTEN, WRITTEN_BY_HOST, FIRST_WRITER };

// Bytes of a buffer that streams use until the host waits for one of them.
struct Unfinished {
    uint64_t streams; // a bit for each
    int64_t first, end;
    Call call;
};

struct Buffer {
    uint8_t* start;
    int64_t bytes, readable;
    uint16_t* writers; // for each byte; null for lent memory
    Site allocated;
    Unfinished unfinished[2]; // reads, and writes
};

struct Buffers {
    Buffer *first, *last;
    Buffer* begin() const { return first; }
    Buffer* end() const { return last; }
};
Buffers all_buffers();

// Between these two, the accesses to GM are a stream's and not the host's.
void begin_on_stream(void* stream, const Call& call);
void end_on_stream();
void note_use(Buffer& buffer, int64_t first, int64_t bytes, bool write);
// The host sees `filler` in place of these bytes until it waits for the stream, or they are needed.
void hold_back(void* memory, int64_t bytes, int filler);
void deliver_to(const void* memory, int64_t bytes);

// ACL rounds a request up to 32 bytes and adds 32 more, and kernels that read whole blocks rely on it.
constexpr int64_t with_padding(int64_t bytes) { return round_up(bytes, BLOCK) + BLOCK; }

Buffer* find_buffer(int64_t address);
void add_buffer(const Buffer& buffer);
void remove_buffer(Buffer* buffer);
// Reads of memory that nothing had written, which are the likely sources of a NaN that this core wrote.
void note_blind_read(Space space);
void report_blind_reads(const char* core);
const Writer& writer_of(uint16_t mark);
uint8_t* access_global(const Ref& tensor, int64_t offset, int64_t bytes, bool write);
int64_t room_in(Space space); // with what is not the user's
uint8_t* local_base(Core& owner, Space space);

// A load or store in the kernel's own code. Above these bits, `how` has the bits of a float, or 0 for other types.
enum { WRITES = 1, THROUGH_POINTER = 2, TYPE_SHIFT = 2 };
void* follow(Space space, int64_t address, int64_t bytes, int how);
bool is_referred_to(const void* memory); // by the `tensor(i)` that the core has just made

// Bits 60 and up of an address in GM say how to cache it.
constexpr int64_t ADDRESS_BITS = (int64_t(1) << 60) - 1;

// Unmapped space on both sides of an allocation, so that a stray address belongs to the buffer that it left.
constexpr int64_t MARGIN = int64_t(1) << 28;

} // namespace cpu_model
