// L2 and HBM, which all cores share. Each serves transfers in the order in which they begin.
#pragma once

#include <algorithm>

#include "plan.h"

namespace player {

class Memory {
public:
    int64_t requests = 0, hits = 0, hbm_read = 0, hbm_written = 0;

    struct Outcome {
        double end, latency;
    };

    explicit Memory(const Plan& plan)
        : plan_(plan), lines_(plan.memory_bytes / LINE + 1), capacity_(plan.l2_bytes / LINE), ends_(RECENT)
    {
        for (int first = 0; first < BLOCKS; ++first)
            for (int end = first + 1; end <= BLOCKS; ++end) split_[first][end] = split(first, end);
    }

    Outcome transfer(double start, const Form& form, int64_t address)
    {
        now_ = start, tally_ = {}, ends_[++serial_ % RECENT] = 1e300;
        for (const Run& run : form.runs)
            for (int64_t i = 0; i < run.count; ++i) move(form, address + run.offset + i * run.step, run.bytes);
        if (form.way == READS) requests += tally_.bytes, hits += tally_.bytes - tally_.slow;
        hbm_read += tally_.fetched, hbm_written += tally_.written_back;

        double own = plan_.transfer_start + tally_.cycles;
        double end = start + std::max(form.busy, own);
        end = std::max(end, serve(l2_free_, tally_.bytes / plan_.l2_rate));
        end =
            std::max(end, serve(hbm_free_, (tally_.fetched + tally_.written_back * plan_.write_back) / plan_.hbm_rate));
        ends_[serial_ % RECENT] = end;
        return {end, form.latency + (tally_.slow ? plan_.miss_latency : 0)};
    }

private:
    static constexpr int64_t LINE = 512, BLOCK = 32, BLOCKS = LINE / BLOCK;
    // Lines leave in the order of their last use, which is kept only as one of a few hundred ages.
    static constexpr int64_t AGES = 256;
    static constexpr uint32_t RECENT = 1 << 16;

    struct Line {
        uint32_t age : 31, dirty : 1;
        uint32_t fetched_by, read_by; // the serials of transfers
        uint32_t readers;             // that were under way when the last one began
    };
    struct Age {
        int64_t lines, dirty;
    };
    struct Tally {
        int64_t bytes, slow, fetched, written_back;
        double cycles; // of the pipe
    };

    const Plan& plan_;
    std::vector<Line> lines_;
    std::vector<Age> ages_ = std::vector<Age>(2);
    uint32_t oldest_ = 1, serial_ = RECENT;
    int64_t held_ = 0, capacity_;
    std::vector<double> ends_;
    int split_[BLOCKS][BLOCKS + 1];
    double now_, l2_free_ = 0, hbm_free_ = 0;
    Tally tally_;

    // The requests for the blocks [first, end) of a line: one for all its whole aligned units, and one for each
    // aligned power of two in the rest.
    int split(int first, int end) const
    {
        int unit = plan_.aligned_bytes / BLOCK, parts = 0;
        bool whole = false;
        for (int size; first < end; first += size, whole |= size == unit, parts += size < unit)
            for (size = first % unit ? first & -first : unit; size > end - first;) size /= 2;
        return whole + parts;
    }

    // A pipe has only so many requests under way, and each keeps its place until it is answered. So short requests
    // and those that go to HBM are limited by the latency, and the others by the width of the pipe.
    double cycles_for(const Form& form, int requests, int bytes, bool slow) const
    {
        double latency = form.latency + (slow ? plan_.miss_latency : 0);
        return std::max(bytes * form.line_cycles / LINE, requests * latency * plan_.share_of_a_request);
    }

    double serve(double& free, double cycles) const { return cycles ? free = std::max(free, now_) + cycles : now_; }

    void move(const Form& form, int64_t first, int64_t bytes)
    {
        for (int64_t end = first + bytes, next; first < end; first = next) {
            uint64_t number = uint64_t(first) / LINE, start = number * LINE;
            if (number >= lines_.size()) return;
            next = std::min<int64_t>(start + LINE, end);
            int from = (first - start) / BLOCK, to = (next - start + BLOCK - 1) / BLOCK;
            int size = (to - from) * BLOCK;
            Line& line = lines_[number];
            bool held = line.age >= oldest_, writes = form.way == WRITES;
            // Cores that read the same lines at the same time all wait for HBM, and for each other.
            bool slow = !writes && (!held || is_under_way(line.fetched_by));
            tally_.bytes += size, tally_.slow += slow * size;
            tally_.cycles += cycles_for(form, split_[from][to], size, slow);
            // L2 serves the readers of a line one after the other, and none faster than a whole aligned unit.
            int served = std::max<int>(size, plan_.aligned_bytes);
            if (!writes) tally_.cycles += other_readers(line) * plan_.shared_line * served / LINE;
            if (form.skips_l2 && !held) {
                (writes ? tally_.written_back : tally_.fetched) += size;
                continue;
            }
            if (!held && !writes) tally_.fetched += LINE, line.fetched_by = serial_;
            use(line, held, writes);
        }
    }

    bool is_under_way(uint32_t serial) const { return serial_ - serial < RECENT && ends_[serial % RECENT] > now_; }

    int other_readers(Line& line) const
    {
        if (line.read_by == serial_) return line.readers;
        line.readers = is_under_way(line.read_by) ? line.readers + 1 : 0, line.read_by = serial_;
        return line.readers = std::min<int>(line.readers, 2 * plan_.cube_cores);
    }

    void use(Line& line, bool held, bool writes)
    {
        if (held) --ages_[line.age].lines, ages_[line.age].dirty -= line.dirty;
        else ++held_;
        line.age = ages_.size() - 1, line.dirty = writes || (held && line.dirty);
        ++ages_.back().lines, ages_.back().dirty += line.dirty;
        if (ages_.back().lines > capacity_ / AGES) ages_.push_back({});
        for (; held_ > capacity_; ++oldest_)
            held_ -= ages_[oldest_].lines, tally_.written_back += ages_[oldest_].dirty * LINE;
    }
};

} // namespace player
