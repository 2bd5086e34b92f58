// The cores' own memory spaces, and the checked access to every space.
#include "core.h"
#include "cpu_model/buffers.h"

namespace cpu_model {
namespace {

constexpr int64_t KB = 1024;

// A block's UBs belong to its vector cores and the rest to its cube core, whichever core names them.
Core& owner_of(Space space)
{
    Core* owner = space != Space::UB ? core().cube : core().units == VECTOR ? &core() : core().vectors[0];
    return owner ? *owner : core();
}

uint8_t* access(const Ref& tensor, int64_t offset, int64_t bytes, bool write, Core* owner)
{
    uint8_t* memory;
    if (tensor.space == Space::GM) {
        memory = access_global(tensor, offset, bytes, write);
    } else {
        if (tensor.space == Space::Unset) fault("%s %s", write ? "writes" : "reads", name_of(tensor.space));
        int64_t first = tensor.address + offset;
        if (first < 0 || first + bytes > capacity(tensor.space))
            fault("%s bytes %ld..%ld of %s, which holds %ld", write ? "writes" : "reads", first, first + bytes - 1,
                  name_of(tensor.space), capacity(tensor.space));
        memory = local_base(owner ? *owner : owner_of(tensor.space), tensor.space) + first;
    }
    if (chip.hook) chip.hook(core().call, tensor.space, memory, bytes, write);
    return memory;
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

int64_t capacity(Space space) { return capacity_on(chip.arch, space); }

uint8_t* local_base(Core& owner, Space space)
{
    uint8_t*& memory = owner.memory[int(space)];
    if (!memory) {
        int64_t bytes = capacity_on(space == Space::SparseIndex ? 2201 : 3510, space);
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
    return access(tensor, offset, bytes, false, nullptr);
}

uint8_t* write(const Ref& tensor, int64_t offset, int64_t bytes, Core* owner)
{
    return access(tensor, offset, bytes, true, owner);
}

void store(const Ref& tensor, int64_t offset, const void* data, int64_t bytes, Core* owner)
{
    uint8_t* memory = write(tensor, offset, bytes, owner);
    if (tensor.space == Space::GM && issued().atomic != Atomic::None) combine(memory, data, bytes);
    else memmove(memory, data, bytes);
}

void* scalar_access(const Call& call, Ref tensor, int64_t offset, int64_t bytes, bool write)
{
    if (chip.count) issue_in_place(call, PIPE_S, {tensor, tensor, 1, bytes});
    else core().call = call;
    return access(tensor, offset, bytes, write, nullptr);
}

int64_t reserve_local(const Call& call, Space space, int64_t bytes)
{
    core().call = call;
    if (space == Space::Unset) unmodelled("a buffer at this position");
    int64_t start = pipes().reserved[int(space)];
    if (start + bytes > capacity(space))
        fault("asks for %ld bytes of %s, which holds %ld on architecture %d", start + bytes, name_of(space),
              capacity(space), chip.arch);
    pipes().reserved[int(space)] += bytes;
    return start;
}

void release_local() { memset(pipes().reserved, 0, sizeof pipes().reserved); }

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
