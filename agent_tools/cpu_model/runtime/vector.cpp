// Vector instructions on UB. A repeat covers 256 bytes of the widest operand, and reads before it writes.
#include "arithmetic.h"
#include "chips.h"
#include "cpu_model/vector_arithmetic.h"
#include "cpu_model/vector_rearrange.h"
#include "cpu_model/vector_reduce.h"
#include "overlap.h"

namespace cpu_model::vector {
namespace {

uint64_t leading_ones(int64_t count)
{
    return count <= 0 ? 0 : count >= 64 ? ~uint64_t(0) : (uint64_t(1) << count) - 1;
}

void check_operands(Op op, const Operand& dst, const Operand& a, const Operand& b, const Extent& extent)
{
    DType type = a.tensor.type;
    require_type(op, type, a.is_scalar || b.is_scalar);
    if (dst.tensor.type != type && (type != DType::F16 || dst.tensor.type != DType::F32))
        fault("cannot add products of %s to %s", name_of(type), name_of(dst.tensor.type));
    bool is_copy = op == Op::Move && !a.is_scalar;
    if (!extent.contiguous && !is_copy && (bits_of(type) <= 8 || bits_of(type) == 64))
        fault("takes %s elements only in its form with a count", name_of(type));
}

void check_overlaps(const Walk& walk, Op op, const Operand& dst, const Operand& a, const Operand& b)
{
    bool may_gather = op == Op::Add || op == Op::Sub || op == Op::Mul || op == Op::Max || op == Op::Min;
    bool from_first = check_overlap(walk, dst, a), from_second = check_overlap(walk, dst, b);
    if (from_first || (from_second && (!may_gather || b.tensor.type == DType::I16)))
        warn(core().call,
             "reads what its last repeat wrote, which only the second source of Add, Sub, Mul, Max and "
             "Min is promised to see");
}

// On 2201, And and Or with a count take 32-bit tensors, and count halves of their elements.
Operand as_counted(Operand operand, Op op, const Extent& extent)
{
    bool is_wide = operand.tensor.type == DType::I32 || operand.tensor.type == DType::U32;
    if (chip.arch == 2201 && extent.contiguous && is_wide && (op == Op::And || op == Op::Or))
        operand.tensor.type = DType::U16;
    return operand;
}

void put(const Ref& dst, int64_t index, uint64_t value)
{
    int64_t size = bits_of(dst.type) / 8;
    memcpy(write(dst, index * size, size), &value, size);
}

} // namespace

void set_mask(Mask mask)
{
    uint64_t* words = core().registers.mask;
    words[0] = mask.is_bits ? mask.low : leading_ones(mask.low);
    words[1] = mask.is_bits ? mask.high : leading_ones(int64_t(mask.low) - 64);
}

void compute(const Call& call, Op op, const Operand& target, const Operand& first, const Operand& second,
             const Extent& extent)
{
    if (!issue(call, VECTOR)) return;
    Operand dst = as_counted(target, op, extent), a = as_counted(first, op, extent), b = as_counted(second, op, extent);
    check_operands(op, dst, a, b, extent);
    Walk walk(extent, dst.tensor.type, a.tensor.type);
    check_overlaps(walk, op, dst, a, b);
    Work work = walk.work(dst.tensor, a.tensor);
    submit(PIPE_V, op == Op::Move && a.is_scalar ? work.filling(a.bits) : work, [=]() mutable {
        uint64_t x[MOST_LANES], y[MOST_LANES], result[MOST_LANES] = {};
        while (walk.next()) {
            walk.load(a, x), walk.load(b, y);
            if (op == Op::MulAddDst || op == Op::MulDstAdd) walk.load(dst, result);
            for (int lane = 0; lane < walk.lanes; ++lane)
                if (walk.on[lane])
                    result[lane] = apply(op, dst.tensor.type, a.tensor.type, x[lane], y[lane], result[lane]);
            walk.store(dst, result);
        }
    });
}

void cast(const Call& call, const Operand& dst, const Operand& src, AscendC::RoundMode mode, const Extent& extent)
{
    if (!issue(call, VECTOR)) return;
    DType to = dst.tensor.type, from = src.tensor.type;
    require_conversion(from, to, mode);
    if ((to == DType::I4 || from == DType::I4) && extent.sets_mask && !extent.mask.is_bits)
        require_multiple("the number of int4b_t elements", extent.mask.low, 2);
    Round round = round_for(mode);
    Walk walk(extent, to, from);
    check_overlap(walk, dst, src);
    submit(PIPE_V, walk.work(dst.tensor, src.tensor), [=]() mutable {
        uint64_t values[MOST_LANES];
        while (walk.next()) {
            walk.load(src, values);
            for (int lane = 0; lane < walk.lanes; ++lane) {
                if (!walk.on[lane]) continue;
                double value = value_of(from, values[lane]);
                if (from == to) value = round_whole(value, round);
                if (from == DType::I32 && to == DType::F16) value *= issued().dequant_scale;
                values[lane] = bits_for(to, value, round, saturates(to));
            }
            walk.store(dst, values);
        }
    });
}

void compare(const Call& call, Ref dst, const Operand& a, const Operand& b, AscendC::CMPMODE mode, const Extent& extent)
{
    if (!issue(call, VECTOR)) return;
    require_space(dst, Space::UB, BLOCK);
    require_type(mode == AscendC::CMPMODE::EQ ? chips::COMPARE_EQUAL : chips::COMPARE, a.tensor.type);
    // The device would leave the rest out.
    if (extent.contiguous && chip.arch == 2201)
        require_multiple("count", extent.mask.low, REPEAT_BITS / bits_of(a.tensor.type));
    Walk walk(extent, a.tensor.type, a.tensor.type);
    submit(PIPE_V, walk.work(dst, a.tensor), [=]() mutable {
        uint64_t x[MOST_LANES], y[MOST_LANES];
        while (walk.next()) {
            walk.load(a, x), walk.load(b, y);
            for (int lane = 0; lane < walk.lanes && walk.on[lane]; ++lane) {
                uint8_t& byte = *write(dst, (walk.repeat * walk.lanes + lane) / 8, 1);
                byte = (lane % 8 ? byte : 0) | holds(mode, a.tensor.type, x[lane], y[lane]) << lane % 8;
            }
        }
    });
}

void select(const Call& call, const Operand& dst, Ref choices, bool same_choices_each_repeat, const Operand& a,
            const Operand& b, const Extent& extent)
{
    if (!issue(call, VECTOR)) return;
    require_space(choices, Space::UB, BLOCK);
    require_type(chips::SELECT, a.tensor.type);
    Walk walk(extent, a.tensor.type, a.tensor.type);
    check_overlap(walk, dst, a), check_overlap(walk, dst, b);
    submit(PIPE_V, walk.work(dst.tensor, a.tensor), [=]() mutable {
        uint64_t x[MOST_LANES], y[MOST_LANES];
        while (walk.next()) {
            walk.load(a, x), walk.load(b, y);
            for (int lane = 0; lane < walk.lanes; ++lane) {
                int64_t bit = (same_choices_each_repeat ? 0 : walk.repeat * walk.lanes) + lane;
                if (walk.on[lane] && !(*read(choices, bit / 8, 1) >> bit % 8 & 1)) x[lane] = y[lane];
            }
            walk.store(dst, x);
        }
    });
}

void reduce_blocks(const Call& call, Op op, Ref dst, int64_t dst_stride, const Operand& src, const Extent& extent)
{
    if (!issue(call, VECTOR)) return;
    require_type(chips::REDUCE_BLOCKS, dst.type);
    require_space(dst, Space::UB, bits_of(dst.type));
    int in_block = per_block(dst.type);
    Walk walk(extent, dst.type, dst.type);
    submit(PIPE_V, walk.work(dst, src.tensor), [=]() mutable {
        uint64_t values[MOST_LANES];
        while (walk.next()) {
            walk.load(src, values);
            for (int block = 0; block < 8; ++block) {
                bool any;
                uint64_t result =
                    reduce_tree(op, dst.type, values + block * in_block, walk.on + block * in_block, in_block, &any);
                // 2201 leaves the place of an empty block alone.
                if (any || chip.arch == 3510)
                    put(dst, walk.repeat * dst_stride * 8 + block, any ? result : neutral(op, dst.type));
            }
        }
    });
}

void reduce_repeats(const Call& call, Op op, Ref dst, int64_t dst_stride, const Operand& src, const Extent& extent,
                    AscendC::ReduceOrder order)
{
    using AscendC::ReduceOrder;
    if (!issue(call, VECTOR)) return;
    require_type(chips::REDUCE_REPEATS, dst.type);
    int64_t size = bits_of(dst.type) / 8;
    require_space(dst, Space::UB,
                  order == ReduceOrder::ORDER_ONLY_VALUE   ? size
                  : order == ReduceOrder::ORDER_ONLY_INDEX ? 4
                                                           : 2 * size);
    Walk walk(extent, dst.type, dst.type);
    submit(PIPE_V, walk.work(dst, src.tensor), [=]() mutable {
        uint64_t values[MOST_LANES];
        while (walk.next()) {
            walk.load(src, values);
            bool any;
            uint64_t result = reduce_tree(op, dst.type, values, walk.on, walk.lanes, &any), index = 0;
            if (!any) continue;
            while (index + 1 < uint64_t(walk.lanes) && !(walk.on[index] && values[index] == result)) ++index;
            int64_t place = walk.repeat * dst_stride;
            if (order == ReduceOrder::ORDER_ONLY_VALUE) {
                put(dst, place, result);
            } else if (order == ReduceOrder::ORDER_ONLY_INDEX) {
                put({dst.space, DType::U32, dst.address}, place, index);
            } else {
                bool index_first = order == ReduceOrder::ORDER_INDEX_VALUE;
                put(dst, 2 * place + index_first, result), put(dst, 2 * place + !index_first, index);
            }
        }
    });
}

void broadcast(const Call& call, const Operand& dst, Ref src, int64_t repeats)
{
    if (!issue(call, VECTOR)) return;
    require_space(dst.tensor, Space::UB, BLOCK), require_space(src, Space::UB, BLOCK);
    require_type(chips::BROADCAST, src.type);
    if (dst.tensor.address == src.address) fault("has one address for its source and its destination");
    int bits = bits_of(src.type);
    submit(PIPE_V, {dst.tensor, src, repeats, 8 * BLOCK}, [=] {
        for (int64_t repeat = 0; repeat < repeats; ++repeat) {
            uint8_t values[64];
            memcpy(values, read(src, repeat * bits, bits), bits); // eight elements
            for (int i = 0; i < 8; ++i) {
                int64_t block = repeat * dst.repeat_stride + i * (dst.block_stride ? dst.block_stride : 1);
                fill_elements(write(dst.tensor, block * BLOCK, BLOCK), BLOCK, get_bits(values, i, bits), bits);
            }
        }
    });
}

// Source block i gives element i of each destination row. A row of 32-bit elements takes two blocks.
void transpose(const Call& call, DType type, const uint64_t* dst, const uint64_t* src,
               const AscendC::TransDataTo5HDParams& params)
{
    if (!issue(call, VECTOR)) return;
    require_type(chips::TRANSPOSE, type);
    int bits = bits_of(type);
    Ref ub = {Space::UB, type, 0};
    int64_t base = int64_t(host_address(ub));
    int64_t to[ROWS], from[ROWS];
    for (int i = 0; i < ROWS; ++i) to[i] = dst[i] - base, from[i] = src[i] - base;
    submit(PIPE_V, {ub, ub, params.repeatTimes, FRACTAL}, [=] {
        for (int64_t repeat = 0; repeat < params.repeatTimes; ++repeat) {
            // A lone repeat is already one stride in.
            int64_t steps = params.repeatTimes == 1 ? 1 : repeat;
            uint8_t rows[ROWS][BLOCK];
            for (int i = 0; i < ROWS; ++i)
                memcpy(rows[i], read(ub, from[i] + steps * params.srcRepStride * BLOCK, BLOCK), BLOCK);
            for (int j = 0; j < ROWS; ++j) {
                uint8_t* block = write(ub, to[j] + steps * params.dstRepStride * BLOCK, BLOCK);
                if (bits == 32)
                    for (int i = 0; i < 8; ++i) copy_element(block, i, rows[j % 2 * 8 + i], j / 2, bits);
                else if (bits == 16)
                    for (int i = 0; i < ROWS; ++i) copy_element(block, i, rows[i], j, bits);
                else
                    for (int i = 0; i < ROWS; ++i)
                        block[params.dstHighHalf * ROWS + i] = rows[i][params.srcHighHalf * ROWS + j];
            }
        }
    });
}

} // namespace cpu_model::vector
