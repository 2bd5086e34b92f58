// What the recorder keeps for each buffer: the bytes that were used, and the bytes whose values are stale, which
// means that an instruction that was skipped had a part in them.
#pragma once

#include <unordered_set>

#include "forms.h"

namespace recorder {

// One bit for each byte.
class Bits {
public:
    explicit Bits(int64_t size = 0) : size_(size) {}

    void set(int64_t first, int64_t count, bool value = true)
    {
        if (words_.empty()) words_.resize(ceil_div(size_, 64));
        each_word(first, count, [&](uint64_t& word, uint64_t mask) { word = value ? word | mask : word & ~mask; });
    }

    bool any(int64_t first, int64_t count)
    {
        uint64_t found = 0;
        if (!words_.empty()) each_word(first, count, [&](uint64_t word, uint64_t mask) { found |= word & mask; });
        return found;
    }

    int64_t count() const
    {
        int64_t total = 0;
        for (uint64_t word : words_) total += word == ~uint64_t(0) ? 64 : __builtin_popcountll(word);
        return total;
    }

    int64_t end() const
    {
        for (int64_t at = words_.size(); at--;)
            if (words_[at]) return at * 64 + 64 - __builtin_clzll(words_[at]);
        return 0;
    }

private:
    int64_t size_;
    std::vector<uint64_t> words_;

    template <class Visit>
    void each_word(int64_t first, int64_t count, Visit visit)
    {
        int64_t end = lesser(first + count, size_), last = (end - 1) / 64;
        if (first < 0 || first >= end) return;
        uint64_t mask = ~uint64_t(0) << first % 64;
        for (int64_t at = first / 64; at < last; ++at) visit(words_[at], mask), mask = ~uint64_t(0);
        visit(words_[last], mask & ~uint64_t(0) >> (63 - (end - 1) % 64));
    }
};

struct GlobalBuffer {
    Buffer buffer;
    int64_t base; // in the recording, whose buffers lie side by side
    uint32_t first_form;
    int64_t stale_first, stale_end;
    struct Traffic {
        int64_t bytes = 0;
        Bits distinct;
    } traffic[2]; // read, written

    int64_t offset_of(int64_t address) const { return address - int64_t(buffer.start); }
    bool is_stale(int64_t offset, int64_t bytes) const { return offset < stale_end && offset + bytes > stale_first; }

    void make_stale(int64_t offset, const Runs& runs)
    {
        for (const Run& run : runs.list)
            stale_first = lesser(stale_first, offset + run.offset), stale_end = std::max(stale_end, offset + run.end());
    }

    bool holds(int64_t offset, const Runs& runs) const
    {
        return std::all_of(runs.list.begin(), runs.list.end(), [&](const Run& run) {
            return offset + run.offset >= 0 && offset + run.end() <= buffer.bytes;
        });
    }

    void count(const Form& form, int64_t offset)
    {
        constexpr int64_t WORTH_REMEMBERING = 4096;
        const Runs& runs = form.footprint.global;
        Traffic& way = traffic[!!(form.key.traits & Key::WRITES_GM)];
        int64_t bytes = runs.bytes();
        way.bytes += bytes;
        if (bytes >= WORTH_REMEMBERING && !counted.insert(uint64_t(form.number) << 40 | offset).second) return;
        runs.each([&](int64_t at, int64_t length) { way.distinct.set(offset + at, length); });
    }

    std::unordered_set<uint64_t> counted;
};

struct CoreMemory {
    static constexpr int64_t LARGEST = 1 << 20;
    std::vector<Bits> used = std::vector<Bits>(SPACES, Bits(LARGEST));
    Bits stale_ub = Bits(LARGEST); // the other spaces never lead to a value that a program can test
    bool all_stale = false;
};

} // namespace recorder
