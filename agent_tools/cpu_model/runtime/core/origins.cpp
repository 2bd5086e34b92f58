// Where an instruction comes from. Kernels keep frame pointers, so the calls that led to it are cheap to list.
#include "core.h"

namespace cpu_model {

const Origin* origin_at(const Call& call, void* first_frame, const void* innermost)
{
    constexpr int BUCKETS = 1 << 12;
    static Origin* known[BUCKETS];
    Origin here;
    here.call = call, here.depth = 0, here.polls = false;
    if (innermost) here.frames[here.depth++] = innermost;
    uint64_t hash = call.site.line;
    struct Frame {
        Frame* caller;
        const void* return_address;
    };
    // Code without frame pointers leaves anything in that register, so each step must stay on the core's stack.
    const char* top = top_of_stack();
    for (Frame* frame = static_cast<Frame*>(first_frame); here.depth < MOST_FRAMES;) {
        here.frames[here.depth++] = frame->return_address;
        hash = (hash + uint64_t(frame->return_address)) * 0x9e3779b97f4a7c15;
        if (frame->caller <= frame || (const char*)(frame->caller + 1) > top) break;
        frame = frame->caller;
    }
    Origin** bucket = &known[hash >> 52];
    for (Origin* origin = *bucket; origin; origin = origin->next)
        if (origin->depth == here.depth && origin->call.instruction == call.instruction &&
            origin->call.site.line == call.site.line && origin->call.site.file == call.site.file &&
            !memcmp(origin->frames, here.frames, here.depth * sizeof(void*)))
            return origin;
    here.next = *bucket;
    Origin* added = static_cast<Origin*>(memcpy(malloc(sizeof here), (void*)&here, sizeof here));
    added->call.origin = added;
    return *bucket = added;
}

// As a tail call, it would hand over a frame that is gone.
__attribute__((disable_tail_calls)) const Origin* origin_of(const Call& call)
{
    return origin_at(call, __builtin_frame_address(0), nullptr);
}

} // namespace cpu_model
