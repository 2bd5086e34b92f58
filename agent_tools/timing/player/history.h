// What the player keeps of the past: the critical path, and what each pipe did when.
#pragma once

#include <algorithm>
#include <deque>
#include <map>

#include "plan.h"

namespace player {

// A time, and the last step of the chain of instructions that made it so late.
struct Moment {
    double time = 0;
    uint32_t step = 0;

    Moment operator+(double cycles) const { return {time + cycles, step}; }
    void raise(const Moment& other)
    {
        if (other.time > time) *this = other;
    }
};

class Chains {
public:
    static constexpr int ISSUING = -1, LAUNCHING = -2;

    explicit Chains(const Plan& plan) : plan_(plan) { steps_.push_back({0, LAUNCHING, 0}); }

    Moment add(Moment start, int form)
    {
        if (!plan_.explains) return start;
        steps_.push_back({start.step, form, start.time});
        return {start.time, uint32_t(steps_.size() - 1)};
    }

    // A step has the time until the next one begins. A wait has all the time since the wait before it.
    void print(Moment end) const
    {
        struct Share {
            double cycles;
            int64_t times;
            std::map<int, double> causes; // of a wait: the forms that ran meanwhile
        };
        std::vector<Share> shares(plan_.forms.size());
        double issuing = 0;
        Share* wait = nullptr;
        for (uint32_t at = end.step; at; end.time = steps_[at].start, at = steps_[at].before) {
            const Step& step = steps_[at];
            double cycles = end.time - step.start;
            bool is_work = step.form >= 0 && plan_.forms[step.form].act <= IN_PLACE;
            if (step.form == LAUNCHING) wait = nullptr;
            if (wait) wait->cycles += cycles;
            if (step.form == ISSUING) issuing += cycles;
            if (step.form < 0) continue;
            ++shares[step.form].times;
            if (is_work) shares[step.form].cycles += cycles;
            if (is_work && wait) wait->causes[step.form] += cycles;
            if (!is_work) wait = &shares[step.form];
        }
        printf("\"issuing\": %.1f, \"path\": [", issuing);
        for (size_t form = 0, printed = 0; form < shares.size(); ++form) {
            const Share& share = shares[form];
            if (!share.times) continue;
            printf("%s[%zu, %.1f, %ld, %d]", printed++ ? ", " : "", form, share.cycles, share.times,
                   chief(share.causes));
        }
        printf("]");
    }

private:
    struct Step {
        uint32_t before;
        int32_t form;
        double start;
    };
    const Plan& plan_;
    std::deque<Step> steps_;

    // A form of the line that took longest; -1 if there is none.
    int chief(const std::map<int, double>& causes) const
    {
        std::map<int, double> by_line;
        for (auto [form, cycles] : causes) by_line[plan_.forms[form].line] += cycles;
        int found = -1;
        for (auto [form, cycles] : causes)
            if (found < 0 || by_line[plan_.forms[form].line] > by_line[plan_.forms[found].line]) found = form;
        return found;
    }
};

// One pipe of one core. It is busy while any of its instructions has not ended, as the device's profiler counts it.
class Activity {
public:
    double busy = 0;

    void work(double start, double end, bool pictured)
    {
        start = std::max(start, until_);
        if (end <= start) return;
        busy += end - start, until_ = end;
        if (pictured) fill(start, end);
    }

    // Returns whether that took a new span.
    bool span(double start, double end, int form, const Plan& plan)
    {
        if (!spans_.empty()) {
            Span& last = spans_.back();
            start = std::max(start, last.end);
            // Small copies in a row are one picture, but tiles of work stay apart.
            bool joins = plan.forms[last.form].line == plan.forms[form].line && end - start < SHORT;
            if (joins && start - last.end < SHORT / 8) return last.end = std::max(last.end, end), ++last.count, false;
        }
        if (end <= start) return false;
        return spans_.push_back({start, end, form, 1}), true;
    }

    void print() const
    {
        printf("{\"busy\": %.1f, \"bin\": %.0f, \"bins\": [", busy, width_);
        for (size_t i = 0; i < bins_.size(); ++i) printf("%s%.0f", i ? "," : "", 100 * bins_[i] / width_);
        printf("], \"spans\": [");
        for (const Span& span : spans_)
            printf("%s[%.0f,%.0f,%d,%d]", &span == spans_.data() ? "" : ",", span.start, span.end, span.form,
                   span.count);
        printf("]}");
    }

private:
    static constexpr size_t MOST_BINS = 512;
    static constexpr double SHORT = 100;
    struct Span {
        double start, end;
        int form, count;
    };
    double until_ = 0, width_ = 16;
    std::vector<double> bins_;
    std::vector<Span> spans_;

    void fill(double start, double end)
    {
        for (; end >= MOST_BINS * width_; width_ *= 2) {
            bins_.resize(bins_.size() + bins_.size() % 2);
            for (size_t i = 0; 2 * i < bins_.size(); ++i) bins_[i] = bins_[2 * i] + bins_[2 * i + 1];
            bins_.resize(bins_.size() / 2);
        }
        bins_.resize(std::max(bins_.size(), size_t(end / width_) + 1));
        for (size_t i = start / width_; i * width_ < end; ++i)
            bins_[i] += std::min(end, (i + 1) * width_) - std::max(start, i * width_);
    }
};

} // namespace player
