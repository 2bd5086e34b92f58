// A kernel issues millions of instructions, of a few hundred forms. Instructions of one form differ only in their
// address in GM, so the first one shows which bytes all of them touch.
#pragma once

#include <algorithm>
#include <vector>

#include "core/core.h"

namespace recorder {

using namespace cpu_model;

enum Act : uint8_t { DATA, IN_PLACE, SIGNAL, WAIT, BARRIER, FLAG_SET, FLAG_WAIT, SEND, RECEIVE };

// It has no padding, and so compares as bytes.
struct Key {
    const Origin* origin;
    int64_t pieces, piece_bytes, operations, stride;
    int32_t dst_address, src_address, depth, channel;
    Space dst, src;
    DType dst_type, src_type;
    Act act;
    uint8_t pipe, mode, traits;

    enum { READS_GM = 1, WRITES_GM = 2, SKIPS_L2 = 4, HF32 = 8, ATOMIC = 16 };

    bool operator==(const Key& other) const { return !memcmp(this, &other, sizeof other); }
    size_t operator()(const Key& key) const
    {
        uint64_t words[sizeof key / 8], hash = 0;
        memcpy(words, &key, sizeof key);
        for (uint64_t word : words) hash = (hash + word) * 0x9e3779b97f4a7c15, hash ^= hash >> 32;
        return hash;
    }
};
static_assert(__has_unique_object_representations(Key));

// `count` stretches of bytes, each `step` after the one before.
struct Run {
    int64_t offset, bytes, step = 0, count = 1;

    int64_t end() const { return offset + (count - 1) * step + bytes; }
};

class Runs {
public:
    std::vector<Run> list;

    void add(int64_t offset, int64_t bytes)
    {
        if (!list.empty() && list.back().end() == offset) list.back().bytes += bytes;
        else list.push_back({offset, bytes});
    }

    // Joins stretches that meet, and then those that repeat. Ones that overlap stay, since each is moved.
    void tidy()
    {
        std::vector<Run> stretches;
        stretches.swap(list);
        std::sort(stretches.begin(), stretches.end(), [](const Run& a, const Run& b) { return a.offset < b.offset; });
        for (const Run& stretch : stretches) add(stretch.offset, stretch.bytes);
        stretches.swap(list), list.clear();
        for (const Run& next : stretches)
            if (list.empty() || !extend(list.back(), next)) list.push_back(next);
    }

    template <class Visit>
    void each(Visit visit) const
    {
        for (const Run& run : list)
            for (int64_t i = 0; i < run.count; ++i) visit(run.offset + i * run.step, run.bytes);
    }

    int64_t bytes() const
    {
        int64_t total = 0;
        for (const Run& run : list) total += run.bytes * run.count;
        return total;
    }

private:
    static bool extend(Run& run, const Run& next)
    {
        if (run.bytes != next.bytes) return false;
        if (run.count == 1) run.step = next.offset - run.offset;
        return next.offset == run.offset + run.count * run.step && ++run.count;
    }
};

// What one instruction touched.
struct Footprint {
    Runs global; // from its address
    struct Local {
        Space space;
        int vector_core; // whose UB a cube core writes
        Runs runs;
    };
    std::vector<Local> written;

    Runs& written_to(Space space, int vector_core)
    {
        for (Local& local : written)
            if (local.space == space && local.vector_core == vector_core) return local.runs;
        return written.emplace_back(Local{space, vector_core}).runs;
    }

    void tidy()
    {
        global.tidy();
        for (Local& local : written) local.runs.tidy();
    }
};

struct Form {
    Key key;
    uint32_t number;
    uint64_t guarded[4];
    int64_t times_run;
    Footprint footprint;
    const Core* last_core; // that its footprint was added to
    bool scalar_writes;
};

inline const Ref& global_side(const Work& work) { return work.dst.space == Space::GM ? work.dst : work.src; }

inline void describe_work(Key& key, const Work& work, const Registers& registers)
{
    key.dst = work.dst.space, key.src = work.src.space, key.dst_type = work.dst.type, key.src_type = work.src.type;
    key.pieces = work.pieces, key.piece_bytes = work.piece_bytes, key.operations = work.operations;
    if (key.act == IN_PLACE) return;
    key.stride = work.stride, key.depth = work.depth, key.mode = work.unit_flag;
    if (key.dst == Space::GM) key.traits = Key::WRITES_GM | (registers.atomic != Atomic::None) * Key::ATOMIC;
    else key.dst_address = work.dst.address;
    if (key.src == Space::GM) key.traits = Key::READS_GM;
    else key.src_address = work.src.address;
    if (key.traits && global_side(work).skips_l2) key.traits |= Key::SKIPS_L2;
    if (key.pipe == PIPE_M && registers.hf32) key.traits |= Key::HF32;
}

// False for a record that only tells the race checker something.
inline bool describe(Key& key, const Record& record, const Pipes& pipes)
{
    auto number = [&](const Channel* channel) { return (const char*)channel - (const char*)&pipes; };
    const Effect& effect = record.effect;
    key.origin = record.origin, key.pipe = record.pipe;
    if (record.kind == Kind::Data) {
        key.act = record.run ? DATA : IN_PLACE;
        describe_work(key, *record.work, *record.registers);
    } else if (record.kind == Kind::FlagWait) {
        key.act = FLAG_WAIT, key.channel = static_cast<const Counter*>(record.awaited) - pipes.flags[0];
    } else if (record.awaited) {
        key.act = WAIT, key.channel = number(record.awaited);
    } else if (effect.kind == Effect::Signal) {
        key.act = SIGNAL, key.channel = number(effect.channel);
    } else if (effect.kind == Effect::Flag) {
        key.act = FLAG_SET, key.channel = effect.id, key.mode = effect.mode;
    } else {
        key.act = BARRIER;
        return effect.kind == Effect::Barrier;
    }
    return true;
}

} // namespace recorder
