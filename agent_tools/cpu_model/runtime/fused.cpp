#include "fused.h"
#include "arithmetic.h"
#include "walk.h"

namespace cpu_model::fused {
namespace {

using vector::MOST_LANES;
using vector::Walk;

// Submits an instruction that runs `step` on each repeat.
template <class Step>
void each_repeat(const Call& call, const Ref& dst, const Ref& src, const Extent& extent, Step step)
{
    if (!issue(call, VECTOR)) return;
    Walk walk(extent, dst.type, src.type);
    submit(PIPE_V, walk.work(dst, src), [=]() mutable {
        while (walk.next()) step(walk);
    });
}

} // namespace

void then_convert(const Call& call, Op op, bool relu, const Operand& dst, const Operand& a, const Operand& b,
                  const Extent& extent)
{
    DType to = dst.tensor.type, from = a.tensor.type;
    each_repeat(call, dst.tensor, a.tensor, extent, [=](const Walk& walk) {
        uint64_t x[MOST_LANES], y[MOST_LANES], result[MOST_LANES] = {};
        walk.load(a, x), walk.load(b, y);
        if (op == Op::MulDstAdd) walk.load(dst, result);
        for (int lane = 0; lane < walk.lanes; ++lane) {
            if (!walk.on[lane]) continue;
            uint64_t bits = apply(op, from, from, x[lane], y[lane], result[lane]);
            if (relu) bits = apply(Op::Relu, from, from, bits, 0);
            result[lane] = to == from ? bits : bits_for(to, value_of(from, bits), Round::NearestEven, saturates(to));
        }
        walk.store(dst, result);
    });
}

void shift_and_round(const Call& call, const Operand& dst, const Operand& src, int64_t bits, const Extent& extent)
{
    each_repeat(call, dst.tensor, src.tensor, extent, [=](const Walk& walk) {
        uint64_t values[MOST_LANES];
        walk.load(src, values);
        for (int lane = 0; lane < walk.lanes && bits > 0; ++lane)
            if (walk.on[lane])
                values[lane] = ((whole_of(src.tensor.type, values[lane]) >> lesser(bits - 1, 62)) + 1) >> 1;
        walk.store(dst, values);
    });
}

void to_bytes(const Call& call, const Operand& dst, const Operand& src, const Ref* table, uint64_t parameter,
              bool upper_half, const Extent& extent)
{
    Ref parameters = table ? *table : Ref{Space::Unset};
    each_repeat(call, dst.tensor, src.tensor, extent, [=](const Walk& walk) {
        require_space(dst.tensor, Space::UB, BLOCK);
        uint64_t values[MOST_LANES], own = parameter;
        walk.load(src, values);
        for (int lane = 0; lane < walk.lanes; ++lane) {
            if (!walk.on[lane]) continue;
            if (parameters.space == Space::UB)
                memcpy(&own, read(parameters, lane % ROWS * sizeof own, sizeof own), sizeof own);
            int64_t block = walk.repeat * dst.repeat_stride + lane / ROWS * dst.block_stride;
            *write(dst.tensor, block * BLOCK + upper_half * ROWS + lane % ROWS, 1) =
                int(quantize(value_of(DType::I16, values[lane]), own, DType::I16, DType::I8));
        }
    });
}

void add_pairs(const Call& call, Ref dst, int64_t dst_stride, const Operand& src, const Extent& extent)
{
    each_repeat(call, dst, src.tensor, extent, [=](const Walk& walk) {
        require_space(dst, Space::UB, BLOCK);
        uint64_t values[MOST_LANES];
        int64_t size = bits_of(dst.type) / 8;
        walk.load(src, values);
        for (int lane = 0; lane < walk.lanes; lane += 2) {
            bool any;
            uint64_t sum = reduce_tree(Op::Add, dst.type, values + lane, walk.on + lane, 2, &any);
            if (any) memcpy(write(dst, (walk.repeat * dst_stride * walk.lanes + lane) / 2 * size, size), &sum, size);
        }
    });
}

void reduce_to_register(const Call& call, Op op, Results* results, const Operand& src, const Extent& extent)
{
    DType type = src.tensor.type;
    each_repeat(call, src.tensor, src.tensor, extent, [=](const Walk& walk) {
        uint64_t values[MOST_LANES];
        bool any, first = walk.repeat == 0;
        walk.load(src, values);
        uint64_t result = reduce_tree(op, type, values, walk.on, walk.lanes, &any), best = uint32_t(results->extreme);
        if (!any) return;
        if (op == Op::Add) {
            results->sum = first ? result : apply(op, type, type, results->sum, result);
        } else if (first || apply(op, type, type, best, result) != best) {
            int lane = 0;
            while (lane + 1 < walk.lanes && !(walk.on[lane] && values[lane] == result)) ++lane;
            results->extreme = result | uint64_t(walk.repeat * walk.lanes + lane) << 32;
        }
    });
}

void compare_to_register(const Call& call, Results* results, const Operand& a, const Operand& b, AscendC::CMPMODE mode,
                         const Extent& extent)
{
    each_repeat(call, a.tensor, a.tensor, extent, [=](const Walk& walk) {
        uint64_t x[MOST_LANES], y[MOST_LANES];
        walk.load(a, x), walk.load(b, y);
        results->choices[0] = results->choices[1] = 0;
        for (int lane = 0; lane < walk.lanes; ++lane)
            if (walk.on[lane] && holds(mode, a.tensor.type, x[lane], y[lane]))
                results->choices[lane / 64] |= uint64_t(1) << lane % 64;
    });
}

void select_by_register(const Call& call, Results* results, const Operand& dst, const Operand& a, const Operand& b,
                        const Extent& extent)
{
    each_repeat(call, dst.tensor, a.tensor, extent, [=](const Walk& walk) {
        uint64_t x[MOST_LANES], y[MOST_LANES];
        walk.load(a, x), walk.load(b, y);
        for (int lane = 0; lane < walk.lanes; ++lane)
            if (walk.on[lane] && !(results->choices[lane / 64] >> lane % 64 & 1)) x[lane] = y[lane];
        walk.store(dst, x);
    });
}

void load_choices(const Call& call, Results* results, Ref src)
{
    if (!issue(call, VECTOR)) return;
    require_space(src, Space::UB, BLOCK);
    constexpr int bytes = sizeof results->choices;
    submit(PIPE_V, {src, src, 1, bytes}, [=] { memcpy(results->choices, read(src, 0, bytes), bytes); });
}

void store_choices(const Call& call, Results* results, Ref dst)
{
    if (!issue(call, VECTOR)) return;
    require_space(dst, Space::UB, BLOCK);
    constexpr int bytes = sizeof results->choices;
    submit(PIPE_V, {dst, dst, 1, bytes}, [=] { store(dst, 0, results->choices, bytes); });
}

} // namespace cpu_model::fused
