#include "lanes.h"
#include "arithmetic.h"
#include "core/flow.h"

namespace cpu_model::lanes {
namespace {

using flow::lanes_on;
using reg::BYTES;

uint64_t at(const Register& from, int size, int lane) { return get_bits(from.bytes, lane, 8 * size); }

template <class Value>
Register made(int size, flow::Inputs inputs, Value value)
{
    Register result;
    result.step = flow::computed(inputs);
    for (int lane = 0; lane < BYTES / size; ++lane) set_bits(result.bytes, lane, 8 * size, value(lane));
    return result;
}

} // namespace

Register select(int size, const Register& a, const Register& b, const Predicate& mask)
{
    return made(size,
                {{a.step, size, lanes_on(mask, size)}, {b.step, size, flow::lanes_off(mask, size)}, {mask.step, size}},
                [&](int lane) { return at(mask.on[lane * size] ? a : b, size, lane); });
}

Register permute(int size, const Register& src, const Register& indices)
{
    Predicate named;
    for (int lane = 0; lane < BYTES / size; ++lane) named.on[at(indices, size, lane) * size % BYTES] = true;
    return made(size, {{src.step, BYTES, lanes_on(named, size)}, {indices.step, size}},
                [&](int lane) { return at(src, size, at(indices, size, lane) % (BYTES / size)); });
}

Register count_from(DType type, uint64_t first, bool downwards)
{
    int size = bits_of(type) / 8;
    return made(size, {}, [&](int lane) {
        int step = downwards ? BYTES / size - 1 - lane : lane;
        return is_float(type) ? bits_for(type, value_of(type, first) + step) : first + step;
    });
}

Register round_to_whole(DType type, const Register& src, Round round, const Predicate& mask)
{
    int size = bits_of(type) / 8;
    return made(size, {{src.step, size, lanes_on(mask, size)}, {mask.step, size}}, [&](int lane) {
        return mask.on[lane * size] ? bits_for(type, round_whole(value_of(type, at(src, size, lane)), round)) : 0;
    });
}

Register widen(DType narrow, const Register& src, bool high_half)
{
    int size = bits_of(narrow) / 8;
    return made(2 * size, {{src.step, {2 * size, size, high_half * BYTES / 2}}},
                [&](int lane) { return whole_of(narrow, at(src, size, high_half * BYTES / size / 2 + lane)); });
}

Predicate spread_bits(int size, const Register& src, int part)
{
    Predicate mask;
    int lanes = BYTES / size;
    for (int i = 0; i < BYTES; ++i) mask.on[i] = src.bytes[(part * lanes + i / size) / 8] >> i / size % 8 & 1;
    mask.step = flow::computed({{src.step, {8 * size, 1, part * lanes / 8}}});
    return mask;
}

Register histogram(const Register& counts, const Register& bytes, const Predicate& mask, bool high, bool cumulative)
{
    return made(2, {{counts.step, 2}, {bytes.step, BYTES, lanes_on(mask, 1)}, {mask.step, BYTES}}, [&](int lane) {
        uint64_t count = at(counts, 2, lane), bin = 128 * high + lane;
        for (int i = 0; i < BYTES; ++i)
            count += mask.on[i] && (cumulative ? bytes.bytes[i] <= bin : bytes.bytes[i] == bin);
        return count;
    });
}

Register add_pairs(DType type, const Register& src, const Predicate& mask)
{
    int size = bits_of(type) / 8;
    auto value = [&](int lane) { return lane < BYTES / size && mask.on[lane * size] ? at(src, size, lane) : 0; };
    return made(size, {{src.step, {size, 2 * size}, lanes_on(mask, size)}, {mask.step, {size, 2 * size}}},
                [&](int lane) { return apply(Op::Add, type, type, value(2 * lane), value(2 * lane + 1)); });
}

Register squeeze(int size, const Register& src, const Predicate& mask, int64_t* kept)
{
    Register result = made(8, {{src.step, BYTES, lanes_on(mask, size)}, {mask.step, BYTES}}, [](int) { return 0; });
    *kept = 0;
    for (int lane = 0; lane < BYTES / size; ++lane)
        if (mask.on[lane * size]) copy_element(result.bytes, (*kept)++, src.bytes, lane, 8 * size);
    return result;
}

Register count_earlier(int size, const Predicate& mask)
{
    int count = 0;
    return made(size, {{mask.step, BYTES}}, [&](int lane) { return count += lane && mask.on[(lane - 1) * size]; });
}

void add_with_carry(Predicate& carry, Register& dst, Register a, Register b, const Predicate* carried, bool subtracts,
                    Predicate mask)
{
    Predicate result;
    flow::ByteSet on = lanes_on(mask, 4);
    flow::Inputs inputs = {{a.step, 4, on}, {b.step, 4, on}, {carried ? carried->step : 0, 4, on}, {mask.step, 4}};
    flow::assign(dst, made(4, inputs, [&](int lane) {
                     uint32_t second = subtracts ? ~at(b, 4, lane) : at(b, 4, lane);
                     uint64_t sum = at(a, 4, lane) + second + (carried ? carried->on[4 * lane] : subtracts);
                     result.on[4 * lane] = mask.on[4 * lane] && sum >> 32;
                     return mask.on[4 * lane] ? sum : 0;
                 }));
    carry = result, carry.step = flow::computed(inputs);
}

void multiply_wide(DType type, Register& low, Register& high, Register a, Register b, const Predicate& mask)
{
    auto product = [&](int lane) {
        return mask.on[4 * lane] ? uint64_t(whole_of(type, at(a, 4, lane))) * whole_of(type, at(b, 4, lane)) : 0;
    };
    flow::Inputs inputs = {{a.step, 4, lanes_on(mask, 4)}, {b.step, 4, lanes_on(mask, 4)}, {mask.step, 4}};
    flow::assign(low, made(4, inputs, product));
    flow::assign(high, made(4, inputs, [&](int lane) { return product(lane) >> 32; }));
}

void gather(const Call& call, int lane_size, Register& dst, Ref base, DType index, Register indices,
            const Predicate& mask)
{
    if (!issue_in_place(call, PIPE_V, {.vector_register = &dst})) return;
    int size = bits_of(base.type) / 8;
    int32_t offsets[BYTES];
    flow::StepId replaced = dst.step;
    dst = made(lane_size, {}, [&](int lane) {
        uint64_t value = 0, offset = at(indices, bits_of(index) / 8, lane) * size;
        offsets[lane] = mask.on[lane * lane_size] ? offset : -1;
        if (mask.on[lane * lane_size]) memcpy(&value, flow::read_ahead(base, offset, size), size);
        return value;
    });
    flow::Inputs inputs = {{indices.step, {lane_size, bits_of(index) / 8}}, {mask.step, lane_size}};
    dst.step = flow::loaded(&dst, replaced, base, {lane_size, size}, inputs, offsets);
}

void scatter(const Call& call, const Register& src, Ref base, DType index, const Register& indices,
             const Predicate& mask)
{
    if (!issue_in_place(call, PIPE_V, {.vector_register = &src})) return;
    int size = bits_of(base.type) / 8, lane_size = bits_of(index) / 8;
    flow::ByteSet on = lanes_on(mask, lane_size);
    flow::stored(&src, {{src.step, {}, on}, {indices.step, {}, on}, {mask.step}});
    for (int lane = 0; lane < BYTES / lane_size; ++lane)
        if (mask.on[lane * lane_size])
            store(base, at(indices, lane_size, lane) * size, src.bytes + lane * lane_size, size);
}

void load_blocks(const Call& call, Register& dst, Ref base, const int64_t* offsets, const Predicate& mask)
{
    if (!issue_in_place(call, PIPE_V, {.vector_register = &dst})) return;
    require_space(base, Space::UB, BLOCK);
    int32_t taken[BYTES / BLOCK];
    for (int block = 0; block < BYTES / BLOCK; ++block) {
        uint8_t* to = dst.bytes + block * BLOCK;
        taken[block] = memchr(mask.on + block * BLOCK, true, BLOCK) ? offsets[block] : -1;
        if (taken[block] == -1) memset(to, 0, BLOCK);
        else memcpy(to, flow::read_ahead(base, offsets[block], BLOCK), BLOCK);
    }
    dst.step = flow::loaded(&dst, dst.step, base, BLOCK, {{mask.step, BLOCK}}, taken);
}

void store_mask(const Call& call, Ref dst, const Predicate& mask, int step)
{
    if (!issue_in_place(call, PIPE_V, {.vector_register = &mask})) return;
    flow::stored(&mask, {{mask.step}});
    uint8_t bits[BYTES / 8] = {};
    for (int i = 0; i < BYTES / step; ++i) bits[i / 8] |= mask.on[i * step] << i % 8;
    require_space(dst, Space::UB, sizeof bits / step);
    store(dst, 0, bits, sizeof bits / step);
}

} // namespace cpu_model::lanes
