// The lanes and repeats of a vector instruction on UB.
#pragma once

#include "cpu_model/vector.h"
#include "runtime.h"

namespace cpu_model::vector {

constexpr int REPEAT_BITS = 2048, MOST_LANES = 256, MOST_REPEATS = 255;

// Steps through the repeats of one instruction.
class Walk {
public:
    int lanes;
    int64_t repeat = -1;
    bool on[MOST_LANES];

    Walk(const Extent& extent, DType one, DType other) : contiguous_(extent.contiguous)
    {
        int widest = bits_of(one) > bits_of(other) ? bits_of(one) : bits_of(other);
        lanes = lesser(REPEAT_BITS / widest, MOST_LANES);
        Registers& registers = core().registers;
        if (contiguous_) {
            count_ = extent.sets_mask || !registers.mask_counts ? int32_t(extent.mask.low) : registers.mask[0];
            require_range("count", count_, 0, INT32_MAX);
            // On 2201 this form goes through counter mode, and leaves the mask as it is at the start.
            if (extent.sets_mask && chip.arch == 2201) registers.mask_counts = false, set_mask(Mask(~0ull, ~0ull));
        } else {
            if (lanes > 128) unmodelled("masks for 8-bit elements");
            if (extent.sets_mask) set_mask(registers.mask_counts ? Mask(extent.mask.low, 0) : extent.mask);
            if (registers.mask_counts) count_ = uint32_t(registers.mask[0]);
            else require_range("repeatTime", extent.repeats, 0, MOST_REPEATS);
        }
        repeats_ = count_ < 0 ? extent.repeats : ceil_div(count_, lanes);
    }

    bool next()
    {
        if (++repeat >= repeats_) return false;
        // Only the last repeat of a count differs from the first.
        if (repeat > 0 && repeat + 1 < repeats_) return true;
        const uint64_t* mask = issued().mask;
        for (int lane = 0; lane < lanes; ++lane)
            on[lane] = count_ < 0 ? mask[lane / 64] >> lane % 64 & 1 : repeat * lanes + lane < count_;
        return true;
    }

    Work work(const Ref& dst, const Ref& src) const
    {
        const uint64_t* mask = core().registers.mask;
        int masked = __builtin_popcountll(lanes < 64 ? mask[0] << (64 - lanes) : mask[0]);
        if (lanes > 64) masked += __builtin_popcountll(mask[1]);
        return {dst, src, repeats_, REPEAT_BITS / 8, count_ < 0 ? repeats_ * masked : count_};
    }

    void load(const Operand& operand, uint64_t* values) const { visit(operand, values, false); }
    void store(const Operand& operand, uint64_t* values) const { visit(operand, values, true); }

    // An address in UB that the operand stays below.
    int64_t end(const Operand& operand) const
    {
        return operand.tensor.address + start(operand, repeats_ - 1) + (7 * operand.block_stride + 1) * BLOCK;
    }

    // The numbers in UB of the operand's blocks in this repeat, with -1 for one that is masked out. Returns how many.
    int blocks(const Operand& operand, int64_t* numbers) const
    {
        int in_block = per_block(operand.tensor.type), count = ceil_div(lanes, in_block);
        int64_t first = (operand.tensor.address + start(operand, repeat)) / BLOCK;
        for (int i = 0; i < count; ++i)
            numbers[i] =
                memchr(on + i * in_block, true, lesser(in_block, lanes)) ? first + i * operand.block_stride : -1;
        return count;
    }

private:
    bool contiguous_;
    int64_t count_ = -1, repeats_;

    int64_t start(const Operand& operand, int64_t of_repeat) const
    {
        return of_repeat * (contiguous_ ? lanes * bits_of(operand.tensor.type) / 8 : operand.repeat_stride * BLOCK);
    }

    void visit(const Operand& operand, uint64_t* values, bool writes) const
    {
        if (operand.is_scalar) {
            for (int lane = 0; lane < lanes; ++lane) values[lane] = operand.bits;
            return;
        }
        require_space(operand.tensor, Space::UB, BLOCK);
        // Blocks that lie side by side are taken as one, since each access has its cost.
        int bits = bits_of(operand.tensor.type);
        int in_block = operand.block_stride == 1 ? lanes : per_block(operand.tensor.type);
        for (int first = 0; first < lanes; first += in_block) {
            int64_t offset = start(operand, repeat) + first / in_block * operand.block_stride * BLOCK;
            int last = lesser(first + in_block, lanes);
            for (int lane = first, end; lane < last; lane = end + 1) {
                const bool* off = static_cast<const bool*>(memchr(on + lane, false, last - lane));
                end = off ? off - on : last;
                if (end == lane) continue;
                int64_t skipped = (lane - first) * bits / 8, bytes = ceil_div((end - first) * bits, 8) - skipped;
                if (writes) {
                    uint8_t* block = write(operand.tensor, offset + skipped, bytes) - skipped;
                    for (int i = lane; i < end; ++i) set_bits(block, i - first, bits, values[i]);
                } else {
                    const uint8_t* block = read(operand.tensor, offset + skipped, bytes) - skipped;
                    for (int i = lane; i < end; ++i) values[i] = get_bits(block, i - first, bits);
                }
            }
        }
    }
};

} // namespace cpu_model::vector
