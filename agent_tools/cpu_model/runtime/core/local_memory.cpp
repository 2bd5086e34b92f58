// The cores' own memory spaces, and the checked access to every space.
#include "core.h"
#include "flow.h"
#include "races.h"

namespace cpu_model {
namespace {

constexpr int64_t KB = 1024, WHOLE_UB = 256 * KB, MESSAGE = 128;
constexpr const char* RESERVED =
    "uses the top of UB, which the compiler and some APIs may overwrite; stay below 248 KiB, or free it with "
    "--cce-disable-vf-stack-reserved-ubuf and --cce-disable-asc-reserved-ubuf";

// A block's UBs belong to its vector cores and the rest to its cube core, whichever core names them.
Core& owner_of(Space space)
{
    Core* owner = space != Space::UB ? core().cube : core().units == VECTOR ? &core() : core().vectors[0];
    return owner ? *owner : core();
}

// Above the user's UB, the vendor's headers keep masks and partial results, and at the very end Matmul's message.
// A copy of anything else there, or an access that begins below, is the user's.
bool is_vendors_scratch(const Ref& tensor, int64_t first, int64_t end)
{
    int64_t start = capacity(Space::UB), top = start + chip.reserved_ub;
    if (tensor.space != Space::UB || tensor.address < start || first < start || end > top) return false;
    if (!running_record || flow::in_users_function()) return false;
    return running_record->pipe == PIPE_V || running_record->pipe == PIPE_S || first >= top - MESSAGE;
}

uint8_t* access_local(const Ref& tensor, int64_t offset, int64_t bytes, bool write, Core* owner)
{
    const char* verb = write ? "writes" : "reads";
    if (tensor.space == Space::Unset) fault("%s %s", verb, name_of(tensor.space));
    int64_t first = tensor.address + offset, end = first + bytes;
    bool is_outside = first < 0 || end > capacity(tensor.space);
    if (is_outside && (chip.reserved_ub || chip.more_ub) && first >= 0 && end <= room_in(tensor.space)) {
        // The vendor's own examples do this, and run on a device.
        if (!is_vendors_scratch(tensor, first, end)) warn(core().call, RESERVED);
    } else if (is_outside)
        fault("%s bytes %ld..%ld of %s, which holds %ld", verb, first, end - 1, name_of(tensor.space),
              capacity(tensor.space));
    const Bounds& buffer = tensor.buffer;
    bool leaves = buffer.guessed ? write && first <= buffer.end && end > buffer.end
                                 : buffer.end && (first < buffer.first || end > buffer.end);
    if (write && tensor.space == Space::UB && running_record && !running_record->origin->call.site.line)
        for (int64_t block = first / BLOCK; block * BLOCK < end; ++block)
            pipes().computed[block] = running_record->pipe == PIPE_V ? 1 + int(tensor.type) : 0;
    if (leaves && bytes)
        fault("%s bytes %ld..%ld of a buffer in %s to which InitBuffer gave %d bytes", verb, first - buffer.first,
              end - buffer.first - 1, name_of(tensor.space), buffer.end - buffer.first);
    return local_base(owner ? *owner : owner_of(tensor.space), tensor.space) + first;
}

uint8_t* locate(const Ref& tensor, int64_t offset, int64_t bytes, bool write, Core* owner)
{
    return tensor.space == Space::GM ? access_global(tensor, offset, bytes, write)
                                     : access_local(tensor, offset, bytes, write, owner);
}

// Where correct kernels write the same values twice: from several cores, or from two registers.
bool may_repeat(Space space)
{
    return space == Space::GM || space == Space::L1 || flow::in_function();
}

// With `data`, the checker learns whether such a write changes anything.
uint8_t* access(const Ref& tensor, int64_t offset, int64_t bytes, Use use, Core* owner, const void* data = nullptr)
{
    uint8_t* memory = locate(tensor, offset, bytes, use != Use::Read, owner);
    if (chip.hook) chip.hook(core().call, tensor.space, memory, bytes, use != Use::Read);
    if (!chip.watches_accesses || !running_record) return memory;
    bool in_gm = tensor.space == Space::GM;
    uint8_t* seen = in_gm && use == Use::Read ? as_seen_early(memory, bytes) : memory;
    if (in_gm && use != Use::Read && running_record->pipe != PIPE_S) keep_overwritten(memory, bytes);
    watch_access(tensor.space, memory, bytes, use, data && may_repeat(tensor.space) && !memcmp(memory, data, bytes));
    return seen;
}

// The element that the program was last given to write, or to use as `tensor(i)`. What it did with it shows when the
// instruction ends.
struct {
    Ref tensor;
    int64_t offset, bytes;
    bool to_write;
    const uint8_t* memory;
    uint8_t before[16];
} reference;

uint8_t* refer_to(const Ref& tensor, int64_t offset, int64_t bytes, bool write)
{
    if (!chip.count || !chip.checks_order || bytes > sizeof reference.before)
        return access(tensor, offset, bytes, write ? Use::Write : Use::Read, nullptr);
    uint8_t* memory = locate(tensor, offset, bytes, write, nullptr);
    reference = {tensor, offset, bytes, write, memory};
    memcpy(reference.before, memory, bytes);
    if (write && tensor.space == Space::GM && chip.watches_accesses) keep_overwritten(memory, bytes);
    return memory;
}

void begin_scalar(const Call& call, const Ref& tensor, int64_t bytes, bool write, bool through_pointer)
{
    if (!chip.count) return void(core().call = call);
    end_instruction();
    if (write && tensor.space == Space::GM) before_small_write();
    // A Reg function has a scalar unit of its own, which is a part of the vector pipe.
    bool in_function = tensor.space == Space::UB && flow::in_function();
    issue_in_place(call, in_function ? PIPE_V : PIPE_S, {tensor, tensor, 1, bytes, .through_pointer = through_pointer});
    if (in_function) flow::scalar_access(write);
}

void combine(uint8_t* memory, const void* data, int64_t bytes)
{
    const Registers& registers = issued();
    DType type = registers.atomic_type;
    for (int64_t i = 0; i < bytes * 8 / bits_of(type); ++i) {
        double old = decode(type, memory, i), value = decode(type, data, i);
        if (registers.atomic == Atomic::Add) value += old;
        else if (isnan(old) || (registers.atomic == Atomic::Max ? old > value : old < value)) value = old;
        encode(type, memory, i, value);
    }
}

} // namespace

int64_t capacity(Space space) { return capacity_on(chip.arch, space) + (space == Space::UB ? chip.more_ub : 0); }
int64_t room_in(Space space) { return space == Space::UB && chip.arch == 3510 ? WHOLE_UB : capacity(space); }

uint8_t* local_base(Core& owner, Space space)
{
    uint8_t*& memory = owner.memory[int(space)];
    if (!memory) {
        int64_t bytes = space == Space::UB ? WHOLE_UB : capacity_on(space == Space::SparseIndex ? 2201 : 3510, space);
        memory = static_cast<uint8_t*>(aligned_alloc(KB, bytes));
        if (!memory) fault("out of memory");
        memset(memory, POISON, bytes);
    }
    return memory;
}

uint8_t* host_address(Ref tensor)
{
    return tensor.space == Space::Unset ? nullptr : local_base(owner_of(tensor.space), tensor.space) + tensor.address;
}

const uint8_t* read(const Ref& tensor, int64_t offset, int64_t bytes)
{
    return access(tensor, offset, bytes, Use::Read, nullptr);
}

const uint8_t* flow::read_ahead(const Ref& place, int64_t offset, int64_t bytes)
{
    int64_t first = place.address + offset;
    if (!in_function() || place.space != Space::UB || first < 0 || first + bytes > WHOLE_UB)
        return read(place, offset, bytes);
    uint8_t* memory = host_address(place) + offset;
    if (chip.hook) chip.hook(core().call, Space::UB, memory, bytes, false);
    return memory;
}

void read_late(const Origin* origin, uint32_t step, int64_t address, int64_t bytes)
{
    Call store = core().call;
    core().call = origin->call;
    watch_late(origin, step, locate({Space::UB, DType::U8, address}, 0, bytes, false, nullptr), bytes);
    core().call = store;
}

uint8_t* write(const Ref& tensor, int64_t offset, int64_t bytes, Core* owner)
{
    return access(tensor, offset, bytes, Use::Write, owner);
}

uint8_t* update(const Ref& tensor, int64_t bytes) { return access(tensor, 0, bytes, Use::Add, nullptr); }

void store(const Ref& tensor, int64_t offset, const void* data, int64_t bytes, Core* owner)
{
    static_assert(int(Use::Add) == int(Atomic::Add) && int(Use::Min) == int(Atomic::Min));
    Atomic atomic = tensor.space == Space::GM ? issued().atomic : Atomic::None;
    if (atomic == Atomic::None) memmove(access(tensor, offset, bytes, Use::Write, owner, data), data, bytes);
    else combine(access(tensor, offset, bytes, Use(atomic), owner), data, bytes);
}

void* scalar_access(const Call& call, Ref tensor, int64_t offset, int64_t bytes, bool write, bool through_pointer)
{
    begin_scalar(call, tensor, bytes, write, through_pointer);
    return write ? refer_to(tensor, offset, bytes, true) : access(tensor, offset, bytes, Use::Read, nullptr);
}

void* scalar_reference(const Call& call, Ref tensor, int64_t offset, int64_t bytes)
{
    begin_scalar(call, tensor, bytes, false, false);
    return refer_to(tensor, offset, bytes, false);
}

void settle_reference()
{
    const uint8_t* memory = reference.memory;
    if (!memory) return;
    reference.memory = nullptr;
    bool written = reference.to_write || memcmp(memory, reference.before, reference.bytes);
    access(reference.tensor, reference.offset, reference.bytes, written ? Use::Write : Use::Read, nullptr,
           written ? reference.before : nullptr);
}

bool is_referred_to(const void* memory) { return memory == reference.memory; }

void forget_reference() { reference.memory = nullptr; }

void* scratch(int slot, int64_t bytes)
{
    static struct {
        void* memory;
        int64_t bytes;
    } slots[4];
    if (slots[slot].bytes < bytes)
        free(slots[slot].memory), slots[slot] = {aligned_alloc(KB, round_up(bytes, KB)), bytes};
    if (bytes && !slots[slot].memory) fault("out of memory");
    return slots[slot].memory;
}

} // namespace cpu_model
