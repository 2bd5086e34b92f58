// TPipe's state: the local memory and the event ids that it has handed out.
#include "cpu_model/buffers.h"
#include "core.h"

namespace cpu_model {

int64_t reserve_local(const Call& call, Space space, int64_t bytes)
{
    core().call = call;
    if (space == Space::Unset) unmodelled("a buffer at this position");
    int64_t start = pipes().reserved[int(space)];
    if (start + bytes > capacity(space))
        fault("asks for %ld bytes of %s, which holds %ld on architecture %d", start + bytes, name_of(space),
              capacity(space), chip.arch);
    pipes().reserved[int(space)] += bytes;
    return start;
}

void give_buffer(int64_t first, int64_t bytes, bool of_queue)
{
    Pipes& self = pipes();
    while (self.given_count && self.given[self.given_count - 1].end > first) --self.given_count;
    if (self.given_count < MOST_BUFFERS) self.given[self.given_count++] = {int32_t(first), int32_t(first + bytes), of_queue};
}

const GivenBuffer* given_buffer(const Core& core, int64_t address)
{
    for (const GivenBuffer* one = core.pipes->given; one < core.pipes->given + core.pipes->given_count; ++one)
        if (address < one->end) return address >= one->first ? one : nullptr;
    return nullptr;
}

void release_local(const Call& call)
{
    Pipes& self = pipes();
    for (int event = 0; event < PIPES * PIPES; ++event)
        for (int id = 0; self.buffers_freed[event] >> id; ++id)
            if (self.buffers_freed[event] >> id & 1) receive_buffer(call, event, id);
    self.given_count = 0;
    memset(self.reserved, 0, sizeof self.reserved), memset(self.events_in_use, 0, sizeof self.events_in_use);
}

int free_event_id(const Call& call, int event, bool take)
{
    int id = __builtin_ctz(~pipes().events_in_use[event]);
    core().call = call;
    if (id == EVENT_IDS)
        fault(
            "needs a ninth event %s_%s, and there are eight; the queues at one position may have at most eight "
            "buffers in use",
            PIPE_NAMES[event / PIPES], PIPE_NAMES[event % PIPES]);
    pipes().events_in_use[event] |= take << id;
    return id;
}

void release_event_id(int event, int id) { pipes().events_in_use[event] &= ~(1 << id); }

int send_buffer(const Call& call, int event, bool is_free)
{
    int id = free_event_id(call, event, true);
    pipes().buffers_freed[event] |= is_free << id;
    sync::set_event(call, event / PIPES, event % PIPES, id);
    return id;
}

void receive_buffer(const Call& call, int event, int id)
{
    sync::wait_event(call, event / PIPES, event % PIPES, id);
    pipes().buffers_freed[event] &= ~(1 << id);
    release_event_id(event, id);
}

} // namespace cpu_model
