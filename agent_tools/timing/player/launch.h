// Plays one launch through the queues of its cores' pipes.
//
// When an instruction runs follows from what it waits for, so each core goes as far ahead as it can. Only transfers
// to and from GM, which share L2 and HBM, and the starts of blocks, which share cores, are taken in order of time.
#pragma once

#include <queue>
#include <unordered_map>

#include "core.h"
#include "memory.h"

namespace player {

class Launch {
public:
    std::deque<Core> cores;

    Launch(const Plan& plan, Memory& memory, Chains& chains, const uint32_t*& words)
        : plan_(plan), memory_(memory), chains_(chains), blocks_(words[0]), cubes_(words[1]), vectors_(words[2])
    {
        words += 3;
        for (int i = 0; i < blocks_ * size(); ++i) {
            Core& core = cores.emplace_back(Core{words + 1, words + 1 + *words, i / size(), i % size() < cubes_});
            core.channels.resize(plan.channels);
            words = core.end;
        }
    }

    Moment play(Moment start, int64_t most_spans)
    {
        int at_once = std::min(blocks_, cubes_ ? plan_.cube_cores : 2 * plan_.cube_cores / vectors_);
        takes_turns_ = at_once < blocks_;
        for (Core& core : cores) core.spans_left = most_spans / cores.size();
        end_ = chains_.add(start, Chains::LAUNCHING) + (plan_.launch + at_once * size() * plan_.core_start);
        while (next_block_ < at_once) start_block(end_);
        for (int64_t transfers = 0; settle();) {
            Event event = events_.top();
            events_.pop();
            if (!event.core) start_block(event.start);
            else if (++transfers == plan_.most_transfers) return event.start;
            else transfer(*event.core, event.pipe, event.start);
        }
        return end_;
    }

private:
    static constexpr int ALL_OF_A_KIND = 0, BOTH_VECTORS = 1, ONE_VECTOR = 4, SECOND_VECTOR = 16, MODE_4_COUNTERS = 32;
    static constexpr size_t LONGEST_QUEUE = 1 << 24;

    struct Event {
        Moment start;
        uint64_t serial;
        Core* core; // null: a block has ended, and the next may begin
        int pipe;
        bool operator<(const Event& other) const
        {
            return start.time != other.start.time ? start.time > other.start.time : serial > other.serial;
        }
    };

    const Plan& plan_;
    Memory& memory_;
    Chains& chains_;
    int blocks_, cubes_, vectors_, next_block_ = 0, finished_ = 0;
    std::priority_queue<Event> events_;
    uint64_t serial_ = 0;
    std::vector<Core*> woken_;
    size_t queue_limit_ = 256; // only to save memory: it does not delay an instruction
    Moment end_;
    bool takes_turns_;
    std::unordered_map<int64_t, Message> messages_;

    int size() const { return cubes_ + vectors_; }
    Core& member(const Core& core, int index) { return cores[core.block * size() + index]; }

    void start_block(Moment start)
    {
        if (next_block_ == blocks_) return;
        for (int i = 0; i < size(); ++i) {
            Core& core = cores[next_block_ * size() + i];
            core.started = true, woken_.push_back(&core);
            for (Lane& lane : core.lanes) lane.free[0] = lane.done = start;
            core.lanes[SCALAR].free[0] = chains_.add(start, Chains::ISSUING);
        }
        ++next_block_;
    }

    // Returns whether there is an event to take.
    bool settle()
    {
        for (;; queue_limit_ *= 4) {
            while (!woken_.empty()) {
                Core* core = woken_.back();
                woken_.pop_back(), advance(*core);
            }
            if (!events_.empty() || finished_ == int(cores.size())) return !events_.empty();
            if (queue_limit_ > LONGEST_QUEUE) give_up("its blocks wait for each other, and the chip has too few cores");
            for (Core& core : cores) woken_.push_back(&core);
        }
    }

    void advance(Core& core)
    {
        if (!core.started || core.finished) return;
        for (bool moved = true; moved;) {
            moved = issue(core);
            for (int pipe = 0; pipe < PIPES; ++pipe)
                for (Lane& lane = core.lanes[pipe]; !lane.queue.empty() && step(core, lane, lane.queue.front());)
                    lane.queue.pop_front(), moved = true;
        }
        if (core.next == core.end && is_drained(core, 0)) finish(core);
    }

    static bool is_drained(const Core& core, int first)
    {
        return std::all_of(core.lanes + first, core.lanes + PIPES, [](const Lane& lane) { return lane.queue.empty(); });
    }

    static Moment last_result(const Core& core)
    {
        Moment last = core.lanes[SCALAR].free[0];
        for (const Lane& lane : core.lanes) last.raise(lane.done), last.raise(lane.free[0]);
        return last;
    }

    void finish(Core& core)
    {
        core.finished = true, ++finished_;
        end_.raise(last_result(core));
        Moment block_end;
        for (int i = 0; i < size(); ++i) {
            if (!member(core, i).finished) return;
            block_end.raise(last_result(member(core, i)));
        }
        events_.push({block_end, ++serial_});
    }

    bool issue(Core& core)
    {
        Lane& scalar = core.lanes[SCALAR];
        const uint32_t* first = core.next;
        while (core.next < core.end && scalar.queue.empty()) {
            const Form& form = plan_.forms[*core.next];
            Lane& lane = core.lanes[form.pipe];
            if (lane.queue.size() >= queue_limit_) break;
            Instruction instruction = {*core.next++};
            if (form.way) instruction.operand = core.next[0] | uint64_t(core.next[1]) << 32, core.next += 2;
            else if (form.act == IN_PLACE || form.act >= SEND) instruction.operand = *core.next++;
            else if (form.act == WAIT || form.act == FLAG_WAIT)
                instruction.operand = core.channels[form.channel].waits++;
            Moment& now = scalar.free[0];
            scalar.activity.work(now.time, now.time + form.issue, plan_.most_spans);
            instruction.issued = now = now + form.issue;
            if (!lane.queue.empty() || !step(core, lane, instruction)) lane.queue.push_back(instruction);
        }
        return core.next != first;
    }

    // Returns whether the instruction is over.
    bool step(Core& core, Lane& lane, const Instruction& instruction)
    {
        if (lane.in_memory) return false;
        const Form& form = plan_.forms[instruction.form];
        Moment start = lane.free[0];
        start.raise(instruction.issued);
        if (form.act <= IN_PLACE) return work(core, lane, instruction, start);
        if (form.act == WAIT || form.act == FLAG_WAIT) return wait(core, lane, instruction, start);
        if (form.act == RECEIVE) return receive(core, lane, instruction, start);
        if (form.act == BARRIER && form.pipe == SCALAR) {
            if (!is_drained(core, SCALAR + 1)) return false;
            return hold(core, lane, instruction, start, last_result(core)), true;
        }
        lane.free[0] = start, start.raise(lane.done);
        if (form.act == BARRIER) lane.free[0] = start;
        else if (form.act == SIGNAL) core.channels[form.channel].signals.push_back(start + form.latency);
        else if (form.act == SEND) send(messages_[instruction.operand], start + form.latency);
        else deliver(core, form, start + form.latency);
        return true;
    }

    bool wait(Core& core, Lane& lane, const Instruction& instruction, Moment start)
    {
        Channel& channel = core.channels[plan_.forms[instruction.form].channel];
        if (channel.signals.empty() || channel.taken != instruction.operand) return false;
        hold(core, lane, instruction, start, channel.signals.front());
        channel.signals.pop_front(), ++channel.taken;
        return true;
    }

    void send(Message& message, Moment when)
    {
        woken_.insert(woken_.end(), message.waiting.begin(), message.waiting.end());
        message = {true, when};
    }

    // Where blocks take turns, a later one may have sent it, and then it cannot have been waited for.
    bool receive(Core& core, Lane& lane, const Instruction& instruction, Moment start)
    {
        Message& message = messages_[instruction.operand];
        if (message.is_sent || takes_turns_) return hold(core, lane, instruction, start, message.seen), true;
        if (message.waiting.empty() || message.waiting.back() != &core) message.waiting.push_back(&core);
        return false;
    }

    void hold(Core& core, Lane& lane, const Instruction& instruction, Moment start, Moment until)
    {
        lane.free[0] = start;
        if (until.time <= start.time) return;
        picture(core, lane, start.time, until.time, instruction.form);
        lane.free[0] = chains_.add(until, instruction.form);
        if (&lane == &core.lanes[SCALAR]) lane.free[0] = chains_.add(lane.free[0], Chains::ISSUING);
    }

    bool work(Core& core, Lane& lane, const Instruction& instruction, Moment start)
    {
        const Form& form = plan_.forms[instruction.form];
        if (form.mode && !pass_unit_flags(core, form, start)) return false;
        if (form.way) return lane.in_memory = true, events_.push({start, ++serial_, &core, form.pipe}), false;
        if (form.port) start.raise(lane.free[form.port]);
        double end = start.time + form.busy * (form.act == IN_PLACE ? instruction.operand : 1);
        complete(core, lane, instruction, start, {end, form.latency});
        return true;
    }

    void transfer(Core& core, int pipe, Moment start)
    {
        Lane& lane = core.lanes[pipe];
        const Instruction& instruction = lane.queue.front();
        complete(core, lane, instruction, start,
                 memory_.transfer(start.time, plan_.forms[instruction.form], instruction.operand));
        lane.queue.pop_front(), lane.in_memory = false, woken_.push_back(&core);
    }

    void complete(Core& core, Lane& lane, const Instruction& instruction, Moment start, Memory::Outcome outcome)
    {
        const Form& form = plan_.forms[instruction.form];
        start = chains_.add(start, instruction.form);
        Moment end = {outcome.end, start.step};
        lane.free[form.port] = form.pipe == SCALAR ? chains_.add(end, Chains::ISSUING) : end;
        lane.done.raise(end + outcome.latency);
        lane.activity.work(start.time, end.time + outcome.latency, plan_.most_spans);
        picture(core, lane, start.time, end.time, instruction.form);
        if (form.mode != 3) return;
        Turn& turn = core.turns.emplace_back(Turn{{}, start, end.time});
        for (int i = 0; i < 4; ++i) core.unit_flags[i] ^= turn.fractals[i] = form.guarded[i];
    }

    // Mmad and Fixpipe follow each other through L0C fractal by fractal: the second neither begins nor ends first.
    static bool pass_unit_flags(Core& core, const Form& form, Moment& start)
    {
        for (int i = 0; i < 4; ++i)
            if (form.guarded[i] & (form.pipe == MAC ? core.unit_flags[i] : ~core.unit_flags[i])) return false;
        for (size_t at = core.turns.size(); at--;) {
            Turn& turn = core.turns[at];
            uint64_t shared = 0, rest = 0;
            for (int i = 0; i < 4; ++i)
                shared |= turn.fractals[i] & form.guarded[i], rest |= turn.fractals[i] &= ~form.guarded[i];
            if (shared) start.raise({std::max(turn.start.time, turn.end - form.busy), turn.start.step});
            if (!rest) core.turns.erase(core.turns.begin() + at);
        }
        return true;
    }

    void picture(Core& core, Lane& lane, double start, double end, int form)
    {
        if (core.spans_left > 0) core.spans_left -= lane.activity.span(start, end, form, plan_);
        else if (plan_.most_spans && (core.pictured_until < 0 || start < core.pictured_until))
            core.pictured_until = start;
    }

    void count_up(Core& receiver, int counter, Moment when)
    {
        receiver.channels[counter].signals.push_back(when), woken_.push_back(&receiver);
    }

    // The cross-core modes, as the model's flags.cpp has them.
    void deliver(Core& core, const Form& form, Moment when)
    {
        int id = form.channel, first = core.block * size() + cubes_, end = first + vectors_;
        if (form.mode == ONE_VECTOR) {
            int counter = MODE_4_COUNTERS + id % SECOND_VECTOR;
            if (core.is_cube) return count_up(cores[first + id / SECOND_VECTOR], counter, when);
            return count_up(member(core, 0), counter + SECOND_VECTOR * (&core != &cores[first]), when);
        }
        bool among_peers = form.mode == ALL_OF_A_KIND || form.mode == BOTH_VECTORS;
        if (form.mode == ALL_OF_A_KIND) first = 0, end = cores.size();
        if ((among_peers || !core.is_cube) && !all_arrived(core, form, first, end, when)) return;
        if (!among_peers && !core.is_cube) return cubes_ ? count_up(member(core, 0), id, when) : void();
        for (int i = first; i < end; ++i)
            if (!among_peers || cores[i].is_cube == core.is_cube) count_up(cores[i], id, when);
    }

    bool all_arrived(Core& core, const Form& form, int first, int end, Moment& when)
    {
        auto arrived = [&](Core& peer) -> std::deque<Moment>& { return peer.arrivals[form.mode][form.channel]; };
        arrived(core).push_back(when);
        for (int i = first; i < end; ++i)
            if (cores[i].is_cube == core.is_cube && arrived(cores[i]).empty()) return false;
        for (int i = first; i < end; ++i)
            if (cores[i].is_cube == core.is_cube) when.raise(arrived(cores[i]).front()), arrived(cores[i]).pop_front();
        return true;
    }
};

} // namespace player
