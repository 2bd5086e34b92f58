// The loads and stores of a kernel's own code, which the build sends here.
#include "core.h"

namespace cpu_model {

void* follow(Space space, int64_t address, int64_t bytes, int how)
{
    int float_bits = how >> TYPE_SHIFT;
    DType type = float_bits == 32 ? DType::F32 : float_bits == 16 ? DType::F16 : DType::U8;
    Call call = {how & WRITES ? "a scalar write" : "a scalar read", {}};
    return scalar_access(call, {space, type, address}, 0, bytes, how & WRITES, how & THROUGH_POINTER);
}

} // namespace cpu_model

// A plain pointer may lead to GM, to UB, or to one of the kernel's own objects.
extern "C" CPU_MODEL_API void* cpu_model_follow(int64_t address, int64_t bytes, int how)
{
    using namespace cpu_model;
    if (!chip.count || uint64_t(top_of_stack() - address) < STACK_BYTES || is_referred_to((void*)address))
        return (void*)address;
    if (uint8_t* ub = core().memory[int(Space::UB)]; ub && uint64_t(address - int64_t(ub)) < room_in(Space::UB))
        return follow(Space::UB, address - int64_t(ub), bytes, how);
    return find_buffer(address & ADDRESS_BITS) ? follow(Space::GM, address & ADDRESS_BITS, bytes, how) : (void*)address;
}
