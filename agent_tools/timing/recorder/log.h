// What one core issued in one launch.
#pragma once

#include <deque>
#include <map>

#include "memories.h"

namespace recorder {

// Finds the multiply-adds whose results leave L0C. The others were padding.
class Products {
public:
    int64_t kept = 0;

    void multiply(const Key& mmad)
    {
        Sum& sum = sums_[mmad.dst_address];
        sum = {(sum.has_left ? 0 : sum.depth) + mmad.depth, false};
    }

    void move_out(const Key& move)
    {
        auto sum = sums_.upper_bound(move.src_address);
        if (sum == sums_.begin()) return;
        int64_t rows = move.pieces, columns = move.piece_bytes * 8 / bits_of(move.dst_type);
        kept += rows * columns * (--sum)->second.depth;
        int64_t end = move.src_address + round_up(rows, 16) * round_up(columns, 16) * 4;
        for (; sum != sums_.end() && sum->first < end; ++sum) sum->second.has_left = true;
    }

private:
    struct Sum {
        int64_t depth;
        bool has_left;
    };
    std::map<int64_t, Sum> sums_; // by their address
};

struct CoreLog {
    std::vector<uint32_t> words;
    std::vector<int64_t> counts; // of each form
    size_t in_place_from = 0;    // the words from here on are of instructions that ran in place, on one pipe
    int in_place_pipe = 0;
    int64_t bytes_to_check = 0;             // the race checker sees the core's work up to here
    std::deque<size_t> small_copies[PIPES]; // where those to or from GM end in `words`, until they run
    CoreMemory memory;
    Products products;

    // A loop of such instructions takes two words for each of its lines, however long it runs.
    void add_in_place(const Form& form)
    {
        if (in_place_pipe != form.key.pipe) in_place_pipe = form.key.pipe, in_place_from = words.size();
        for (size_t at = in_place_from; at < words.size(); at += 2)
            if (words[at] == form.number && words[at + 1] < UINT32_MAX) return void(++words[at + 1]);
        words.push_back(form.number), words.push_back(1);
    }

    struct Insertion {
        size_t word;
        uint32_t form, operand;
    };

    void insert(std::vector<Insertion>& insertions)
    {
        if (insertions.empty()) return;
        std::stable_sort(insertions.begin(), insertions.end(), [](auto& a, auto& b) { return a.word < b.word; });
        std::vector<uint32_t> merged;
        size_t from = 0;
        for (const Insertion& one : insertions) {
            merged.insert(merged.end(), words.begin() + from, words.begin() + one.word), from = one.word;
            merged.push_back(one.form), merged.push_back(one.operand);
        }
        merged.insert(merged.end(), words.begin() + from, words.end());
        words.swap(merged);
    }
};

} // namespace recorder
