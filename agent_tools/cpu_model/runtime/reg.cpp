// Instructions on vector registers.
#include "arithmetic.h"
#include "chips.h"
#include "core/flow.h"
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

Register filled_from(const Register& src, int element_bytes, int lane)
{
    Register result = filled(get_bits(src.bytes, lane, 8 * element_bytes), element_bytes);
    result.step = flow::computed({{src.step, {BYTES, element_bytes, lane * element_bytes}}});
    return result;
}

void combine_masks(int table, Predicate& dst, Predicate a, Predicate b, Predicate mask)
{
    auto result = [&](bool x, bool y) { return table >> (2 * x + y) & 1; };
    Predicate a_counts, b_counts;
    for (int i = 0; i < BYTES; ++i) {
        dst.on[i] = mask.on[i] && result(a.on[i], b.on[i]);
        // A mask that was not made from data decides alone where it can.
        a_counts.on[i] = mask.on[i] && (b.step || result(false, b.on[i]) != result(true, b.on[i]));
        b_counts.on[i] = mask.on[i] && (a.step || result(a.on[i], false) != result(a.on[i], true));
    }
    dst.step =
        !a.step && !b.step && !mask.step
            ? 0
            : flow::computed(
                  {{a.step, {}, flow::lanes_on(a_counts, 1)}, {b.step, {}, flow::lanes_on(b_counts, 1)}, {mask.step}});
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
    const uint8_t* data = flow::read_ahead(place, 0, bytes);
    int unit = spread == ONE_BLOCK ? BLOCK : bytes > BYTES ? 2 * size : size;
    flow::Shape shape(BYTES * unit / bytes, unit);
    dst.step = flow::loaded(&dst, dst.step, place, shape);
    if (odd) odd->step = flow::loaded(&dst, odd->step, place, shape);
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
    if (!issue_in_place(call, PIPE_V, {.vector_register = &dst})) return;
    int64_t bits = distribution == TWICE ? BYTES / 2 : distribution == EVERY_OTHER ? 2 * BYTES : BYTES;
    Ref place = in_ub(src, lesser(bits / 8, BLOCK));
    const uint8_t* data = flow::read_ahead(place, 0, bits / 8);
    dst.step = flow::loaded(&dst, dst.step, place, {int(8 * BYTES / bits), 1});
    for (int i = 0; i < BYTES; ++i) dst.on[i] = data[i * bits / BYTES / 8] >> i * bits / BYTES % 8 & 1;
}

void load_unaligned(const Call& call, Register& dst, const void* src)
{
    if (!issue_in_place(call, PIPE_V, {.vector_register = &dst})) return;
    memcpy(dst.bytes, flow::read_ahead(in_ub(src, 1), 0, BYTES), BYTES);
    dst.step = flow::loaded(&dst, dst.step, in_ub(src, 1), {});
}

void store(const Call& call, int distribution, void* dst, const Register& src, const Register* odd,
           const Predicate& mask)
{
    if (!issue_in_place(call, PIPE_V, {.vector_register = &src})) return;
    int spread = distribution & ~0xf, size = distribution & 0xf;
    if ((spread == TWO_REGISTERS) != (odd != nullptr)) fault("this distribution takes another number of registers");
    Ref ub = in_ub(dst, spread == FIRST ? size : BLOCK);
    if (spread == FIRST) {
        flow::stored(&src, {{src.step, {}, flow::first_bytes(size)}});
        return cpu_model::store(ub, 0, src.bytes, size);
    }
    if (odd) flow::stored(&src, {{src.step}, {odd->step}});
    else flow::stored(&src, {{src.step, {}, flow::lanes_on(mask, size)}, {mask.step}});
    int kept = spread == WIDENED ? size / 2 : spread == WIDENED_4 ? size / 4 : size;
    for (int lane = 0; lane < BYTES / size; ++lane) {
        if (odd) {
            cpu_model::store(ub, 2 * lane * size, src.bytes + lane * size, size);
            cpu_model::store(ub, (2 * lane + 1) * size, odd->bytes + lane * size, size);
        } else if (mask.on[lane * size]) {
            cpu_model::store(ub, lane * kept, src.bytes + lane * size, kept);
        }
    }
}

void store_blocks(const Call& call, int element_bytes, void* dst, const Register& src, int64_t stride,
                  const Predicate& mask)
{
    if (!issue_in_place(call, PIPE_V, {.vector_register = &src})) return;
    Ref ub = in_ub(dst, BLOCK);
    flow::stored(&src, {{src.step, {}, flow::lanes_on(mask, element_bytes)}, {mask.step}});
    for (int at = 0; at < BYTES; at += element_bytes)
        if (mask.on[at]) cpu_model::store(ub, at / BLOCK * stride * BLOCK + at % BLOCK, src.bytes + at, element_bytes);
}

// With no source, this only writes what is held back.
void store_unaligned(const Call& call, void* dst, const Register* src, int64_t bytes, Remainder& held)
{
    if (!issue_in_place(call, PIPE_V, {.vector_register = &held})) return;
    require_range("the number of bytes", bytes, 0, BYTES);
    held.step = src ? flow::stored(src, {{src->step, {}, flow::first_bytes(bytes)}, {held.step}})
                    : flow::stored(&held, {{held.step}});
    if (held.count) cpu_model::store(in_ub(held.address, 1), 0, held.bytes, held.count);
    held.count = 0;
    if (!src) return;
    Ref ub = in_ub(dst, 1);
    held.count = lesser(bytes, (ub.address + bytes) % BLOCK);
    int64_t whole = bytes - held.count;
    cpu_model::store(ub, 0, src->bytes, whole);
    held.address = static_cast<uint8_t*>(dst) + whole;
    memcpy(held.bytes, src->bytes + whole, held.count);
}

void compute(const Call& call, Op op, DType type, Register& dst, const Register& a, const Register& b,
             const Predicate& mask, bool merge)
{
    if (!issue_in_place(call, PIPE_V, {{Space::Unset, type}, {Space::Unset, type}})) return;
    require_type(op, type, false, Operands::InRegisters);
    int size = bytes_of(type), bits = size * 8;
    flow::ByteSet on = flow::lanes_on(mask, size);
    bool adds = op == Op::MulAddDst || op == Op::MulDstAdd;
    flow::Input old = {adds || merge ? dst.step : 0, size,
                       !adds   ? flow::lanes_off(mask, size)
                       : merge ? flow::EVERY_BYTE
                               : on};
    dst.step = flow::computed({{a.step, size, on}, {b.step, size, on}, {mask.step, size}, old});
    flow::assign(dst, dst);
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
    flow::ByteSet on = flow::lanes_on(mask, size);
    dst.step = flow::computed({{a.step, size, on}, {b.step, size, on}, {mask.step, size}});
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
    if (trait.roundMode == AscendC::RoundMode::CAST_HYBRID) unmodelled("the hybrid rounding to hifloat8_t");
    int widest = bits_of(to) > bits_of(from) ? bits_of(to) : bits_of(from),
        narrowest = lesser(bits_of(to), bits_of(from));
    int pair = narrowest == 4 ? 2 : 1, ratio = widest / narrowest;
    int part = trait.layoutMode == RegLayout::UNKNOWN || ratio == 1 ? 0 : int(trait.layoutMode);
    require_range("the RegLayout", part, 0, ratio - 1);
    bool global_saturation = core().registers.control >> 60 & 1;
    bool saturate = global_saturation ? saturates(to) : trait.satMode == SatMode::SAT;
    Round round = round_for(trait.roundMode);
    Register result = Merges(trait.mrgMode) ? dst : filled(0, 8);
    Predicate taken, changed;
    for (int wide = 0; wide < BYTES * 8 / widest; ++wide) {
        int narrow = (wide / pair * ratio + part) * pair + wide % pair;
        int source = bits_of(from) == widest ? wide : narrow, target = bits_of(to) == widest ? wide : narrow;
        if (!mask.on[source / pair * pair * bits_of(from) / 8]) continue;
        taken.on[source * bits_of(from) / 8] = changed.on[target * bits_of(to) / 8] = true;
        double value = decode(from, src.bytes, source);
        if (isnan(value) && saturate && bits_of(to) <= 8 && to != DType::E8M0) value = 0;
        encode(to, result.bytes, target, value, round, saturate);
    }
    int lane = widest * pair / 8;
    result.step = flow::computed({{src.step, lane, flow::lanes_on(taken, bytes_of(from))},
                                  {mask.step, lane},
                                  {result.step, {}, flow::lanes_off(changed, bytes_of(to))}});
    flow::assign(dst, result);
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
    Register zeros = filled(0, 8);
    flow::Shape shape = each_block ? flow::Shape(size, BLOCK) : flow::Shape(2 * size, BYTES);
    zeros.step = flow::computed({{src.step, shape, flow::lanes_on(mask, size)}, {mask.step, shape}});
    flow::assign(dst, zeros);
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
    for (int half = 0; half < 2; ++half) {
        Register& result = half ? high : low;
        flow::Shape mixes(2 * element_bytes, element_bytes, half * BYTES / 2), picks(element_bytes, 2 * element_bytes);
        flow::Shape picks_later(element_bytes, 2 * element_bytes, -BYTES);
        result.step = flow::computed({{a.step, undo ? picks : mixes}, {b.step, undo ? picks_later : mixes}});
        flow::assign(result, result);
    }
}

void pack(int narrow_bytes, Register& dst, Register src, bool to_high_half)
{
    int count = BYTES / 2 / narrow_bytes;
    Register zeros = filled(0, 8);
    zeros.step = flow::computed({{src.step, {narrow_bytes, 2 * narrow_bytes, -BYTES * to_high_half}}});
    flow::assign(dst, zeros);
    for (int i = 0; i < count; ++i)
        copy_element(dst.bytes, to_high_half * count + i, src.bytes, 2 * i, narrow_bytes * 8);
}

} // namespace cpu_model::reg
