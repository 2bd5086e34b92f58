// Vector clocks: how far each pipe of each core is known to have got.
#pragma once

#include "../runtime.h"

namespace cpu_model {

// A lane is one pipe of one core. The place of PIPE_ALL, which is no pipe, is the lane of the core's issuing.
constexpr int PIPES = 8, BLOCK_LANES = 3 * PIPES, ISSUING = PIPE_ALL;

// The end of one instruction. Lanes count through the blocks.
struct Stamp {
    uint32_t lane, time;
};

// Almost all synchronization stays inside a block, so a clock holds those lanes itself. What it knows of the other
// blocks comes only from the flags between all cores, and is shared among the clocks that waited for one.
class Clock {
public:
    uint32_t near[BLOCK_LANES] = {};

    Clock() = default;
    Clock(const Clock& other) { *this = other; }
    ~Clock() { share(nullptr); }

    void operator=(const Clock& other)
    {
        memmove(near, other.near, sizeof near);
        share(other.far_);
    }

    bool covers(Stamp stamp, int own_block) const
    {
        if (stamp.lane / BLOCK_LANES == own_block) return near[stamp.lane % BLOCK_LANES] >= stamp.time;
        return far_ && far_->times[stamp.lane] >= stamp.time;
    }

    // With a clock of the same block.
    void join(const Clock& other)
    {
        raise(near, other.near, BLOCK_LANES);
        if (other.far_ && other.far_ != far_) join_far(other.far_);
    }

    // Adds a clock of `block` to one that belongs to no block yet, and that is shared with none.
    void gather(const Clock& other, int block, int blocks)
    {
        if (!far_) share(new_far(blocks * BLOCK_LANES));
        if (other.far_) raise(far_->times, other.far_->times, far_->lanes);
        raise(far_->times + block * BLOCK_LANES, other.near, BLOCK_LANES);
    }

    // Makes a gathered clock one of `block`.
    void move_to(int block) { memcpy(near, far_->times + block * BLOCK_LANES, sizeof near); }

    Clock seen_from(int own_block, int block, int blocks) const
    {
        if (block == own_block) return *this;
        Clock moved;
        moved.gather(*this, own_block, blocks), moved.move_to(block);
        return moved;
    }

private:
    struct Far {
        int users, lanes;
        uint32_t times[];
    };
    Far* far_ = nullptr;

    static Far* new_far(int lanes)
    {
        Far* far = static_cast<Far*>(calloc(1, sizeof(Far) + lanes * sizeof(uint32_t)));
        far->lanes = lanes;
        return far;
    }

    static void raise(uint32_t* times, const uint32_t* others, int count)
    {
        for (int i = 0; i < count; ++i) times[i] = times[i] < others[i] ? others[i] : times[i];
    }

    static bool includes(const Far* far, const Far* other)
    {
        for (int i = 0; i < far->lanes; ++i)
            if (far->times[i] < other->times[i]) return false;
        return true;
    }

    void share(Far* far)
    {
        if (far) ++far->users;
        if (far_ && !--far_->users) free(far_);
        far_ = far;
    }

    __attribute__((noinline)) void join_far(Far* other)
    {
        if (!far_ || includes(other, far_)) return share(other);
        if (includes(far_, other)) return;
        Far* both = new_far(other->lanes);
        raise(both->times, far_->times, both->lanes), raise(both->times, other->times, both->lanes);
        share(both);
    }
};

} // namespace cpu_model
