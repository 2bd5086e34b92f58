// Instructions on vector registers.
#include "arithmetic.h"
#include "chips.h"
#include "cpu_model/reg_arithmetic.h"
#include "cpu_model/reg_move.h"

namespace cpu_model::reg {
namespace {

// The operands are raw pointers here, and must lie in this core's UB.
Ref in_ub(const void* pointer, int64_t alignment)
{
    Ref ub = {Space::UB, DType::U8, 0};
    ub.address = int64_t(pointer) - int64_t(host_address(ub));
    require_aligned(ub, alignment);
    return ub;
}

int bytes_of(DType type) { return ceil_div(bits_of(type), 8); }

} // namespace

void make_mask(Predicate& mask, int element_bytes, int64_t count, int step)
{
    for (int lane = 0; lane < lesser(count, BYTES / element_bytes); lane += step) mask.on[lane * element_bytes] = true;
}

Register filled(uint64_t bits, int element_bytes)
{
    Register result;
    fill_elements(result.bytes, BYTES, bits, element_bytes * 8);
    return result;
}

void load(const Call& call, int distribution, Register& dst, Register* odd, const void* src)
{
    if (!issue_in_place(call, PIPE_V, {.vector_register = &dst})) return;
    int spread = distribution & ~0xf, size = distribution & 0xf, bits = size * 8, lanes = BYTES / size;
    int widening = spread == WIDENED_4 ? 4 : spread == WIDENED || spread == TWICE ? 2 : 1;
    int64_t bytes = spread == FIRST                                    ? size
                    : spread == TO_BLOCKS                              ? 8 * size
                    : spread == ONE_BLOCK                              ? BLOCK
                    : spread == EVERY_OTHER || spread == TWO_REGISTERS ? 2 * BYTES
                                                                       : BYTES / widening;
    if ((spread == TWO_REGISTERS) != (odd != nullptr)) fault("this distribution fills another number of registers");
    Ref place = in_ub(src, lesser(bytes, BLOCK));
    // The vendor's code loads a whole register from a shorter buffer, and masks what it got from the next one.
    bool spills = chip.reserved_ub && place.address + bytes <= capacity(Space::UB);
    const uint8_t* data = read(place, 0, spills ? lesser(bytes, BLOCK) : bytes);
    if (spread == WHOLE) return void(memcpy(dst.bytes, data, BYTES));
    for (int lane = 0; lane < lanes; ++lane) {
        int from = spread == FIRST       ? 0
                   : spread == TO_BLOCKS ? lane * size / BLOCK
                   : spread == ONE_BLOCK ? lane % BLOCK
                   : bytes == 2 * BYTES  ? 2 * lane
                                         : lane / widening;
        bool zero = spread != TWICE && lane % widening;
        set_bits(dst.bytes, lane, bits, zero ? 0 : get_bits(data, from, bits));
        if (odd) copy_element(odd->bytes, lane, data, from + 1, bits);
    }
}

void load_mask(const Call& call, int distribution, Predicate& dst, const void* src)
{
    if (!issue_in_place(call, PIPE_V, {})) return;
    int64_t bits = distribution == TWICE ? BYTES / 2 : distribution == EVERY_OTHER ? 2 * BYTES : BYTES;
    const uint8_t* data = read(in_ub(src, lesser(bits / 8, BLOCK)), 0, bits / 8);
    for (int i = 0; i < BYTES; ++i) dst.on[i] = data[i * bits / BYTES / 8] >> i * bits / BYTES % 8 & 1;
}

void load_unaligned(const Call& call, Register& dst, const void* src)
{
    if (issue_in_place(call, PIPE_V, {.vector_register = &dst}))
        memcpy(dst.bytes, read(in_ub(src, 1), 0, BYTES), BYTES);
}

void store(const Call& call, int distribution, void* dst, const Register& src, const Register* odd,
           const Predicate& mask)
{
    if (!issue_in_place(call, PIPE_V, {.vector_register = &src})) return;
    int spread = distribution & ~0xf, size = distribution & 0xf;
    if ((spread == TWO_REGISTERS) != (odd != nullptr)) fault("this distribution takes another number of registers");
    Ref ub = in_ub(dst, spread == FIRST ? size : BLOCK);
    if (spread == FIRST) return void(memcpy(write(ub, 0, size), src.bytes, size));
    int kept = spread == WIDENED ? size / 2 : spread == WIDENED_4 ? size / 4 : size;
    for (int lane = 0; lane < BYTES / size; ++lane) {
        if (odd) {
            memcpy(write(ub, 2 * lane * size, size), src.bytes + lane * size, size);
            memcpy(write(ub, (2 * lane + 1) * size, size), odd->bytes + lane * size, size);
        } else if (mask.on[lane * size]) {
            memcpy(write(ub, lane * kept, kept), src.bytes + lane * size, kept);
        }
    }
}

void store_blocks(const Call& call, int element_bytes, void* dst, const Register& src, int64_t stride,
                  const Predicate& mask)
{
    if (!issue_in_place(call, PIPE_V, {.vector_register = &src})) return;
    Ref ub = in_ub(dst, BLOCK);
    for (int at = 0; at < BYTES; at += element_bytes)
        if (mask.on[at])
            memcpy(write(ub, at / BLOCK * stride * BLOCK + at % BLOCK, element_bytes), src.bytes + at, element_bytes);
}

// With no source, this only writes what is held back.
void store_unaligned(const Call& call, void* dst, const Register* src, int64_t bytes, Remainder& held)
{
    if (!issue_in_place(call, PIPE_V, {})) return;
    require_range("the number of bytes", bytes, 0, BYTES);
    if (held.count) memcpy(write(in_ub(held.address, 1), 0, held.count), held.bytes, held.count);
    held.count = 0;
    if (!src) return;
    Ref ub = in_ub(dst, 1);
    held.count = lesser(bytes, (ub.address + bytes) % BLOCK);
    int64_t whole = bytes - held.count;
    memcpy(write(ub, 0, whole), src->bytes, whole);
    held.address = static_cast<uint8_t*>(dst) + whole;
    memcpy(held.bytes, src->bytes + whole, held.count);
}

void compute(const Call& call, Op op, DType type, Register& dst, const Register& a, const Register& b,
             const Predicate& mask, bool merge)
{
    if (!issue_in_place(call, PIPE_V, {{Space::Unset, type}, {Space::Unset, type}})) return;
    require_type(op, type, false, Operands::InRegisters);
    int size = bytes_of(type), bits = size * 8;
    for (int lane = 0; lane < BYTES / size; ++lane) {
        uint64_t old = get_bits(dst.bytes, lane, bits), result = merge ? old : 0;
        if (mask.on[lane * size])
            result = apply(op, type, type, get_bits(a.bytes, lane, bits), get_bits(b.bytes, lane, bits), old);
        set_bits(dst.bytes, lane, bits, result);
    }
}

void compare(const Call& call, AscendC::CMPMODE mode, DType type, Predicate& dst, const Register& a, const Register& b,
             const Predicate& mask)
{
    if (!issue_in_place(call, PIPE_V, {})) return;
    require_type(chips::COMPARE, type, Operands::InRegisters);
    int size = bytes_of(type), bits = size * 8;
    for (int at = 0; at < BYTES; ++at)
        dst.on[at] = at % size == 0 && mask.on[at] &&
                     holds(mode, type, get_bits(a.bytes, at / size, bits), get_bits(b.bytes, at / size, bits));
}

// The wider type fills its register. The narrower takes one of every few places, which the layout chooses.
// Four-bit elements go in pairs.
void cast(const Call& call, DType to, DType from, Register& dst, const Register& src, const Predicate& mask,
          AscendC::Reg::CastTrait trait)
{
    using namespace AscendC::Reg;
    if (!issue_in_place(call, PIPE_V, {})) return;
    if (from != to) require_conversion(from, to, trait.roundMode, Operands::InRegisters);
    int widest = bits_of(to) > bits_of(from) ? bits_of(to) : bits_of(from),
        narrowest = lesser(bits_of(to), bits_of(from));
    int pair = narrowest == 4 ? 2 : 1, ratio = widest / narrowest;
    int part = trait.layoutMode == RegLayout::UNKNOWN || ratio == 1 ? 0 : int(trait.layoutMode);
    require_range("the RegLayout", part, 0, ratio - 1);
    bool global_saturation = core().registers.control >> 60 & 1;
    bool saturate = global_saturation ? saturates(to) : trait.satMode == SatMode::SAT;
    Round round = round_for(trait.roundMode);
    Register result = Merges(trait.mrgMode) ? dst : filled(0, 8);
    for (int wide = 0; wide < BYTES * 8 / widest; ++wide) {
        int narrow = (wide / pair * ratio + part) * pair + wide % pair;
        int source = bits_of(from) == widest ? wide : narrow, target = bits_of(to) == widest ? wide : narrow;
        if (!mask.on[source / pair * pair * bits_of(from) / 8]) continue;
        double value = decode(from, src.bytes, source);
        if (isnan(value) && saturate && bits_of(to) <= 8 && to != DType::E8M0) value = 0;
        encode(to, result.bytes, target, value, round, saturate);
    }
    dst = result;
}

void reduce(const Call& call, AscendC::Reg::ReduceType kind, DType type, Register& dst, const Register& src,
            const Predicate& mask, bool each_block)
{
    using AscendC::Reg::ReduceType;
    if (!issue_in_place(call, PIPE_V, {})) return;
    require_type(each_block ? chips::REDUCE_BLOCKS : chips::REDUCE_REPEATS, type, Operands::InRegisters);
    Op op = kind == ReduceType::SUM ? Op::Add : kind == ReduceType::MAX ? Op::Max : Op::Min;
    int size = bytes_of(type), bits = size * 8, lanes = BYTES / size, group = each_block ? BLOCK / size : lanes;
    uint64_t values[BYTES];
    bool on[BYTES], any;
    for (int lane = 0; lane < lanes; ++lane)
        values[lane] = get_bits(src.bytes, lane, bits), on[lane] = mask.on[lane * size];
    dst = filled(0, 8);
    for (int first = 0; first < lanes; first += group) {
        uint64_t result = reduce_tree(op, type, values + first, on + first, group, &any);
        set_bits(dst.bytes, first / group, bits, any ? result : neutral(op, type));
        if (each_block || op == Op::Add || !any) continue;
        int index = 0;
        while (index + 1 < lanes && !(on[index] && values[index] == result)) ++index;
        set_bits(dst.bytes, 1, bits, index);
    }
}

void interleave(int element_bytes, Register& low, Register& high, Register a, Register b, bool undo)
{
    int lanes = BYTES / element_bytes, bits = element_bytes * 8;
    for (int mixed = 0; mixed < 2 * lanes; ++mixed) {
        if (undo)
            copy_element((mixed % 2 ? high : low).bytes, mixed / 2, (mixed < lanes ? a : b).bytes, mixed % lanes, bits);
        else
            copy_element((mixed < lanes ? low : high).bytes, mixed % lanes, (mixed % 2 ? b : a).bytes, mixed / 2, bits);
    }
}

void pack(int narrow_bytes, Register& dst, Register src, bool to_high_half)
{
    int count = BYTES / 2 / narrow_bytes;
    dst = filled(0, 8);
    for (int i = 0; i < count; ++i)
        copy_element(dst.bytes, to_high_half * count + i, src.bytes, 2 * i, narrow_bytes * 8);
}

} // namespace cpu_model::reg
